//go:build unix

package disk

import (
	"os"

	"github.com/gofrs/flock"
)

// lockFile prepares to lock a file. Create is os.O_CREATE, or 0.
func lockFile(path string, create int) lockableFile {
	return flock.New(path, flock.SetPermissions(0o666), flock.SetFlag(create|os.O_RDONLY))
}

// CreateUnnamed returns a temporary file that lasts for as long as someone has it open.
func CreateUnnamed(prefix string) (*os.File, error) {
	file, err := os.CreateTemp("", prefix)
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name())
	return file, nil
}
