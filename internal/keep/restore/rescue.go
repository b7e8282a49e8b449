package restore

import (
	"cmp"
	"context"
	"slices"

	"github.com/activework/activework/internal/claims/claim"
	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/create"
)

// fromRescues brings back the newest of the rescues, with those that belong to it.
func (r *restoration) fromRescues(ctx context.Context, v *view.View, rescues []*rescue.Entry) error {
	newest := rescues[0]
	r.restored.Name = cmp.Or(r.As, newest.Name)
	worktreeExists := len(v.TreesNamed(r.restored.Name)) > 0
	together := belongingWith(newest, rescues, worktreeExists)
	r.restored.Older = len(rescues) - len(together)
	for _, entry := range slices.Backward(together) {
		if err := r.restoreOne(ctx, entry); err != nil {
			return err
		}
	}
	if newest.Missing { // Only its admin directory was left to rescue.
		return r.setUp(ctx, putBackFiles)
	}
	return nil
}

// belongingWith returns the rescues that come back together with the newest. If the newest has files
// that were written into a husk, these are the other rescues from the same husk, and the
// rescue of the worktree that left the husk. That worktree is skipped if a new one has its name.
func belongingWith(newest *rescue.Entry, all []*rescue.Entry, worktreeExists bool) []*rescue.Entry {
	removal := newest.After
	return view.Select(all, func(entry *rescue.Entry) bool {
		switch {
		case entry == newest:
			return true
		case removal == "":
			return false
		case entry.Kind == rescue.Files:
			return entry.After == removal
		}
		return entry.ID == removal && !worktreeExists
	})
}

func (r *restoration) restoreOne(ctx context.Context, entry *rescue.Entry) error {
	gone := problem.New(problem.Failed, problem.NotFound, "the rescue of %s was restored or dropped just now", entry.Name)
	held, err := entry.Lease(ctx)
	if err != nil {
		return err
	}
	if held == nil {
		return gone
	}
	defer txn.ReapLater(ctx, r.w)
	defer held.Release()
	if err := r.prepare(ctx, entry); err != nil {
		return err
	}
	return txn.Change(ctx, r.w, func(ctx context.Context, tx *txn.Tx) error {
		current, err := r.w.Rescues.Find(entry.ID)
		if err != nil {
			return err
		}
		// Recovery may just have finished another command's restore of this rescue, wholly or in part.
		if current == nil || current.Kind != entry.Kind {
			return gone
		}
		intent, err := r.plan(ctx, tx.View, entry)
		if err != nil {
			return err
		}
		r.restored.Path = intent.Path
		r.restored.Branch = cmp.Or(intent.Branch, r.restored.Branch)
		r.restored.Saved = append(r.restored.Saved, entry.Saved...)
		return tx.Restore(ctx, entry, intent)
	})
}

// prepare checks that the place is free, and then does the slow part of the restore outside the repository's lock.
func (r *restoration) prepare(ctx context.Context, entry *rescue.Entry) error {
	if err := entry.CheckRecords(); err != nil {
		return problem.From(err).Hint(problem.Run("details", "doctor"))
	}
	if entry.Kind == rescue.Files && r.restored.Path == "" {
		if err := r.findWorktreeForFiles(ctx); err != nil {
			return err
		}
	}
	v, err := view.Load(ctx, r.w)
	if err != nil {
		return err
	}
	if _, err := r.plan(ctx, v, entry); err != nil {
		return err
	}
	if err := entry.RecoverObjects(ctx); err != nil {
		return err
	}
	return entry.Refill(ctx)
}

// findWorktreeForFiles finds or makes the worktree that stray files go back into.
func (r *restoration) findWorktreeForFiles(ctx context.Context) error {
	v, err := view.Load(ctx, r.w)
	if err != nil {
		return err
	}
	target, err := v.Find(r.restored.Name, "restore")
	if err != nil {
		return err
	}
	if tree := target.Tree; tree != nil {
		r.restored.Path = tree.Path
		r.restored.Branch = tree.Branch
		return v.CheckUsable(tree)
	}
	created, err := create.Create(ctx, r.w, create.Request{Name: r.restored.Name})
	if err != nil {
		return err
	}
	r.restored.Path = created.Path
	r.restored.Branch = created.Branch
	return claim.End(ctx, r.w, func(v *view.View) []*view.Claim {
		return v.StillActive([]*view.Claim{created.Claim})
	})
}
