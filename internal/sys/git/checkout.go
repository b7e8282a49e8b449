package git

import "context"

// AddOptions describe a new worktree.
type AddOptions struct {
	Path string
	// Branch must exist. Without one, HEAD is detached at Commit.
	Branch, Commit string
	LockReason     string
}

// Register adds a worktree to the registry without checking out any file.
// Git fails if it reads an entry that another call is still writing, so callers must not run two at once.
func (r *Repo) Register(ctx context.Context, opts AddOptions) error {
	args := []string{"worktree", "add", "--quiet", "--no-checkout", "--lock", "--reason", opts.LockReason}
	if opts.Branch == "" {
		return r.write(ctx, append(args, "--detach", "--", opts.Path, opts.Commit)...)
	}
	return r.write(ctx, append(args, "--", opts.Path, opts.Branch)...)
}

// Populate checks out HEAD in a worktree that Register made.
func (g Git) Populate(ctx context.Context) error {
	c := call{args: []string{"read-tree", "-u", "--reset", "--no-recurse-submodules", "HEAD"}, writes: true}
	settings, err := g.Config(ctx, `^checkout\.workers$`)
	if err != nil {
		return err
	}
	if len(settings) == 0 {
		c.config = []string{"checkout.workers=0"} // One for each core.
	}
	_, err = g.run(ctx, c)
	return err
}

// ReadTree fills the index from a commit and leaves the files alone.
func (g Git) ReadTree(ctx context.Context, commit string) error {
	return g.write(ctx, "read-tree", commit)
}

// CheckoutIndex writes the index's files that are missing from the disk.
func (g Git) CheckoutIndex(ctx context.Context) error {
	err := g.write(ctx, "checkout-index", "--all", "--quiet")
	if saidNo(err) { // Some files were there already.
		return nil
	}
	return err
}

// CheckoutWholeIndex writes the index's files into an empty folder. Files in conflict are left out.
func (g Git) CheckoutWholeIndex(ctx context.Context) error {
	return g.write(ctx, "checkout-index", "--all", "--force")
}

// OverwriteFiles gives the index and the files a commit's content, and leaves HEAD alone. Any edit is lost.
func (g Git) OverwriteFiles(ctx context.Context, commit string) error {
	return g.write(ctx, "read-tree", "--reset", "-u", "--no-recurse-submodules", commit)
}

// SwitchFiles takes the index and the files from one commit to another, and
// leaves HEAD alone. It fails rather than overwrite an edit.
func (g Git) SwitchFiles(ctx context.Context, from, to string) error {
	return g.write(ctx, "read-tree", "-m", "-u", "--no-recurse-submodules", from, to)
}
