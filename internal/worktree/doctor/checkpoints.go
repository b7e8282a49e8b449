package doctor

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/keep/undo"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

func (d *diagnosis) checkCheckpoints(ctx context.Context) error {
	w := d.Workspace
	all, err := w.Checkpoints.AllSeries()
	if err != nil || len(all) == 0 {
		return err
	}
	var everyones []checkpoint.Checkpoint
	for _, series := range all {
		saved, unreadable := series.List()
		for _, err := range unreadable {
			d.reportUnreadable(StateDamaged, err, "")
		}
		everyones = append(everyones, saved...)
		if err := d.checkSeries(ctx, series, saved); err != nil {
			return err
		}
	}
	// A hold is made before its record, so the holds must be read after the records.
	held, err := w.Holds.List(ctx)
	if err != nil {
		return err
	}
	unheld := view.Select(everyones, func(saved checkpoint.Checkpoint) bool { return !saved.IsHeld(held) })
	if len(unheld) > 0 {
		d.problem(Unheld, "Git's reflogs were cleared, so git gc may prune the commits of %s", text.Count(len(unheld), "checkpoint")).fixedBy(holdAgain(unheld))
	}
	return nil
}

func (d *diagnosis) checkSeries(ctx context.Context, series *checkpoint.Series, saved []checkpoint.Checkpoint) error {
	tree := checkoutOf(d.View, series)
	if at := series.Cursor(); at.WantedWhole && tree != nil && !d.FolderIsGone(tree) && d.UnfinishedAt(tree.Path) == nil {
		name := d.NameOf(tree)
		d.note(Interrupted, "The last undo did not take all of %s back, and the next starts from checkpoint %s", name, state.ShortID(at.Next)).
			hint(problem.RunOn("go back whole", "undo", name))
	}
	pruned, err := d.Workspace.Checkpoints.Pruned(ctx, saved)
	if err != nil || len(pruned) == 0 {
		return err
	}
	newest := pruned[0]
	hint := problem.RunOn("get its uncommitted files", "restore", newest.Name)
	if tree != nil {
		hint = undo.SavedFilesHint(d.NameOf(tree), tree.Path, newest)
	}
	d.note(Pruned, "Git has pruned the commits of %s of %s, the newest being %s", text.Count(len(pruned), "checkpoint"), newest.Name, newest.ShortID()).hint(hint)
	return nil
}

// checkoutOf returns the checkout that a series belongs to, or nil.
func checkoutOf(v *view.View, series *checkpoint.Series) *view.Tree {
	for _, tree := range v.AllTrees() {
		if v.Workspace.Checkpoints.SeriesOf(tree.Worktree).ID == series.ID {
			return tree
		}
	}
	return nil
}

func holdAgain(unheld []checkpoint.Checkpoint) fix {
	return func(ctx context.Context, tx *txn.Tx) error {
		var done []string
		for _, saved := range unheld {
			if slices.Contains(done, saved.Hold) {
				continue
			}
			if err := tx.Workspace.Checkpoints.HoldAgain(ctx, saved); err != nil {
				return err
			}
			done = append(done, saved.Hold)
		}
		return nil
	}
}

// checkChunks reads every saved byte. That is too slow for the repository's lock, so it is no part of diagnose.
func (d *diagnosis) checkChunks(ctx context.Context) error {
	all, err := d.Workspace.Checkpoints.AllSeries()
	if err != nil {
		return err
	}
	var verifier checkpoint.Verifier
	for _, series := range all {
		damaged, err := verifier.Damaged(ctx, series)
		if err != nil {
			return fmt.Errorf("verify the checkpoints: %w", err)
		}
		if len(damaged) > 0 {
			d.problem(CheckpointDamaged, "%s", describeDamage(damaged)).fixedBy(anyTransaction) // Repair calls mendCheckpoints.
		}
	}
	d.checkBudget()
	return nil
}

// describeDamage names the files that some checkpoints of one checkout have lost.
func describeDamage(damaged []checkpoint.Damage) string {
	var ids, files []string
	for _, damage := range damaged {
		ids = append(ids, damage.ShortID())
		files = append(files, damage.Files...)
		if len(damage.Files) == 0 {
			files = append(files, "the list of files")
		}
	}
	slices.Sort(files)
	return fmt.Sprintf("The saved copy of %s is damaged in %s of %s (%s)",
		text.FirstFew(slices.Compact(files)), text.Count(len(damaged), "checkpoint"), damaged[0].Name, text.FirstFew(ids))
}

// mendCheckpoints repairs damaged checkpoints from the files on disk, and gives up the files that stay damaged.
func mendCheckpoints(ctx context.Context, w *workspace.Workspace) error {
	v, err := view.Load(ctx, w)
	if err != nil {
		return err
	}
	all, err := w.Checkpoints.AllSeries()
	if err != nil {
		return err
	}
	for _, series := range all {
		dir := ""
		if tree := checkoutOf(v, series); tree != nil {
			dir = tree.Path
		}
		open, err := series.Open(ctx)
		if err != nil {
			return err
		}
		lost, err := open.Mend(ctx, dir)
		open.Close()
		if err != nil {
			return fmt.Errorf("mend the checkpoints: %w", err)
		}
		if len(lost) > 0 {
			w.Log.Warn(describeDamage(lost) + ". That is lost, and the rest can be restored")
		}
	}
	return nil
}

// checkBudget reports the checkpoints that never go for space, if they alone are over the budget.
func (d *diagnosis) checkBudget() {
	w := d.Workspace
	size, err := w.Checkpoints.ExemptSize()
	if err != nil || size <= w.Config.KeepSize { // An unreadable record has been reported.
		return
	}
	d.problem(OverBudget, "The checkpoints that never go for space take %s, and keep_size is %s: raise it, or drop some",
		humanize.Bytes(uint64(size)), humanize.Bytes(uint64(w.Config.KeepSize))).hint(d.dropHints()...)
}

// dropHints returns the command that drops the checkpoints of the checkout which has the most.
func (d *diagnosis) dropHints() []problem.Hint {
	var hints []problem.Hint
	most := 0
	for _, tree := range d.AllTrees() {
		if saved, _ := d.Workspace.Checkpoints.SeriesOf(tree.Worktree).List(); len(saved) > most {
			most = len(saved)
			hints = []problem.Hint{problem.RunOn("drop a checkout's checkpoints", "checkpoint", d.NameOf(tree), "--drop")}
		}
	}
	return hints
}
