package share

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/landed"
	"github.com/activework/activework/internal/lineage"
	"github.com/activework/activework/internal/trunk"
	"github.com/activework/activework/internal/workspace"
)

// approve asks the user's pre-push hook about each branch, and reports whether all may go.
// It asks once and ahead of the push, since a slow hook would lose every race for the ref.
func (x *exchange) approve(ctx context.Context, p *plan) bool {
	for _, delivery := range p.branches {
		if slices.Contains(x.approved, delivery.Tip) {
			continue
		}
		err := x.w.OnNetwork(ctx, workspace.NetworkLimit, func(ctx context.Context, g git.Git) error {
			return g.AskPrePush(ctx, x.w.Config.ClaimsRemote, delivery.Tip, git.Heads+delivery.Branch)
		})
		if err != nil {
			x.holdBack(delivery, err)
			return false
		}
		x.approved = append(x.approved, delivery.Tip)
	}
	return true
}

// HeldBack says, by the id of each task, why its branch has stayed behind.
type HeldBack map[string]error

func (h HeldBack) Error() string {
	var reasons []error
	for _, id := range slices.Sorted(maps.Keys(h)) {
		reasons = append(reasons, h[id])
	}
	return errors.Join(reasons...).Error()
}

// holdBack leaves a branch out of the next push, so that one which is refused stops nothing else.
func (x *exchange) holdBack(refused delivery, failure error) {
	x.held[refused.ID] = fmt.Errorf("the branch %s was not pushed: %w", refused.Branch, failure)
}

// culprit returns the branch for whose sake a push has failed, or the last if the remote does not say.
func (p *plan) culprit(failure error) delivery {
	rejection, rejected := errors.AsType[*git.Rejection](failure)
	for _, delivery := range p.branches {
		if rejected && slices.Contains(rejection.Causes, git.Heads+delivery.Branch) {
			return delivery
		}
	}
	return p.branches[len(p.branches)-1]
}

// reconsider looks up a branch whose push has failed, since people may have deleted or changed it. If that has been done, it holds it back.
func (x *exchange) reconsider(ctx context.Context, refused delivery, failure error) {
	if _, known := x.found[refused.Branch]; known {
		x.holdBack(refused, failure)
		return
	}
	head, err := lineage.FetchHead(ctx, x.w, x.w.Config.ClaimsRemote, git.Heads+refused.Branch)
	if err != nil || head.Commit == refused.replaces {
		x.holdBack(refused, failure)
		return
	}
	x.found[refused.Branch] = head.Commit
}

// errOthersCommits means that a push would overwrite what someone else has put on a task's branch.
var errOthersCommits = errors.New("the remote has other commits under that name: take them in with sync and push with pr, or delete that branch there")

// adjust fits a delivery to the remote's branch, if that was looked up.
func (x *exchange) adjust(ctx context.Context, planned delivery) (delivery, error) {
	theirs, known := x.found[planned.Branch]
	if !known {
		return planned, nil
	}
	planned.replaces = theirs
	if theirs == "" {
		return planned, nil
	}
	branches, err := trunk.List(ctx, x.w)
	if err != nil {
		return planned, err
	}
	isOurs, err := x.w.Repo.IsAncestor(ctx, theirs, planned.Tip)
	if isOurs || err != nil || branches.JudgeCommit(ctx, theirs, true).State == landed.Landed {
		return planned, err
	}
	return planned, errOthersCommits
}
