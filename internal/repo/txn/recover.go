package txn

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/shell"
)

// recordIntent writes an intent to the journal. Call it before acting on the intent.
func (tx *Tx) recordIntent(intent journal.Intent) (*journal.Entry, error) {
	intent.Caller = tx.w.ID
	entry, err := tx.w.Journal.Begin(intent)
	if err != nil {
		return nil, err
	}
	tx.w.Step("intent recorded")
	return entry, nil
}

// recovery finishes or undoes one abandoned intent. It may be repeated after a crash of its own.
// The outcome tells the user which of the two it did, and may be "".
type recovery func(*Tx, context.Context, *journal.Entry) (outcome string, err error)

// withoutOutcome turns a function that returns only an error into a recovery.
func withoutOutcome(resume func(*Tx, context.Context, *journal.Entry) error) recovery {
	return func(tx *Tx, ctx context.Context, entry *journal.Entry) (string, error) {
		return "", resume(tx, ctx, entry)
	}
}

// recoveries has the recovery for each kind of intent.
func recoveries() map[journal.Kind]recovery {
	return map[journal.Kind]recovery{
		journal.Create:  (*Tx).resumeCreate,
		journal.Remove:  withoutOutcome((*Tx).resumeRemove),
		journal.Restore: withoutOutcome((*Tx).resumeRestore),
		journal.Advance: withoutOutcome((*Tx).resumeAdvance),
		journal.Undo:    withoutOutcome((*Tx).resumeUndo),
		journal.Carry:   (*Tx).resumeCarry,
		journal.Rename:  (*Tx).resumeRename,
	}
}

// recover finishes or undoes what dead commands left. It takes the newest intent
// first, because undoing a creation records a removal of its own.
func (tx *Tx) recover(ctx context.Context) error {
	for _, entry := range slices.Backward(slices.Clone(tx.Intents)) {
		abandoned, err := entry.TakeOver()
		if err != nil {
			return fmt.Errorf("check on the %s: %w", entry.Intent, err)
		}
		if !abandoned {
			continue
		}
		if err := tx.recoverEntry(ctx, entry); err != nil {
			return err
		}
		if err := tx.reload(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) recoverEntry(ctx context.Context, entry *journal.Entry) error {
	defer entry.Leave()
	intent := entry.Intent
	if intent.Caller != tx.w.ID {
		shell.Stop(ctx, 0, git.CallerVar+"="+intent.Caller)
	}
	outcome, err := recoveries()[intent.Kind](tx, ctx, entry)
	if err == nil {
		err = tx.commit(ctx)
	}
	if err != nil {
		// Only the paths that it touches stay blocked. The next command tries again.
		tx.w.Log.Warn(fmt.Sprintf("cannot finish the interrupted %s: %v", intent, err), problem.Run("details", "doctor"))
		return nil
	}
	if err := entry.Done(); err != nil {
		return err
	}
	message := "Cleared up after the interrupted " + intent.String()
	if outcome != "" {
		message += ": " + outcome
	}
	tx.w.Log.Info(message)
	return nil
}

// clearUpAfterCrash deals with what a command that died holding the lock may
// have left: git processes still running, and git's own lock files.
func clearUpAfterCrash(ctx context.Context, w *workspace.Workspace, dead state.Holder) {
	// A git command that was left running usually ends at once, so give it a second.
	mark := git.CallerVar + "=" + dead.Caller
	deadline := time.Now().Add(time.Second)
	for len(occupancy.Marked(ctx, mark)) > 0 && time.Now().Before(deadline) {
		time.Sleep(10 * time.Millisecond)
	}
	shell.Stop(ctx, 0, mark)
	clearGitLocks(ctx, w, dead.Since)
	w.Journal.Sweep()
	w.State.Sweep(ctx)
	if err := w.Claims.Reconcile(ctx); err != nil {
		w.Log.Warn(err.Error())
	}
}
