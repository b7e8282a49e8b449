package rename

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/worktree/contents"
)

// whyUnmovable says why a worktree's folder must keep its path, or returns "". An error in searching the folder is
// such a reason too.
func whyUnmovable(ctx context.Context, v *view.View, tree *view.Tree) string {
	if tree.HasForeignLock() {
		return "someone has locked it with git worktree lock"
	}
	if inside := v.Inside(tree.Path); len(inside) > 0 {
		return "it holds the worktree " + inside[0]
	}
	if err := findUnmovable(ctx, tree.Path); err != nil {
		return err.Error()
	}
	return ""
}

// findUnmovable returns an error for the first thing below root that works only at its present path.
func findUnmovable(ctx context.Context, root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err := cmp.Or(context.Cause(ctx), err); err != nil {
			return err
		}
		what, err := describeUnmovable(root, path, entry)
		if what == "" {
			return err
		}
		rel, _ := disk.Below(root, path)
		return fmt.Errorf("%s is %s", filepath.ToSlash(rel), what)
	})
}

// describeUnmovable says what an entry is if a move of root would break it. Otherwise it returns "".
func describeUnmovable(root, path string, entry fs.DirEntry) (string, error) {
	switch {
	case entry.IsDir() && contents.IsPythonEnvironment(path):
		return "a Python environment, which works only at its present path", nil
	case entry.Type() == fs.ModeSymlink:
		target, err := os.Readlink(path)
		if filepath.IsAbs(target) && disk.Within(root, target) {
			return "a link to the folder's full path", nil
		}
		return "", err
	case entry.Type().IsRegular():
		if found, err := isScriptWithFullPath(root, path, entry); !found {
			return "", err
		}
		return "a script that has the folder's full path in it", nil
	}
	return "", nil
}

// isScriptWithFullPath reports whether a file is an executable script that mentions a path below root. Package
// managers write such scripts. A compiled program does not count: it mentions its sources, but runs without them.
func isScriptWithFullPath(root, path string, entry fs.DirEntry) (bool, error) {
	info, err := entry.Info()
	if err != nil || info.Mode()&0o100 == 0 || info.Size() < 2 {
		return false, err
	}
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	var start [2]byte
	if _, err := io.ReadFull(file, start[:]); err != nil || string(start[:]) != "#!" {
		return false, err
	}
	return disk.Contains(path, root+string(filepath.Separator))
}
