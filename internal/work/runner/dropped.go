package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/agents/feedback"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/work/task"
)

// errWorkDropped means that a later round has undone all that the task had done. Such a branch would pass
// its checks, but the task has not succeeded.
var errWorkDropped = errors.New("its branch no longer has any of its work")

// checkWorkRemains returns errWorkDropped if the task has had work, and its branch now changes nothing.
func (a *attempt) checkWorkRemains(ctx context.Context, own taskBranch) error {
	hadRefusedWork := slices.ContainsFunc(a.Rounds, func(round task.Round) bool { return round.Feedback == feedback.CommitHook })
	if own.tip == a.LastWork || a.LastWork == "" && !hadRefusedWork {
		return nil
	}
	if hasChanges, err := a.branchHasChanges(ctx, own); hasChanges || err != nil {
		return err
	}
	if a.LastWork == "" {
		return errWorkDropped
	}
	if onTrunk, err := hasLanded(ctx, a.w, a.LastWork); onTrunk || err != nil {
		return err
	}
	return fmt.Errorf("%w, which was last in the commit %s", errWorkDropped, text.ShortID(a.LastWork))
}

// branchHasChanges reports whether the branch's files differ both from where its work starts, and from the
// last commit that it shares with trunk.
func (a *attempt) branchHasChanges(ctx context.Context, own taskBranch) (bool, error) {
	start, err := a.startOfWork(ctx, own)
	if err != nil {
		return false, err
	}
	branches, err := trunk.List(ctx, a.w)
	if err != nil {
		return false, err
	}
	onTrunk, err := branches.Start(ctx)
	if err != nil {
		return false, err
	}
	shared, err := a.w.Repo.CommonAncestor(ctx, []string{onTrunk.Commit, own.tip})
	if err != nil {
		return false, err
	}
	for _, base := range []string{start, shared} {
		if base == "" {
			continue
		}
		if changes, err := a.w.Repo.Changes(ctx, base, own.tip); len(changes) == 0 || err != nil {
			return false, err
		}
	}
	return true, nil
}
