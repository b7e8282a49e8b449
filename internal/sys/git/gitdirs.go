package git

import (
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/sys/disk"
)

// Dirs are a checkout's own git directory, and the one that all worktrees share.
type Dirs struct{ Admin, Common string }

// FindDirs returns the git directories of the checkout that contains dir. It starts no process, and
// so makes none of git's checks: use it only to find again what was stored after Open.
func FindDirs(dir string) (dirs Dirs, found bool) {
	for dir = disk.Real(dir); !disk.Exists(filepath.Join(dir, ".git")); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return Dirs{}, false
		}
	}
	admin := filepath.Join(dir, ".git")
	if info, err := os.Stat(admin); err == nil && !info.IsDir() {
		if admin, err = ReadGitFile(dir); err != nil {
			return Dirs{}, false
		}
	}
	admin = disk.Real(admin)
	if common, err := readLine(filepath.Join(admin, "commondir")); err == nil {
		return Dirs{Admin: admin, Common: disk.Real(disk.Abs(admin, common))}, true
	}
	return Dirs{Admin: admin, Common: admin}, disk.Exists(filepath.Join(admin, "objects"))
}
