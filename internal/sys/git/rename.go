package git

import (
	"context"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/sys/disk"
)

// RenameBranch renames a branch with its reflog and its settings. The worktree that is on it follows.
func (r *Repo) RenameBranch(ctx context.Context, from, to string) error {
	return r.write(ctx, "branch", "--move", "--", from, to)
}

// RecoverReflog gives a branch its reflog back after a rename that stopped midway. Git first moves the reflog to a
// temporary file, and leaves it there if git is killed or a hook refuses. A branch that has a reflog is left alone.
func (r *Repo) RecoverReflog(branch string) error {
	temporary := filepath.Join(r.Common, "logs", "refs", ".tmp-renamed-log")
	reflog := filepath.Join(r.Common, "logs", filepath.FromSlash(Heads+branch))
	if !disk.Exists(temporary) || disk.Exists(reflog) {
		return nil
	}
	if err := disk.MkdirAll(filepath.Dir(reflog), 0o777); err != nil {
		return err
	}
	return os.Rename(temporary, reflog)
}

// RenameBranchConfig gives one branch's settings to another name.
func (r *Repo) RenameBranchConfig(ctx context.Context, from, to string) error {
	return r.changeConfig(ctx, "--rename-section", "branch."+from, "branch."+to)
}
