package txn

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// Restore brings a rescue back. The caller has the rescue's lease, and has called rescued.Refill.
func (tx *Tx) Restore(ctx context.Context, rescued *rescue.Entry, intent *journal.RestoreIntent) error {
	if rescued.Kind == rescue.Worktree {
		if err := tx.makeRoom(ctx, intent.Path); err != nil {
			return err
		}
		if err := tx.exclude(ctx, intent.Name, intent.Path); err != nil {
			return err
		}
	}
	entry, err := tx.recordIntent(journal.Intent{Kind: journal.Restore, Restore: intent})
	if err != nil {
		return err
	}
	defer entry.Leave()
	if err := tx.startRestore(ctx, rescued, intent); err != nil {
		// Up to here a failure leaves the rescue whole, so there is nothing to resume.
		return errors.Join(fmt.Errorf("restore %s: %w", rescued.Name, err), entry.Done())
	}
	clashes, err := tx.finishRestore(ctx, rescued, intent)
	if err != nil {
		return fmt.Errorf("restore %s: %w", rescued.Name, err)
	}
	if err := entry.Done(); err != nil {
		return err
	}
	if len(clashes) == 0 {
		return nil
	}
	return problem.New(problem.Refused, problem.Exists, "Not overwritten, and still in the rescue: %s", text.FirstFew(clashes)).
		Detail(problem.PathLabel, rescued.Files()).
		Hint(problem.RunOn("copy them from there; or move away what is in their place, then", "restore", rescued.ID))
}

// resumeRestore takes a dead command's restore to its end, from any point.
func (tx *Tx) resumeRestore(ctx context.Context, entry *journal.Entry) error {
	intent := entry.Intent.Restore
	rescued, err := tx.w.Rescues.Find(intent.ID)
	if err != nil {
		return err
	}
	if rescued != nil { // Otherwise it has been dropped, which is the last step.
		if err := tx.startRestore(ctx, rescued, intent); err != nil {
			return err
		}
		if _, err := tx.finishRestore(ctx, rescued, intent); err != nil {
			return err
		}
	}
	tx.recovered.Restores = append(tx.recovered.Restores, intent)
	return nil
}

// startRestore makes the branch, and moves the files next to their destination. It can be repeated.
func (tx *Tx) startRestore(ctx context.Context, rescued *rescue.Entry, intent *journal.RestoreIntent) error {
	if intent.Branch != "" && rescued.Tip != "" {
		if err := tx.RestoreBranch(ctx, rescued.Manifest, rescued.BranchLog(), intent.Branch); err != nil {
			return fmt.Errorf("make the branch %s: %w", intent.Branch, err)
		}
		tx.w.Step("branch made")
	}
	if rescued.Kind == rescue.Branch {
		return nil
	}
	return rescued.MoveNextTo(intent.Path)
}

// RestoreBranch makes a removed branch again, with its reflog and its settings. If the branch
// exists already, the commits of the old reflog are kept as history.
func (tx *Tx) RestoreBranch(ctx context.Context, removed rescue.Manifest, reflog []git.LogEntry, branch string) error {
	repo := tx.w.Repo
	tip, err := repo.ResolveCommit(ctx, git.Heads+branch)
	if err != nil {
		return err
	}
	if tip == "" {
		err = repo.CreateBranchWithLog(ctx, branch, removed.Tip, reflog)
	} else {
		err = tx.keepLostReflog(ctx, removed, reflog, branch)
	}
	if err != nil {
		return err
	}
	return tx.restoreRecord(ctx, removed, branch)
}

// restoreRecord gives a restored branch its settings and its record. A branch that has a record of its own keeps that.
func (tx *Tx) restoreRecord(ctx context.Context, removed rescue.Manifest, branch string) error {
	if branch == removed.Branch {
		settings := view.Select(removed.BranchConfig, func(setting git.Setting) bool { return setting.Key != state.BranchIDKey })
		if err := tx.w.Repo.SetBranchConfig(ctx, branch, settings); err != nil {
			return err
		}
	}
	present, err := tx.w.Repo.BranchConfig(ctx)
	if err != nil || removed.Record == nil || present[branch].Get(state.BranchIDKey) != "" {
		return err
	}
	record := *removed.Record
	if usedByAnother(present, record.ID, branch) {
		record.ID = ""
	}
	if branch != removed.Branch { // It is a new branch, which nobody has pushed.
		record.Seen = state.Seen{}
	}
	return attachRecord(ctx, tx.w, branch, record)
}

// keepLostReflog keeps an old reflog as history, if it has commits that the branch's present reflog lacks.
func (tx *Tx) keepLostReflog(ctx context.Context, removed rescue.Manifest, old []git.LogEntry, branch string) error {
	present, err := tx.w.Repo.Reflog(ctx, branch)
	if err != nil {
		return err
	}
	lost := func(entry git.LogEntry) bool {
		return !slices.ContainsFunc(present, func(other git.LogEntry) bool { return other.OID == entry.OID })
	}
	if !slices.ContainsFunc(old, lost) {
		return nil
	}
	manifest := rescue.Manifest{
		ID: state.NewID(), Kind: rescue.Branch, Name: removed.Branch, At: removed.At, Cause: removed.Cause,
		Root: removed.Root, Branch: removed.Branch, Tip: removed.Tip,
	}
	history := &rescue.History{Manifest: manifest, Refs: rescue.Refs{BranchLog: old}, Deleted: true}
	return tx.w.Rescues.KeepHistory(ctx, []*rescue.History{history}, []string{removed.Tip})
}

// finishRestore moves the files into place and registers the worktree. It
// returns the files whose place was taken, which stay in the rescue.
func (tx *Tx) finishRestore(ctx context.Context, rescued *rescue.Entry, intent *journal.RestoreIntent) (clashes []string, err error) {
	tx.w.Step("shipped")
	if rescued.Kind != rescue.Branch {
		if clashes, err = rescued.MoveInto(ctx, intent.Path); err != nil {
			return nil, err
		}
		tx.w.Step("unpacked")
	}
	if rescued.Kind == rescue.Worktree {
		if err := tx.reregister(ctx, rescued, intent); err != nil {
			return nil, err
		}
	}
	if err := tx.commit(ctx); err != nil {
		return nil, err
	}
	if len(clashes) > 0 {
		return clashes, rescued.KeepLeftovers()
	}
	if err := tx.ForgetHistory(rescued.ID); err != nil { // A rescue that started as trash has history too.
		return nil, err
	}
	return nil, rescued.Drop()
}

func (tx *Tx) reregister(ctx context.Context, rescued *rescue.Entry, intent *journal.RestoreIntent) error {
	if err := rescued.Register(ctx, intent.Place); err != nil {
		return err
	}
	if err := rescued.CheckRestored(ctx, intent.Place); err != nil {
		return fmt.Errorf("check the result: %w", err)
	}
	tx.forgetHusk(intent.Path)
	tree := tx.TreeAt(intent.Path)
	if tree == nil {
		tree = tx.AddTree(git.Worktree{Admin: intent.Admin, Path: intent.Path})
	}
	err := tx.UpdateRecord(tree, func(stored *state.Worktree) {
		stored.Name = intent.Name
		stored.Task = ""
		stored.Scratch = false
		stored.NeedsSetUp = stored.NeedsSetUp || tx.removalUndoesSetUp() && !stored.SetUpSkipped
	})
	if err != nil {
		return err
	}
	if err := tx.RestoreSlug(tree, rescued.SlugSeed); err != nil {
		return err
	}
	return tx.AssignPort(tree)
}

// removalUndoesSetUp reports whether a pre_remove hook takes down what the set-up hooks have started.
func (tx *Tx) removalUndoesSetUp() bool {
	hooks := tx.w.Config.Commands
	return hooks.PreRemove != "" && (hooks.Prepare != "" || hooks.PostCreate != "")
}
