// Package migrate takes a repository's stored state from format 1 to format 2. No
// other package knows format 1.
//
// The ledger gets version 2 first, which stops every older build. The file "migrating"
// exists until the last step is done. Each step can be repeated, so after a kill the
// next command starts again from the first step. In a shared repository, each user's
// first command converts that user's checkpoints.
//
// Two releases wrote format 1. "The first release" is commit 3abb843, and "the second
// release" is 179e824. What they stored is recorded in tests/testdata/release.
//
// Start reading at the list of steps, and then at Run.
package migrate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"syscall"

	"github.com/activework/activework/internal/keep/upkeep"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/record"
)

// migration is one try at migrating a repository.
type migration struct{ w *workspace.Workspace }

// step is one part of the migration.
type step struct {
	name string
	run  func(migration, context.Context) error
}

// steps run in this order. The steps that only rewrite records come first, so that the
// later steps can read the records with the ordinary code.
var steps = []step{
	{"stop older builds", migration.stopOlderBuilds},
	{"convert the tasks", migration.convertTasks},
	{"convert the worktrees", migration.convertWorktrees},
	{"convert the branches", migration.convertBranches},
	{"convert the rescues", migration.convertRescues},
	{"convert the history", migration.convertHistory},
	{"hold the commits of the rescues", migration.replaceRescueRefs},
	{"convert the checkpoints", migration.convertCheckpoints},
	{"convert the interrupted operations", migration.convertIntents},
	{"finish the interrupted operations", migration.finishInterrupted},
	{"record what the branches have pushed", migration.recordSeen},
	{"examine the spares", migration.examineSpares},
	{"delete what is no longer used", migration.deleteUnused},
}

// Run migrates the repository, if that is needed. Commands that start together wait for the first.
func Run(ctx context.Context, w *workspace.Workspace) error {
	m := migration{w}
	needed, err := m.isNeeded()
	if err != nil {
		return err
	}
	if !needed {
		m.convertLaterUsersCheckpoints(ctx)
		return nil
	}
	err = m.run(ctx)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return problem.New(problem.Failed, problem.OldFormat, "An older activework wrote this repository's records, and they cannot be migrated from here").
			Detail("cause", err.Error()).
			Hint(problem.Run("run this once outside any sandbox, as a user who can write there", "status"))
	}
	return err
}

// unfinished is the mark that is set from the first step to the last.
func (m migration) unfinished() state.Mark {
	return state.MarkAt(filepath.Join(m.w.State.Dir, "migrating"))
}

func (m migration) isNeeded() (bool, error) {
	if !disk.Exists(m.w.State.Dir) {
		return false, nil
	}
	format, err := m.w.State.StoredFormat()
	if err != nil && !record.IsDamaged(err) { // A damaged ledger may be of either format.
		return false, err
	}
	// The mark is set before the format changes, so the mark must be read after the format.
	return format < state.Format || format == state.Format && m.unfinished().IsSet(), nil
}

func (m migration) run(ctx context.Context) error {
	turn, err := m.w.State.WaitTurn(ctx, state.MigrationQueue, nil)
	if err != nil {
		return err
	}
	defer turn.End()
	if needed, err := m.isNeeded(); !needed {
		return err
	}
	for _, next := range steps {
		err := next.run(m, ctx)
		if problem.IsRefusal(err) {
			return err
		}
		if err != nil {
			return fmt.Errorf("migrate this repository's records: %s: %w", next.name, err)
		}
		m.w.Step(next.name)
	}
	m.unfinished().Clear()
	return nil
}

// finishInterrupted runs the ordinary recovery on the converted intents. The migration goes on
// even if recovery fails, as it does with a damaged claims file. Otherwise doctor could never run.
func (m migration) finishInterrupted(ctx context.Context) error {
	if entries, _ := m.w.Journal.Entries(); len(entries) > 0 {
		_, _ = txn.RecoverAndLoad(ctx, m.w) // The command itself meets the same error.
	}
	if err := upkeep.PackRescues(ctx, m.w); err != nil {
		m.w.Log.Warn(err.Error(), problem.Run("try again", "doctor", "--fix"))
	}
	return context.Cause(ctx)
}

// examineSpares checks that no prepared spare has its own path in a binary file. Neither release checked that.
func (m migration) examineSpares(ctx context.Context) error {
	spares, _ := m.w.Spares().List() // A spare holds no work, so it must not stop the migration.
	for _, s := range spares {
		if s.Ready() && s.Recipe.Prepare != "" && s.Reads == "" {
			_ = s.CheckPrepared(ctx) // A spare that fails is replaced in the ordinary way.
		}
	}
	return context.Cause(ctx)
}

func (m migration) deleteUnused(context.Context) error {
	var err error
	for _, name := range []string{"told", "series.lock", "shared/clone.lock", ownMergesFile} {
		err = errors.Join(err, disk.RemoveTree(filepath.Join(m.w.State.Dir, name)))
	}
	return err
}

// isUnreadable reports whether a record is damaged or from a later release. Such a
// record is left as it is, for doctor to report.
func isUnreadable(err error) bool { return record.IsDamaged(err) || record.IsNewer(err) }
