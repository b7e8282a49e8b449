package restore

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/worktree/create"
)

// Histories lists what is kept of the worktrees and branches that went with no
// rescue, newest first. That includes the checkpoints of worktrees which plain git has removed.
func Histories(v *view.View) []*rescue.History {
	w := v.Workspace
	histories, unreadable := w.Rescues.Histories()
	for _, err := range unreadable {
		w.Log.Warn(err.Error(), problem.Run("details", "doctor"))
	}
	histories = append(histories, orphanedCheckpoints(v, histories)...)
	slices.SortStableFunc(histories, func(a, b *rescue.History) int { return b.At.Compare(a.At) })
	return histories
}

// DeletedFolders describes as a history each registered worktree whose folder is gone, and that has a checkpoint.
func DeletedFolders(v *view.View) []*rescue.History {
	var deleted []*rescue.History
	for _, tree := range view.Select(v.Trees, v.FolderIsGone) {
		if history := historyOf(v.Workspace.Checkpoints.SeriesOf(tree.Worktree), FolderDeleted); history != nil {
			history.Name = v.NameOf(tree)
			deleted = append(deleted, history)
		}
	}
	return deleted
}

// FolderDeleted is the cause of the histories that DeletedFolders returns. Restore finds those only by name.
const FolderDeleted = "its folder was deleted"

// removedByOthers is the cause of a history that was made up from a checkpoint.
const removedByOthers = "removed by other means"

// orphanedCheckpoints finds each series of checkpoints that belongs to no worktree, rescue
// or history, and describes it as a history.
func orphanedCheckpoints(v *view.View, histories []*rescue.History) []*rescue.History {
	store := v.Workspace.Checkpoints
	owned := map[string]bool{}
	for _, tree := range v.AllTrees() {
		owned[store.SeriesOf(tree.Worktree).ID] = true
	}
	for _, h := range histories {
		owned[h.Checkpoints] = true
	}
	rescues, _ := v.Workspace.Rescues.List()
	for _, entry := range rescues {
		owned[store.SeriesOf(git.Worktree{Admin: entry.SavedAdmin()}).ID] = true
	}
	all, _ := store.AllSeries()
	var orphans []*rescue.History
	for _, series := range view.Select(all, func(series *checkpoint.Series) bool { return !owned[series.ID] }) {
		if history := historyOf(series, removedByOthers); history != nil {
			orphans = append(orphans, history)
		}
	}
	return orphans
}

// historyOf makes up a history from a series' current checkpoint. It is nil if there is none.
func historyOf(series *checkpoint.Series, cause string) *rescue.History {
	saved := series.Current()
	if saved == nil {
		return nil
	}
	return &rescue.History{Checkpoints: series.ID, Manifest: rescue.Manifest{
		ID: saved.ID, Kind: rescue.Worktree, Name: saved.Name, At: saved.At, Cause: cause, Missing: true,
		Head: saved.Head, Branch: saved.Branch, Tip: saved.Tip, Detached: saved.Detached, SlugSeed: saved.SlugSeed,
	}}
}

// fromHistory brings back a branch with its reflog, and a new worktree for it if it had one.
func (r *restoration) fromHistory(ctx context.Context, h *rescue.History) error {
	r.restored = Restored{Name: cmp.Or(r.As, nameFor(h))}
	if h.Kind == rescue.Worktree {
		if err := r.w.CheckPlacement(); err != nil {
			return err
		}
	}
	if err := r.recoverObjects(ctx, h); err != nil {
		return err
	}
	var commit string
	err := txn.Change(ctx, r.w, func(ctx context.Context, tx *txn.Tx) (err error) {
		if commit, err = r.placeHistory(ctx, tx.View, h); err != nil || r.restored.Branch == "" {
			return err
		}
		return tx.RestoreBranch(ctx, h.Manifest, h.BranchLog, r.restored.Branch)
	})
	if err != nil {
		return err
	}
	r.restored.Saved = []string{"its commits up to " + text.ShortID(commit)}
	if h.Kind == rescue.Worktree {
		if err := r.recreate(ctx, h, commit); err != nil {
			return err
		}
	}
	err = txn.Change(ctx, r.w, func(_ context.Context, tx *txn.Tx) error { return tx.ForgetHistory(h.ID) })
	if err != nil || h.Kind != rescue.Worktree {
		return err
	}
	if h.Missing {
		return r.setUp(ctx, putBackFilesAndIndex)
	}
	if r.w.Checkpoints.Series(h.Checkpoints).Current() != nil {
		r.restored.Saved = append(r.restored.Saved, "its checkpoints for undo")
	}
	return r.setUp(ctx, putBackNothing)
}

// nameFor returns the name that a history comes back under. Its old name may be a path, which is no valid name.
func nameFor(h *rescue.History) string {
	for _, name := range []string{h.Name, h.Branch, filepath.Base(h.Name)} {
		if workspace.CheckName(name) == nil {
			return name
		}
	}
	return "restored"
}

// recoverObjects checks that git still has the history's commits, and puts their LFS content back.
func (r *restoration) recoverObjects(ctx context.Context, h *rescue.History) error {
	commit := cmp.Or(h.Head, h.Tip)
	if commit == "" {
		return problem.New(problem.Failed, problem.NotFound, "%s had no commits, so there is nothing to bring back", h.Name)
	}
	whole, err := r.w.Repo.HasWholeCommit(ctx, commit)
	if err != nil {
		return fmt.Errorf("look for the commits of %s: %w", h.Name, err)
	}
	if !whole {
		return r.startFromMain(ctx, h)
	}
	if saved := r.w.Checkpoints.Series(h.Checkpoints).Current(); saved != nil {
		if err := r.w.Holds.PutBackLFS(ctx, saved.Label()); err != nil {
			return err
		}
	}
	return r.w.Holds.PutBackLFS(ctx, h.Label())
}

// startFromMain is for a history whose commits git has pruned. If it has a checkpoint, the history is changed
// to start at the main checkout's commit, so that the uncommitted files can still come back.
func (r *restoration) startFromMain(ctx context.Context, h *rescue.History) error {
	pruned := fmt.Sprintf("git has pruned the commits of %s, after its reflogs were cleared", h.Name)
	commit, err := r.w.Repo.ResolveCommit(ctx, "HEAD")
	if err != nil {
		return err
	}
	if commit == "" || r.w.Checkpoints.Series(h.Checkpoints).Current() == nil {
		return problem.New(problem.Failed, problem.NotFound, "%s", pruned)
	}
	r.w.Log.Warn(pruned + ", so its checkpoint's files go on top of " + text.ShortID(commit))
	h.Head, h.Tip = commit, commit
	h.Missing = true
	return nil
}

// placeHistory picks the branch, checks that it and the path are free, and returns the commit to check out.
func (r *restoration) placeHistory(ctx context.Context, v *view.View, h *rescue.History) (string, error) {
	commit := cmp.Or(h.Head, h.Tip)
	var obstacle error
	if h.Branch != "" && h.Tip != "" {
		r.restored.Branch = r.branchFor(h.Manifest)
		tip, err := r.w.Repo.ResolveCommit(ctx, git.Heads+r.restored.Branch)
		if err != nil {
			return "", err
		}
		stayed := !h.Deleted && r.restored.Branch == h.Branch
		if tip != "" && tip != h.Tip && !stayed {
			obstacle = branchMoved(r.restored.Branch)
		}
		if !h.Detached {
			commit = cmp.Or(tip, h.Tip)
		}
	}
	if obstacle == nil && h.Kind == rescue.Worktree {
		obstacle = checkPlace(v, r.restored.Name, disk.Real(r.w.PathFor(r.restored.Name)), r.restored.Branch)
	}
	if obstacle != nil {
		return "", placeTaken(h.Name, r.restored.Name, r.Name, obstacle)
	}
	return commit, nil
}

func (r *restoration) recreate(ctx context.Context, h *rescue.History, commit string) error {
	worktree := create.Unclaimed{Name: r.restored.Name, Branch: r.restored.Branch, Commit: commit, SlugSeed: h.SlugSeed}
	if h.Detached {
		worktree.Branch = ""
	}
	worktree.BeforeCheckout = func(ctx context.Context, tree *view.Tree) error {
		if err := r.w.Checkpoints.Series(h.Checkpoints).AttachTo(tree.Admin); err != nil {
			return err
		}
		return h.Replay(ctx, r.w.Repo.InGitDir(tree.Admin), worktree.Branch, commit)
	}
	tree, err := worktree.Create(ctx, r.w)
	if err != nil {
		return err
	}
	r.restored.Path = tree.Path
	return nil
}
