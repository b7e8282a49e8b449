package git

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/sys/disk"
)

// RenameBranch renames a branch with its reflog and its settings. The worktree that is on it follows.
func (r *Repo) RenameBranch(ctx context.Context, from, to string) error {
	return r.write(ctx, "branch", "--move", "--", from, to)
}

// RecoverReflog gives a branch its reflog back after a rename that stopped midway. Git first moves the reflog to a
// temporary file, and leaves it there if git is killed or a hook refuses. If the branch has started a new
// reflog since, the old entries go before the new ones.
func (r *Repo) RecoverReflog(branch string) error {
	temporary := filepath.Join(r.Common, "logs", "refs", ".tmp-renamed-log")
	reflog := filepath.Join(r.Common, "logs", filepath.FromSlash(Heads+branch))
	if !disk.Exists(temporary) {
		return nil
	}
	if disk.Exists(reflog) {
		return joinReflogs(temporary, reflog)
	}
	if err := disk.MkdirAll(filepath.Dir(reflog), 0o777); err != nil {
		return err
	}
	return os.Rename(temporary, reflog)
}

// joinReflogs puts the entries of one file before those of another, and deletes the first file. It can be repeated.
func joinReflogs(older, newer string) error {
	olderEntries, err := os.ReadFile(older)
	if err != nil {
		return err
	}
	newerEntries, err := os.ReadFile(newer)
	if err != nil {
		return err
	}
	if !bytes.HasPrefix(newerEntries, olderEntries) {
		if err := disk.Rewrite(newer, slices.Concat(olderEntries, newerEntries), disk.WriteOptions{}); err != nil {
			return err
		}
	}
	return os.Remove(older)
}

// RenameBranchConfig gives one branch's settings to another name.
func (r *Repo) RenameBranchConfig(ctx context.Context, from, to string) error {
	return r.changeConfig(ctx, "--rename-section", "branch."+from, "branch."+to)
}
