package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/keep/hold"
	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/work/task"
)

// checkKept makes sure that git will keep the objects of every rescue, history and checkpoint.
func (d *diagnosis) checkKept(ctx context.Context) error {
	w := d.Workspace
	held, err := w.Holds.List(ctx)
	if err != nil {
		return err
	}
	if err := d.checkHoldSettings(ctx, held); err != nil {
		return err
	}
	d.checkPacks()
	if err := d.checkHistory(ctx, held); err != nil {
		return err
	}
	if err := d.checkCheckpoints(ctx); err != nil {
		return err
	}
	return d.noteSpace(ctx, held)
}

func (d *diagnosis) checkHoldSettings(ctx context.Context, held map[hold.Label]string) error {
	if len(held) == 0 {
		return nil
	}
	protected, err := d.Workspace.Repo.HoldsProtected(ctx)
	if err != nil {
		return fmt.Errorf("read the settings of git gc: %w", err)
	}
	if !protected {
		d.problem(Unheld, "The settings that keep git gc from expiring checkpoints and kept history are gone").
			fixedBy(func(ctx context.Context, _ *txn.Tx) error { return d.Workspace.Repo.ProtectHolds(ctx) })
	}
	return nil
}

// checkPacks finds the rescues that lack a pack with their commits.
func (d *diagnosis) checkPacks() {
	w := d.Workspace
	entries, _ := w.Rescues.List() // checkRecords has reported the unreadable ones.
	for _, entry := range entries {
		switch {
		case entry.LostItsPack():
			d.problem(Unheld, "The rescue of %s has lost the pack with its commits", entry.Name).fixedBy(repack(entry))
		case !entry.IsPacked() && entry.Kind != rescue.Files && !w.Rescues.Pending():
			d.problem(Unheld, "Nothing keeps the commits of the rescue of %s from git gc", entry.Name).fixedBy(anyTransaction)
		}
	}
}

func repack(entry *rescue.Entry) fix {
	return func(ctx context.Context, tx *txn.Tx) error {
		branches, err := trunk.List(ctx, tx.Workspace)
		if err != nil {
			return err
		}
		return entry.Repack(ctx, branches.TrunkTips())
	}
}

func (d *diagnosis) checkHistory(ctx context.Context, held map[hold.Label]string) error {
	histories, unreadable := d.Workspace.Rescues.Histories()
	for _, err := range unreadable {
		d.reportUnreadable(StateDamaged, err, "")
	}
	// A running removal writes its history just before its hold, so skip this while the journal has entries.
	unheld := view.Select(histories, func(h *rescue.History) bool { return held[h.Label()] == "" && len(d.Intents) == 0 })
	if len(unheld) > 0 {
		d.problem(Unheld, "Git's reflogs were cleared or a command was killed, so git gc may prune the kept history of %s", text.Count(len(unheld), "removal")).
			fixedBy(func(ctx context.Context, tx *txn.Tx) error { return tx.Workspace.Rescues.HoldAgain(ctx, unheld) })
	}

	var tips, pruned []string
	for _, h := range histories {
		tips = append(tips, cmp.Or(h.Head, h.Tip))
	}
	existing, err := d.Workspace.Repo.ExistingCommits(ctx, tips)
	if err != nil {
		return fmt.Errorf("look for the commits of the kept history: %w", err)
	}
	for i, tip := range tips {
		if tip != "" && !slices.Contains(existing, tip) {
			pruned = append(pruned, histories[i].Name)
		}
	}
	if len(pruned) > 0 {
		d.note(Pruned, "Git has pruned the commits in the kept history of %s", text.FirstFew(pruned))
	}
	return nil
}

// noteSpace reports the disk space that rescues, history, checkpoints and logs take.
func (d *diagnosis) noteSpace(ctx context.Context, held map[hold.Label]string) error {
	w := d.Workspace
	commits := map[hold.Kind][]string{}
	for label, commit := range held {
		commits[label.Kind] = append(commits[label.Kind], commit)
	}
	var parts []string
	var total int64
	for _, kept := range []struct {
		name, dir string
		kind      hold.Kind
	}{
		{"rescues", w.Rescues.RescuesDir(), hold.Rescue},
		{"history", w.Rescues.HistoryDir(), hold.History},
		{"checkpoints", w.Checkpoints.Dir(), hold.Checkpoints},
		{"LFS content", w.Holds.LFSDir(), ""},
		{"logs", task.NewStore(w.State).Logs, ""},
	} {
		size := disk.Size(kept.dir)
		if len(commits[kept.kind]) > 0 {
			inGit, err := w.Repo.DiskUsage(ctx, commits[kept.kind])
			if err != nil {
				return fmt.Errorf("measure the %s: %w", kept.name, err)
			}
			size += inGit
		}
		if size > 0 {
			parts = append(parts, kept.name+" "+humanize.Bytes(uint64(size)))
			total += size
		}
	}
	if total > 0 {
		d.note(Space, "What is kept for %s takes %s: %s", text.Count(w.Config.RescueDays, "day"), humanize.Bytes(uint64(total)), strings.Join(parts, ", ")).
			hint(d.dropHints()...)
	}
	return nil
}
