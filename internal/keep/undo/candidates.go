package undo

import (
	"context"
	"slices"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/repo/view"
)

// candidates returns the checkpoints that an undo without --to tries, newest first.
// After an undo they start at the checkpoint that it restored, so that repeated undos walk back.
func (u *undoing) candidates(ctx context.Context, present *checkpoint.Reading, saved []checkpoint.Checkpoint) []checkpoint.Checkpoint {
	cursor := u.series.Cursor()
	if next := indexOf(saved, cursor.Next); next >= 0 {
		return leadingUpTo(saved[next:])
	}
	restored := indexOf(saved, cursor.Restored)
	if restored <= 0 || cursor.Newest != saved[0].ID {
		return leadingUpTo(saved)
	}
	history := leadingUpTo(saved[restored:])
	if cursor.IsAsUndoLeftIt(present) || u.isAt(ctx, present, history[0]) {
		return history[1:]
	}
	return history
}

// leadingUpTo returns saved[0], the checkpoint that it follows, and so on. That leaves out the states that an
// undo has gone back from. Both lists are newest first.
func leadingUpTo(saved []checkpoint.Checkpoint) []checkpoint.Checkpoint {
	var history []checkpoint.Checkpoint
	follows := ""
	for _, each := range saved {
		if follows == "" || each.ID <= follows {
			history = append(history, each)
			follows = each.Follows
		}
	}
	return history
}

// candidatesForPaths is candidates for an undo of some paths. Repeating such an undo walks back too.
func (u *undoing) candidatesForPaths(saved []checkpoint.Checkpoint) []checkpoint.Checkpoint {
	if current := u.series.Current(); current != nil {
		saved = saved[max(0, indexOf(saved, current.ID)):]
	}
	last := u.series.Cursor().LastPathUndo
	isRepeat := last.Paths == checkpoint.PathsKey(u.paths)
	return view.Select(leadingUpTo(saved), func(each checkpoint.Checkpoint) bool {
		wasUndone := each.Cause == beforeUndo && each.UndoConcerned(u.paths)
		wasPassed := isRepeat && each.ID > last.From
		return !wasUndone && !wasPassed
	})
}

// isAt reports whether going to a checkpoint would change nothing. It is false for a checkpoint that cannot be restored.
func (u *undoing) isAt(ctx context.Context, present *checkpoint.Reading, saved checkpoint.Checkpoint) bool {
	state, err := u.series.Load(ctx, u.checkout, saved)
	if err != nil || state.Pruned {
		return false
	}
	plan, err := present.PlanFor(ctx, state, u.use)
	return err == nil && plan.None()
}

func indexOf(saved []checkpoint.Checkpoint, id string) int {
	return slices.IndexFunc(saved, func(each checkpoint.Checkpoint) bool { return each.ID == id })
}
