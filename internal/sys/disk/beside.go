package disk

import (
	"os"
	"path/filepath"
)

// CanHoldBeside reports whether dir, which lies beside a folder and need not exist
// yet, can take new folders, and is on that folder's filesystem.
func CanHoldBeside(folder, dir string) bool {
	if !Exists(dir) {
		dir = filepath.Dir(dir)
	}
	here, err := os.Stat(folder)
	if err != nil {
		return false
	}
	there, err := os.Stat(dir)
	if err != nil || !there.IsDir() || device(here) != device(there) {
		return false
	}
	// A container mounts the folder alone, and what lies beside it is lost with the container.
	mounted, err := mountPoints()
	return err == nil && !mounted[folder] && writable(dir)
}
