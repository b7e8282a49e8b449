package disk

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// RealWithCase is like Real, but on macOS it also corrects the case of each name.
// There "cd ~/code" works for ~/Code, and $PWD then differs from the paths that
// git and the system report.
func RealWithCase(dir string) string {
	dir = Real(dir)
	if runtime.GOOS != "darwin" || !filepath.IsAbs(dir) {
		return dir
	}
	return path.Join("/", storedPath(os.DirFS("/"), dir[1:]))
}

// storedPath spells each name of a path as the listing of its folder does.
func storedPath(files fs.FS, typed string) string {
	stored := "."
	for name := range strings.SplitSeq(typed, "/") {
		stored = path.Join(stored, storedName(files, stored, name))
	}
	return stored
}

// storedName returns a name as the listing of dir spells it. If that is unknown, it returns the name unchanged.
func storedName(files fs.FS, dir, name string) string {
	entries, err := fs.ReadDir(files, dir)
	isListed := slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	if err != nil || isListed {
		return name
	}
	wanted, err := fs.Lstat(files, path.Join(dir, name))
	if err != nil {
		return name
	}
	// Comparing files, not names, also covers the two ways of writing an accent.
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && os.SameFile(info, wanted) {
			return entry.Name()
		}
	}
	return name
}
