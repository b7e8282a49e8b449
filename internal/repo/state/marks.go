package state

import (
	"errors"
	"io/fs"
	"os"

	"github.com/activework/activework/internal/sys/disk"
)

// Mark is a fact that is stored as an empty file.
type Mark struct{ path string }

// MarkAt returns the mark that is stored at a path.
func MarkAt(path string) Mark { return Mark{path} }

// Set sets the mark, and reports whether it is new.
func (m Mark) Set() (isNew bool, err error) {
	if err := makeFolderFor(m.path, 0o777); err != nil {
		return false, err
	}
	file, err := disk.OpenFile(m.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, file.Close()
}

// IsSet reports whether the mark is set.
func (m Mark) IsSet() bool { return disk.Exists(m.path) }

// Clear clears the mark, and reports whether it was set. If several processes call it at once, only one gets true.
func (m Mark) Clear() bool { return os.Remove(m.path) == nil }
