// Package cleanup removes every worktree and branch that is safe to remove, and lists the rest. It
// also releases abandoned claims, and drops expired rescues.
//
// Start reading at Sweep, which lists the steps. scope.go chooses what a sweep may consider, and the
// guards decide the rest.
package cleanup

import (
	"context"
	"slices"
	"time"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/worktree/inspect"
	"github.com/activework/activework/internal/worktree/remove"
)

// Request adjusts a sweep.
type Request struct {
	// Force discards dirty worktrees and unlanded branches, after a rescue.
	Force bool
	// All also removes the worktrees and branches that we do not manage, if they have landed.
	All bool
	// WorktreesOnly leaves branches alone.
	WorktreesOnly bool
	// Stale, if not 0, releases the claims that have been idle for this long.
	Stale time.Duration
	// Purge drops the rescues and history from before this sweep, and the checkpoints of removed worktrees.
	Purge         bool
	Fetch, DryRun bool
}

// sweep is one cleanup.
type sweep struct {
	Request
	w        *workspace.Workspace
	view     *view.View
	branches *trunk.Branches
	outcome  result.Outcome
	// started is when the command began. What the command itself saves is newer, and so is never dropped.
	started time.Time
	// announced lists the ids of the rescues that this command has told the user about.
	announced []string
}

// Sweep cleans up. Earlier is what the same command has already done, and the result includes it.
func Sweep(ctx context.Context, w *workspace.Workspace, req Request, earlier result.Outcome) (result.Outcome, error) {
	s := &sweep{Request: req, w: w, outcome: earlier, started: state.TimeOf(w.ID)}
	steps := []func(context.Context) error{s.load, s.dropExpired, s.releaseAbandoned, s.removeUnused, s.forgetDeletedBranches}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return s.outcome, err
		}
	}
	return s.outcome, s.outcome.Err()
}

// load clears the vacant husks, and reads the state to plan from.
func (s *sweep) load(ctx context.Context) (err error) {
	var recovered txn.Recovered
	if s.DryRun {
		s.view, recovered.Tidied.ClearedHusks, err = loadWithVacantHusks(ctx, s.w)
	} else {
		s.view, recovered, err = txn.Recover(ctx, s.w)
	}
	if err != nil {
		return err
	}
	if s.DryRun {
		s.hideEarlierRemovals()
	}
	s.outcome.Add(recovered.Tidied)
	s.announced = recovered.Announced
	s.branches, err = lineage.FetchBranches(ctx, s.view, s.Fetch)
	return err
}

// hideEarlierRemovals hides the claims and worktrees that an earlier step of this dry run would have removed.
func (s *sweep) hideEarlierRemovals() {
	for _, released := range s.outcome.Released {
		s.view.DropClaims(s.view.ClaimsWithID(released.ID)...)
	}
	for _, removed := range slices.Concat(s.outcome.Removed, s.outcome.Pruned) {
		s.view.DropTree(removed.Path)
	}
}

func loadWithVacantHusks(ctx context.Context, w *workspace.Workspace) (*view.View, []string, error) {
	v, err := view.Load(ctx, w)
	if err != nil {
		return nil, nil, err
	}
	vacant, err := v.VacantHusks(ctx)
	return v, vacant, err
}

func (s *sweep) removeUnused(ctx context.Context) error {
	branchRemovals, err := s.planBranches()
	if err != nil {
		return err
	}
	removals := append(s.planWorktrees(), branchRemovals...)
	inspect.Gather(ctx, s.view, s.branches, removals, s.DryRun)
	var inScope []*inspect.Removal
	for _, removal := range removals {
		if kept := s.outOfScope(removal); kept != nil {
			s.outcome.Kept = append(s.outcome.Kept, *kept)
		} else {
			inScope = append(inScope, removal)
		}
	}
	batch := remove.Batch{View: s.view, Trunk: s.branches.Trunk, DryRun: s.DryRun, IgnoreHookFailure: s.Force}
	err = batch.RunAndList(ctx, inScope...)
	s.outcome.Add(batch.Outcome)
	return err
}

// forgetDeletedBranches drops the records of branches that no longer exist. It takes the lock only if
// there is one.
func (s *sweep) forgetDeletedBranches(ctx context.Context) error {
	if orphans, err := s.branches.OrphanedRecords(); len(orphans) == 0 || err != nil || s.DryRun {
		return err
	}
	return txn.Change(ctx, s.w, func(ctx context.Context, tx *txn.Tx) error { return tx.ForgetDeletedBranches(ctx) })
}
