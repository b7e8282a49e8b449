package disk

import (
	"os"
	"path/filepath"
)

// CanCreateBeside reports whether dir is writable and on the same filesystem as folder.
// If dir does not exist, its parent is tested.
func CanCreateBeside(folder, dir string) bool {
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
	// If the folder is mounted into a container, anything beside it is lost when the container goes.
	mounted, err := mountPoints()
	return err == nil && !mounted[folder] && writable(dir)
}
