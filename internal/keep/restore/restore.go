// Package restore brings back what removals have kept, and worktrees whose folder was deleted.
//
// Start reading at Restore. Each source has a file: rescue.go, history.go, and rebuild.go for a deleted folder.
package restore

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// Request says what to bring back.
type Request struct {
	// Name is the name, branch or path that it had, or the end of the id of a rescue or a history.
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
	// Next is the command that takes up the work again, if one is needed.
	Next problem.Hint
}

// List returns the rescues, newest first. It first checks the trash, because an entry
// there may still turn out to be a rescue.
func List(ctx context.Context, w *workspace.Workspace) ([]*rescue.Entry, error) {
	if err := w.Rescues.Reap(ctx, rescue.ReapOptions{Wait: true, OnlyFindRescues: true}); err != nil {
		w.Log.Warn(err.Error())
	}
	entries, err := w.Rescues.List()
	if err != nil {
		w.Log.Warn(err.Error(), problem.Run("details", "doctor"))
	}
	return entries, context.Cause(ctx)
}

// Restore rebuilds the named worktree if its folder is missing. Otherwise it brings
// back the newest rescue of that name, or else its history. It never overwrites anything.
// If only a set-up hook fails, Restore returns both the result and the error.
func Restore(ctx context.Context, w *workspace.Workspace, req Request) (*Restored, error) {
	if req.As != "" {
		if err := workspace.CheckName(req.As); err != nil {
			return nil, err
		}
	}
	v, recovered, err := txn.Recover(ctx, w)
	if err != nil {
		return nil, err
	}
	txn.Announce(w, recovered.Tidied)
	r := &restoration{Request: req, w: w}
	if !r.finishedByRecovery(recovered) {
		err = r.bringBack(ctx, v)
	}
	if err != nil && !problem.Is(err, problem.PrepareFailed) && !problem.Is(err, problem.PostCreateFailed) {
		return nil, err
	}
	return &r.restored, errors.Join(err, r.suggestNext(ctx))
}

// restoration is one request being carried out.
type restoration struct {
	Request
	w        *workspace.Workspace
	restored Restored
}

// finishedByRecovery reports whether recovery has just finished an interrupted restore of the same name.
func (r *restoration) finishedByRecovery(recovered txn.Recovered) bool {
	for _, intent := range recovered.Restores {
		if intent.Name == cmp.Or(r.As, r.Name) {
			r.restored = Restored{Name: intent.Name, Path: intent.Path, Branch: intent.Branch}
			return true
		}
	}
	return false
}

func (r *restoration) bringBack(ctx context.Context, v *view.View) error {
	if tree := r.missingWorktree(v); tree != nil {
		return r.rebuild(ctx, v, tree)
	}
	rescues, histories, err := r.sources(ctx, v)
	switch {
	case err != nil:
		return err
	case comesFromRescue(rescues, histories):
		return r.fromRescues(ctx, v, rescues)
	case len(histories) > 0:
		return r.fromHistory(ctx, histories[0])
	}
	return r.notFound(v)
}

// sources returns the rescues and the histories that the request names, newest first.
func (r *restoration) sources(ctx context.Context, v *view.View) ([]*rescue.Entry, []*rescue.History, error) {
	entries, err := List(ctx, r.w)
	if err != nil {
		return nil, nil, err
	}
	all := Histories(v)
	rescues := matching(r, entries, func(entry *rescue.Entry) rescue.Manifest { return entry.Manifest })
	histories := matching(r, all, func(h *rescue.History) rescue.Manifest { return h.Manifest })
	if len(rescues)+len(histories) > 0 || len(r.Name) < shortestEnding {
		return rescues, histories, nil
	}

	rescues = view.Select(entries, func(entry *rescue.Entry) bool { return strings.HasSuffix(entry.ID, r.Name) })
	histories = view.Select(all, func(h *rescue.History) bool { return strings.HasSuffix(h.ID, r.Name) })
	var ids []string
	for _, entry := range rescues {
		ids = append(ids, entry.ID)
	}
	for _, h := range histories {
		if !slices.Contains(ids, h.ID) { // A rescue that started as trash has a history too.
			ids = append(ids, h.ID)
		}
	}
	if len(ids) > 1 {
		return nil, nil, problem.New(problem.Usage, problem.Ambiguous, "several ids end in %q: %s", r.Name, text.FirstFew(ids))
	}
	return rescues, histories, nil
}

// shortestEnding keeps a mistyped name from being read as the end of an id.
const shortestEnding = 4

// comesFromRescue reports whether to restore the newest rescue, and not the newest history. A rescue
// wins, unless a worktree's folder was deleted by other means later. Both lists are newest first.
func comesFromRescue(rescues []*rescue.Entry, histories []*rescue.History) bool {
	if len(rescues) == 0 {
		return false
	}
	deletedLater := len(histories) > 0 && histories[0].Missing && histories[0].At.After(rescues[0].At)
	return !deletedLater
}

// notFound explains why nothing of that name can be brought back.
func (r *restoration) notFound(v *view.View) error {
	if _, err := r.w.Rescues.List(); err != nil {
		return problem.New(problem.Failed, problem.NotFound, "there is no rescue named %q among those that can be read: %v", r.Name, err).
			Hint(problem.Run("details", "doctor"))
	}
	target, _ := v.Find(r.Name, "restore")
	if tree := target.Tree; tree != nil && r.w.Checkpoints.SeriesOf(tree.Worktree).Cursor().WantedWhole {
		return problem.New(problem.Failed, problem.InProgress, "%s is there, but going back to its checkpoint did not finish", target.Name).
			Hint(problem.RunOn("finish it", "undo", target.Name))
	}
	return problem.New(problem.Failed, problem.NotFound, "there is no rescue named %q", r.Name).Hint(problem.Run("list them", "restore"))
}

// matching returns the items with the request's name or id, or else with that branch or path.
func matching[T any](r *restoration, items []T, manifestOf func(T) rescue.Manifest) []T {
	named := view.Select(items, func(item T) bool {
		manifest := manifestOf(item)
		return manifest.Name == r.Name || manifest.ID == r.Name
	})
	if len(named) > 0 {
		return named
	}
	path := disk.Real(disk.Abs(r.w.Dir, r.Name))
	return view.Select(items, func(item T) bool {
		manifest := manifestOf(item)
		return manifest.Branch == strings.TrimPrefix(r.Name, git.Heads) || manifest.Branch == r.w.BranchFor(r.Name) || manifest.Path == path
	})
}

func (r *restoration) suggestNext(ctx context.Context) error {
	v, err := view.Load(ctx, r.w)
	if err != nil {
		return err
	}
	if r.restored.Path != "" {
		if tree := v.TreeAt(r.restored.Path); tree != nil && len(tree.Claims) == 0 {
			r.restored.Next = claimHint(v, tree)
		}
		return nil
	}
	branches, err := trunk.List(ctx, r.w)
	if err != nil {
		return err
	}
	r.restored.Next = v.WorkOn("work on it", r.restored.Branch, branches)
	return nil
}

// claimHint suggests the command that claims a restored worktree. A rescue does not run the set-up hooks itself,
// because its files are in place already and a hook could overwrite them.
func claimHint(v *view.View, tree *view.Tree) problem.Hint {
	name := v.NameOf(tree)
	if tree.Record().NeedsSetUp && workspace.CheckName(name) == nil {
		return problem.RunOn("claim it, and run its set-up again", "worktree", name)
	}
	return problem.RunOn("claim it", "claim", name)
}
