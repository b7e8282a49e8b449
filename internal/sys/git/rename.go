package git

import "context"

// RenameBranch renames a branch with its reflog and its settings. The worktree that is on it follows.
func (r *Repo) RenameBranch(ctx context.Context, from, to string) error {
	return r.write(ctx, "branch", "--move", "--", from, to)
}

// RenameBranchConfig gives one branch's settings to another name.
func (r *Repo) RenameBranchConfig(ctx context.Context, from, to string) error {
	return r.changeConfig(ctx, "--rename-section", "branch."+from, "branch."+to)
}
