//go:build unix

package disk

import (
	"os"

	"github.com/gofrs/flock"
)

func lockFile(path string) lockableFile {
	return flock.New(path, flock.SetPermissions(0o666))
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
