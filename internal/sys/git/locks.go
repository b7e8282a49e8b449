package git

import (
	"io/fs"
	"path/filepath"
	"strings"
	"time"
)

// LockFiles returns git's lock files that were last changed between two times. It maps each path to that time.
func (r *Repo) LockFiles(from, to time.Time) map[string]time.Time {
	found := map[string]time.Time{}
	_ = filepath.WalkDir(r.Common, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // A lock that we cannot see is one that we cannot clear.
		}
		name := entry.Name()
		if entry.IsDir() && filepath.Dir(path) == r.Common && name != "refs" && name != "reftable" && name != "worktrees" {
			return fs.SkipDir
		}
		if !strings.HasSuffix(name, ".lock") && name != "packed-refs.new" {
			return nil
		}
		if info, err := entry.Info(); err == nil && !info.IsDir() && info.ModTime().After(from) && info.ModTime().Before(to) {
			found[path] = info.ModTime()
		}
		return nil
	})
	return found
}
