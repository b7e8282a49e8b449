package migrate

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/lease"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/record"
	"github.com/activework/activework/internal/sys/text"
)

// stopOlderBuilds gives the ledger version 2. It refuses while an older build is still
// working, because that build could then neither finish its work nor take it back.
// An older build's init, logs, trust, warm and list of rescues do not stop, and what they say may be wrong.
func (m migration) stopOlderBuilds(ctx context.Context) error {
	format, err := m.w.State.StoredFormat()
	if format == state.Format {
		return nil
	}
	if record.IsDamaged(err) {
		// A damaged ledger stops every build already, and a running command may be of this build.
		_, err := m.unfinished().Set()
		return err
	}
	turn, err := m.w.State.WaitTurn(ctx, state.TasksQueue, nil)
	if err != nil {
		return err
	}
	defer turn.End()
	return txn.Locked(ctx, m.w, func(context.Context) error {
		if format, _ := m.w.State.StoredFormat(); format == state.Format { // Another command has just made the state directory.
			return nil
		}
		if err := m.checkNoWorkRuns(ctx); err != nil {
			return err
		}
		if err := m.checkNoOperationRuns(); err != nil {
			return err
		}
		if _, err := m.unfinished().Set(); err != nil {
			return err
		}
		ledger, err := m.w.State.Ledger()
		if isUnreadable(err) {
			return nil
		}
		if err != nil {
			return err
		}
		m.w.Log.Info("Migrating this repository's records, after which an older activework stops here")
		return m.w.State.SaveLedger(ledger)
	})
}

func (m migration) checkNoWorkRuns(ctx context.Context) error {
	running, err := leasedIn(m.tasksDir())
	if err != nil || len(running) == 0 {
		return err
	}
	run := "that run"
	if v, err := view.Load(ctx, m.w); err == nil { // Only the advice needs the claims.
		if at := slices.IndexFunc(v.Claims, func(claim *view.Claim) bool { return claim.Run != "" && !claim.Dead() }); at >= 0 {
			run = fmt.Sprintf("that run (process %d)", v.Claims[at].PID)
		}
	}
	return problem.New(problem.Refused, problem.InProgress, "An older activework is running work here, so this one cannot migrate the repository yet").
		Detail("tasks", text.FirstFew(running)).
		Detail(problem.FixLabel, "let "+run+" finish, or interrupt it, and repeat this command")
}

func (m migration) checkNoOperationRuns() error {
	running, err := leasedIn(m.journalDir())
	if err != nil || len(running) == 0 {
		return err
	}
	return problem.New(problem.Refused, problem.InProgress, "An older activework is still at work here, so this one cannot migrate the repository yet").
		Detail(problem.FixLabel, "let that command finish, and repeat this one")
}

// leasedIn returns the ids in a folder that a live process is working on. It looks at the
// leases and not at the records, because a run takes a task's lease before it saves the task.
func leasedIn(dir string) ([]string, error) {
	names, err := disk.List(dir)
	var ids []string
	for _, name := range names {
		if id, isLease := strings.CutSuffix(name, ".lock"); isLease && lease.IsHeld(filepath.Join(dir, name)) {
			ids = append(ids, id)
		}
	}
	return ids, err
}
