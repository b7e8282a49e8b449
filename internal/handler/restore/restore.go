// Package restore brings back what removals have kept.
package restore

import (
	"cmp"
	"context"
	"slices"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/handler/claim"
	"github.com/activework/activework/internal/handler/create"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/rescue"
	"github.com/activework/activework/internal/snapshot"
	"github.com/activework/activework/internal/trunk"
	"github.com/activework/activework/internal/txn"
	"github.com/activework/activework/internal/workspace"
)

// Request says what to bring back.
type Request struct {
	// Name is a rescue's name, branch, path or id.
	Name string
	// As is the name to restore under. It defaults to the original name.
	As string
}

// Restored is what came back.
type Restored struct {
	// Name is what the worktree goes by now.
	Name string
	// Path is "" if only a branch came back.
	Path   string
	Branch string
	Saved  []string
	// Older counts the rescues of the same name that are left.
	Older int
	// Next is the command that takes up the work again.
	Next problem.Hint
}

// List returns the rescues, newest first. Trash may still turn out to be one,
// so that is settled first.
func List(ctx context.Context, w *workspace.Workspace) ([]*rescue.Entry, error) {
	if err := w.Rescues.Reap(ctx, rescue.ReapOptions{Wait: true, JudgeOnly: true}); err != nil {
		w.Log.Warn(err.Error())
	}
	entries, err := w.Rescues.List()
	if err != nil {
		w.Log.Warn(err.Error(), problem.Run("details", "doctor"))
	}
	return entries, context.Cause(ctx)
}

// Restore brings back the newest rescue that the request names. It never overwrites anything.
func Restore(ctx context.Context, w *workspace.Workspace, req Request) (*Restored, error) {
	if req.As != "" {
		if err := workspace.CheckName(req.As); err != nil {
			return nil, err
		}
	}
	snap, recovered, err := txn.Recover(ctx, w)
	if err != nil {
		return nil, err
	}
	txn.Announce(w, recovered.Tidied)
	r := &restoration{Request: req, w: w}
	if !r.finishedByRecovery(recovered) {
		if err := r.fromRescues(ctx, snap); err != nil {
			return nil, err
		}
	}
	return &r.restored, r.suggestNext(ctx)
}

// restoration is one request being carried out.
type restoration struct {
	Request
	w        *workspace.Workspace
	restored Restored
}

// finishedByRecovery reports whether this request repeats one that was interrupted, and is done now.
func (r *restoration) finishedByRecovery(recovered txn.Recovered) bool {
	for _, intent := range recovered.Restores {
		if intent.Name == cmp.Or(r.As, r.Name) {
			r.restored = Restored{Name: intent.Name, Path: intent.Path, Branch: intent.Branch}
			return true
		}
	}
	return false
}

func (r *restoration) fromRescues(ctx context.Context, snap *snapshot.Snapshot) error {
	matching, err := r.findRescues(ctx)
	if err != nil {
		return err
	}
	if len(matching) == 0 {
		return problem.New(problem.Failed, problem.NotFound, "there is no rescue named %q", r.Name).Hint(problem.Run("list them", "restore"))
	}
	r.restored.Name = cmp.Or(r.As, matching[0].Name)
	worktreeExists := len(snap.TreesNamed(r.restored.Name)) > 0
	together := belongingWith(matching[0], matching, worktreeExists)
	r.restored.Older = len(matching) - len(together)
	for _, entry := range slices.Backward(together) {
		if err := r.restoreOne(ctx, entry); err != nil {
			return err
		}
	}
	return nil
}

// findRescues returns the rescues with the name or id, or else with the branch or path.
func (r *restoration) findRescues(ctx context.Context) ([]*rescue.Entry, error) {
	entries, err := List(ctx, r.w)
	if err != nil {
		return nil, err
	}
	named := snapshot.Select(entries, func(entry *rescue.Entry) bool { return entry.Name == r.Name || entry.ID == r.Name })
	if len(named) > 0 {
		return named, nil
	}
	path := disk.Real(disk.Abs(r.w.Dir, r.Name))
	return snapshot.Select(entries, func(entry *rescue.Entry) bool {
		return entry.Branch == r.Name || entry.Branch == r.w.BranchFor(r.Name) || entry.Path == path
	}), nil
}

// belongingWith returns the rescues that come back with the newest. Files that were
// written into a husk go on top of the worktree that was there, unless another is there now.
func belongingWith(newest *rescue.Entry, all []*rescue.Entry, worktreeExists bool) []*rescue.Entry {
	removal := newest.After
	return snapshot.Select(all, func(entry *rescue.Entry) bool {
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
	release, held, err := entry.Hold(ctx)
	if err != nil {
		return err
	}
	if !held {
		return gone
	}
	defer txn.ReapLater(ctx, r.w)
	defer release()
	if err := r.prepare(ctx, entry); err != nil {
		return err
	}
	return txn.Change(ctx, r.w, func(ctx context.Context, tx *txn.Tx) error {
		current, err := r.w.Rescues.Find(entry.ID)
		if err != nil {
			return err
		}
		if current == nil {
			return gone
		}
		intent, err := r.plan(ctx, tx.Snapshot, entry)
		if err != nil {
			return err
		}
		r.restored.Path = intent.Path
		r.restored.Branch = cmp.Or(intent.Branch, r.restored.Branch)
		r.restored.Saved = append(r.restored.Saved, entry.Saved...)
		return tx.Restore(ctx, entry, intent)
	})
}

// prepare does the slow part outside the lock, once it is clear that the place is free.
func (r *restoration) prepare(ctx context.Context, entry *rescue.Entry) error {
	if entry.Kind == rescue.Files && r.restored.Path == "" {
		if err := r.findHomeForFiles(ctx); err != nil {
			return err
		}
	}
	snap, err := snapshot.Load(ctx, r.w)
	if err != nil {
		return err
	}
	if _, err := r.plan(ctx, snap, entry); err != nil {
		return err
	}
	return entry.Refill(ctx)
}

// findHomeForFiles finds or makes the worktree that stray files go back into.
func (r *restoration) findHomeForFiles(ctx context.Context) error {
	snap, err := snapshot.Load(ctx, r.w)
	if err != nil {
		return err
	}
	target, err := snap.FindByName(r.restored.Name, "restore")
	if err != nil {
		return err
	}
	if tree := target.Tree; tree != nil && !tree.Main {
		r.restored.Path = tree.Path
		r.restored.Branch = tree.Branch
		return snap.CheckUsable(tree)
	}
	created, err := create.Create(ctx, r.w, create.Request{Name: r.restored.Name})
	if err != nil {
		return err
	}
	r.restored.Path = created.Path
	r.restored.Branch = created.Branch
	return claim.End(ctx, r.w, func(snap *snapshot.Snapshot) []*snapshot.Claim {
		return snap.StillActive([]*snapshot.Claim{created.Claim})
	})
}

func (r *restoration) suggestNext(ctx context.Context) error {
	snap, err := snapshot.Load(ctx, r.w)
	if err != nil {
		return err
	}
	if tree := snap.TreeAt(r.restored.Path); tree != nil {
		r.restored.Next = problem.RunOn("claim it", "claim", snap.NameOf(tree))
		return nil
	}
	branches, err := trunk.List(ctx, r.w)
	if err != nil {
		return err
	}
	r.restored.Next = snap.WorkOn("work on it", r.restored.Branch, branches)
	return nil
}
