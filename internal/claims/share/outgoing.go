package share

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
)

// errOthersCommits means that a push would overwrite what someone else has put on a task's branch.
var errOthersCommits = errors.New("the remote has other commits under that name: take them in with sync and push with pr, or delete that branch there")

// checkOutgoing refuses to push a branch that has commits which are not the task's, or that would overwrite someone
// else's. If the remote's tip has been looked up, the result expects that tip.
func (x *exchange) checkOutgoing(ctx context.Context, branches *trunk.Branches, planned plannedBranch) (plannedBranch, error) {
	v, err := view.Load(ctx, x.w)
	if err != nil {
		return planned, err
	}
	family := lineage.New(v, branches)
	remote := trunk.RemoteBranch{Remote: x.w.Config.ClaimsRemote, Branch: planned.Branch, Tip: planned.replaces}
	if theirs, isLookedUp := x.branches.remoteTips[planned.Branch]; isLookedUp {
		planned.replaces, remote.Tip = theirs, theirs
		if err := checkRemoteTip(ctx, family, planned, remote); err != nil {
			return planned, err
		}
	}
	err = family.CheckOutgoing(ctx, lineage.Outgoing{Branch: planned.Branch, Tip: planned.Tip, Remote: remote})
	return planned, cmp.Or(err, family.SaveDropped(ctx))
}

// checkRemoteTip refuses a remote branch that has commits of someone else's. It notes any that were dropped from there.
func checkRemoteTip(ctx context.Context, family *lineage.Family, planned plannedBranch, remote trunk.RemoteBranch) error {
	if remote.Tip == "" {
		return nil
	}
	isOurs, err := family.Contains(ctx, planned.Tip, remote.Tip)
	if err != nil {
		return err
	}
	if !isOurs && family.ReadOnlyJudge().VerdictOnCommit(ctx, remote.Tip).State != landed.Landed {
		return errOthersCommits
	}
	_, err = family.StandingWith(ctx, planned.Branch, remote)
	return err
}

// recordPushed records what the branches have seen, now that they are pushed. A failure is only a warning, since the push is done.
func (x *exchange) recordPushed(ctx context.Context, pushed []plannedBranch) {
	ctx = context.WithoutCancel(ctx)
	for _, planned := range pushed {
		if err := x.recordPushOf(ctx, planned); err != nil {
			x.w.Log.Warn(fmt.Sprintf("%s was pushed, but that could not be recorded: %v", planned.Branch, err))
		}
	}
}

func (x *exchange) recordPushOf(ctx context.Context, planned plannedBranch) error {
	remote := trunk.RemoteBranch{Remote: x.w.Config.ClaimsRemote, Branch: planned.Branch}
	if err := x.w.Repo.SetTrackingBranch(ctx, remote.Remote, remote.Branch, planned.Tip); err != nil {
		return err
	}
	v, err := view.Load(ctx, x.w)
	if err != nil {
		return err
	}
	branches, err := trunk.List(ctx, x.w)
	if err != nil || branches.Tip(planned.Branch) == "" {
		return err
	}
	record := branches.Record(planned.Branch)
	before := lineage.Standing{Branch: planned.Branch, Remote: remote, Seen: record.Seen}
	if record.Seen, err = lineage.New(v, branches).SeenAfterPush(ctx, before, planned.Tip); err != nil {
		return err
	}
	return txn.SaveBranch(ctx, x.w, planned.Branch, record)
}
