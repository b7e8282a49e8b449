package operations

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/state"
)

// CreateOptions adjust Create.
type CreateOptions struct {
	ClaimOptions
	// Base is the revision that a new branch starts from, instead of trunk.
	Base  string
	Fetch bool
	// Branch overrides the branch's name. The branch and the worktree must then be new.
	Branch string
	// Mark is added to the environment of the post_create hook, to find what it starts.
	Mark string
}

// Created is a worktree that is ready to work in.
type Created struct {
	Site
	// Base is the ref that the branch started from, if that is known.
	Base string
	// Existed is set if the worktree was there before, and was only claimed.
	Existed bool
}

// Create makes a worktree, its branch and its claim, or none of them. A failed
// post_create hook keeps them, and is returned together with the result.
func (w *Workspace) Create(ctx context.Context, name string, opts CreateOptions) (Created, error) {
	if name == "" && w.opts.DefaultName != "" {
		name = w.opts.DefaultName
		w.log.Info("Using " + name + " (from BRANCH)")
	}
	if err := cmp.Or(CheckName(name), CheckName(cmp.Or(opts.Branch, w.branchFor(name)))); err != nil {
		return Created{}, err
	}
	if opts.Fetch || w.config.Fetch {
		if _, err := w.readBranches(ctx, opts.Fetch); err != nil {
			return Created{}, err
		}
	}
	for waited := 0; ; waited++ {
		var result Created
		var begun, other *state.Entry[intent]
		err := w.change(ctx, func(tx *tx) (err error) {
			result, begun, other, err = tx.create(ctx, name, opts)
			return err
		})
		switch {
		case begun != nil:
			return w.finishCreate(ctx, result, begun, opts, err)
		case other == nil || err != nil:
			return result, err
		case waited == 3:
			return result, unfinished(other)
		}
		// The same owner is creating it in another process.
		if err := other.Wait(ctx); err != nil {
			return result, err
		}
	}
}

// create does the part of Create that needs the lock. It returns the intent
// that it has begun, or another command's that must be waited for.
func (tx *tx) create(ctx context.Context, name string, opts CreateOptions) (result Created, begun, other *state.Entry[intent], err error) {
	w := tx.w
	ctx = context.WithoutCancel(ctx)
	picked, err := tx.existing(name, opts.Branch)
	if err != nil {
		return result, nil, nil, err
	}
	staked, err := tx.prepareClaim(picked, opts.ClaimOptions, "worktree")
	if err != nil {
		return result, nil, nil, err
	}
	if t := picked.tree; t != nil {
		if other = tx.busy(t.Path); other != nil {
			return result, nil, other, nil
		}
		result, err = tx.adopt(staked, t, opts)
		return result, nil, nil, err
	}
	b, err := w.listBranches(ctx)
	if err != nil {
		return result, nil, nil, err
	}
	c := &creation{Name: name, Path: disk.Real(w.pathFor(name)), Claim: staked.ID, HadClaim: len(staked.replaces) > 0}
	if opts.Run != "" {
		c.Task = name
	}
	if err := tx.chooseBranch(ctx, b, c, opts); err != nil {
		return result, nil, nil, err
	}
	t, begun, err := tx.register(ctx, c, staked.LockReason(time.Now()))
	if err != nil {
		return result, begun, nil, err
	}
	_, err = tx.stake(staked, t)
	return Created{Site: tx.site(t), Base: c.Base}, begun, nil, err
}

// existing finds the worktree or claim that already goes by the name.
func (v *view) existing(name, branch string) (target, error) {
	picked, err := v.find(name, "claim")
	if err != nil {
		return picked, err
	}
	// A name is never read as a path here, and the main checkout is never handed out.
	if t := picked.tree; t != nil && (t.Main || len(v.byID[name])+len(v.named(name)) == 0) {
		picked = target{name: name, held: v.byID[name]}
	}
	if picked.tree != nil && branch != "" {
		return picked, problem.New(problem.Refused, problem.Exists, "a worktree named %s already exists at %s", name, picked.tree.Path)
	}
	return picked, nil
}

// adopt claims a worktree that is already there.
func (tx *tx) adopt(staked stake, t *tree, opts CreateOptions) (Created, error) {
	if err := tx.usable(t); err != nil {
		return Created{}, err
	}
	if opts.Base != "" && len(staked.replaces) == 0 {
		tx.w.log.Warn("--base has no effect: the worktree exists")
	}
	if _, err := tx.stake(staked, t); err != nil {
		return Created{}, err
	}
	err := tx.assignPort(t)
	return Created{Site: tx.site(t), Base: tx.ledger.Branches[t.Branch].Base, Existed: true}, err
}

// finishCreate checks the files out, outside the lock, or rolls back after err.
func (w *Workspace) finishCreate(ctx context.Context, result Created, begun *state.Entry[intent], opts CreateOptions, err error) (Created, error) {
	defer begun.Leave()
	if err == nil {
		err = w.populate(ctx, begun.Intent.Create)
	}
	if err != nil {
		return Created{}, alsoFailed(fmt.Errorf("create %s: %w", begun.Intent.Create.Name, err), w.rollBack(ctx, begun))
	}
	if err := begun.Done(); err != nil {
		return Created{}, err
	}
	if _, err := w.runHook(ctx, postCreateKey, result.marked(opts.Mark)); err != nil {
		return result, fmt.Errorf("%s was created, but %w", result.Path, err)
	}
	return result, nil
}
