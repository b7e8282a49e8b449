package state

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
)

// ownName begins the name of everything that we put directly in one of git's directories.
const ownName = "activework"

// MakeDir creates one of our folders inside a git directory, and any of our folders above it.
// It never creates the git directory itself. So a command that outlives its repository or
// worktree fails, and does not bring a piece of it back.
func MakeDir(path string, mode fs.FileMode) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil
	}
	if err := makeFolderFor(path, mode); err != nil {
		return err
	}
	if filepath.Base(path) == ownName {
		return makeStateDir(path)
	}
	if err := disk.Mkdir(path, mode); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// makeStateDir creates the state directory with an empty ledger, which records the format.
func makeStateDir(path string) error {
	err := disk.Mkdir(path, 0o777)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return Store{Dir: path}.startLedger()
}

// makeFolderFor creates the folder that contains path, unless that folder is one of git's.
func makeFolderFor(path string, mode fs.FileMode) error {
	if strings.HasPrefix(filepath.Base(path), ownName) {
		return nil
	}
	return MakeDir(filepath.Dir(path), mode)
}
