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

// PutBackRenamedLog gives a branch that has no reflog the one that git has put aside in an unfinished rename, if any.
func (r *Repo) PutBackRenamedLog(branch string) error {
	aside := filepath.Join(r.Common, "logs", "refs", ".tmp-renamed-log")
	home := filepath.Join(r.Common, "logs", filepath.FromSlash(Heads+branch))
	if !disk.Exists(aside) || disk.Exists(home) {
		return nil
	}
	if err := disk.MkdirAll(filepath.Dir(home), 0o777); err != nil {
		return err
	}
	return os.Rename(aside, home)
}

// RenameBranchConfig gives one branch's settings to another name.
func (r *Repo) RenameBranchConfig(ctx context.Context, from, to string) error {
	return r.changeConfig(ctx, "--rename-section", "branch."+from, "branch."+to)
}
