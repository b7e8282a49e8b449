package syncing

import (
	"context"
	"errors"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/keep/swap"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
)

// syncTrunk fast-forwards trunk to its upstream, where that is safe. Otherwise it says why not.
func (r *run) syncTrunk(ctx context.Context) (Synced, error) {
	name, old := r.family.Trunk, r.family.Tip(r.family.Trunk)
	synced := Synced{Name: name, Branch: name, Status: Current, Onto: r.trunk.Name, Main: true}
	tree, err := r.view.CheckoutOn(name)
	if err != nil {
		return synced, err
	}
	if tree != nil && !tree.Main {
		synced.Name = r.view.NameOf(tree)
		synced.Main = false
	}
	if old == "" || old == r.trunk.Commit {
		return synced, r.noteDivergence(ctx, &synced)
	}

	err = r.advanceTrunk(ctx, tree, old)
	if err == nil {
		synced.Status = Updated
		synced.Detail = "fast-forwarded to " + r.trunk.Name
		return synced, r.tellAgentsOfTrunk(ctx, tree, old)
	}
	synced.Status = Skipped
	synced.Detail = problem.Summary(err)
	if obstacles, inTheWay := errors.AsType[*swap.Obstacles](err); inTheWay {
		synced.Files = obstacles.Paths
		err = problem.New(problem.Refused, problem.LocalChanges, "%s was not moved: %v", name, obstacles)
	}
	if r.All && (problem.IsRefusal(err) || problem.Is(err, problem.InProgress)) {
		return synced, nil
	}
	return synced, err
}

// tellAgentsOfTrunk is tellAgents for trunk's checkout, which may be nil. It runs git only if there is an agent to tell.
func (r *run) tellAgentsOfTrunk(ctx context.Context, tree *view.Tree, old string) error {
	if tree == nil || r.DryRun {
		return nil
	}
	if agents, err := r.view.OtherAgentsIn(tree); err != nil || len(agents) == 0 {
		return err
	}
	changes, err := r.repo.Changes(ctx, old, r.trunk.Commit)
	r.tellAgents(ctx, tree, changes)
	return err
}

// noteDivergence marks trunk as skipped if it has a dropped commit, or if trunk and its upstream each have commits that the other lacks.
func (r *run) noteDivergence(ctx context.Context, synced *Synced) error {
	unpushed, err := r.family.UnpushedTrunk(ctx)
	if err != nil {
		return err
	}
	dropped, err := r.family.DroppedAmong(ctx, unpushed)
	if err != nil {
		return err
	}
	diverged, err := r.family.TrunkHasDiverged(ctx)
	switch {
	case len(dropped) > 0:
		synced.Status = Skipped
		synced.Detail = lineage.DescribeDropped(synced.Branch, dropped)
		r.w.Log.Warn(synced.Branch+" must not be pushed as it is", r.family.HintToMendTrunk(dropped))
	case diverged:
		synced.Status = Skipped
		synced.Detail = "it has commits that its upstream lacks, and lacks some: git pull joins them"
	}
	return err
}

func (r *run) advanceTrunk(ctx context.Context, tree *view.Tree, old string) error {
	if tree != nil && (!r.Force || r.All) {
		if err := r.checkUnused(r.view, r.view.NameOf(tree), checkout{tree: tree, branch: r.family.Trunk}); err != nil {
			return err
		}
	}
	if r.DryRun {
		if tree == nil {
			return nil
		}
		return swap.Check(ctx, r.repo, swap.Forward(tree.Worktree, old, r.trunk.Commit, ""))
	}
	turn, err := r.w.State.WaitTurn(ctx, state.MergeQueue, func() { r.w.Log.Info("Waiting for a merge to finish") })
	if err != nil {
		return err
	}
	defer turn.End()
	if tree != nil {
		if err := r.checkpoint(ctx, tree); err != nil {
			return err
		}
	}
	intent := &journal.AdvanceIntent{Branch: r.family.Trunk, Old: old, New: r.trunk.Commit, Sync: true}
	return txn.Advance(ctx, r.w, intent, syncReason(r.trunk.Name))
}
