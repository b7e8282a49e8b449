package publish

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// checkAll finds each proposal's base, and refuses if any branch must not be pushed.
func checkAll(ctx context.Context, proposals []*proposal, checkTask TaskCheck) error {
	for i, p := range proposals {
		if err := checkTask(ctx, p.view, p.name); err != nil {
			return err
		}
		if err := p.findBase(ctx, proposals[:i]); err != nil {
			return err
		}
		if err := p.checkPushable(ctx); err != nil {
			return err
		}
	}
	for _, p := range proposals {
		if err := p.warnOfWhatIsLeftOut(ctx); err != nil {
			return err
		}
	}
	return nil
}

// findBase sets base and below. Earlier lists the proposals that will have been pushed by then.
func (p *proposal) findBase(ctx context.Context, earlier []*proposal) error {
	family := p.family
	base, err := family.BaseOf(ctx, p.name)
	if err != nil {
		return err
	}
	p.below = base.Commit
	p.base = trunk.RemoteBranch{Remote: p.hub.Remote, Branch: family.RemoteTrunk()}
	switch {
	case base.Branch != "":
		p.base.Branch = family.RemoteBranchOf(base.Branch).Branch
	case base.Parent.Pin.Commit != "" && p.existing.Number != 0 && p.existing.IsOpen(): // A tag can be no base.
		p.base.Branch = p.existing.Base
	}
	p.base.Tip = family.Refs[p.base.Ref()].OID
	if at := slices.IndexFunc(earlier, func(other *proposal) bool { return other.name == base.Branch }); at >= 0 && earlier[at].pushed.Remote == p.hub.Remote {
		p.base.Tip = earlier[at].tip
	}
	if p.base.Tip != "" {
		return nil
	}

	if err := p.refuseUnread(ctx); err != nil { // The parent would be refused for the same reason.
		return err
	}
	if base.Branch == "" {
		return problem.New(problem.Refused, problem.NotOurs, "Not pushed: %s has no branch %s for the work to go into", p.hub.Remote, p.base.Branch).
			Hint(problem.Shell("push that first", "git", "push", p.hub.Remote, family.TrunkRefspec()))
	}
	refusal := problem.New(problem.Refused, problem.Unlanded, "%s is stacked on %s, which %s does not have", p.name, base.Branch, p.hub.Remote).
		Hint(problem.RunOn("open that first", "pr", p.view.NameOfBranch(base.Branch)))
	if family.IsPartOfStack(base.Branch) && !p.req.Stack {
		refusal.Hint(problem.Again("or the whole stack", "pr", p.target.Name, "--stack"))
	}
	return refusal
}

// checkPushable refuses a push that has nothing to propose, would overwrite someone's commits, or would publish
// commits that are not the branch's own.
func (p *proposal) checkPushable(ctx context.Context) error {
	family := p.family
	if number := family.Record(p.name).Review.Number; number != 0 {
		return problem.New(problem.Refused, problem.Exists, "%s is a checkout of the pull request %d: push to that one's own branch with git", p.name, number)
	}
	if family.HasLanded(ctx, p.name) {
		return problem.New(problem.Refused, problem.Exists, "%s has landed already", p.name).Hint(problem.RunOn("clean up", "finish", p.target.Name))
	}
	own, err := family.Graph.Beyond(ctx, p.tip, p.below)
	if err != nil {
		return err
	}
	if len(own) == 0 {
		return problem.New(problem.Failed, problem.NoCommits, "%s has no commits of its own: commit the work first", p.name)
	}
	if err := cmp.Or(p.checkDestination(), p.refuseUnread(ctx), p.checkSyncedSinceMerge(ctx)); err != nil {
		return err
	}
	if p.standing, err = family.StandingWith(ctx, p.name, p.pushed); err != nil {
		return err
	}
	if err := family.RefuseToPush(ctx, p.standing); err != nil {
		return err
	}
	allowed, err := lineage.ResolveAllowed(ctx, p.w, p.req.Allow)
	if err != nil {
		return err
	}
	return family.CheckOutgoing(ctx, lineage.Outgoing{Branch: p.name, Tip: p.tip, Remote: p.pushed, Base: p.base, Allowed: allowed})
}

// checkSyncedSinceMerge refuses a second pull request that would repeat the commits of the first.
func (p *proposal) checkSyncedSinceMerge(ctx context.Context) error {
	if p.existing.State != forge.Merged {
		return nil
	}
	merged, err := p.family.Graph.Beyond(ctx, p.existing.Head, p.base.Tip)
	if err != nil || len(merged) == 0 { // A merge commit has brought in the commits themselves.
		return err
	}
	if isCurrent, err := p.family.Contains(ctx, p.tip, p.base.Tip); isCurrent || err != nil {
		return err
	}
	return problem.New(problem.Refused, problem.Behind, "Not pushed: the pull request %d has been merged, and %s has not been synced since", p.existing.Number, p.name).
		Hint(problem.RunOn("keep only what is new", "sync", p.target.Name))
}

// checkDestination refuses a branch whose upstream has another name, if nothing says whether the branch is meant to
// become that upstream or to be merged into it. Git push refuses such a branch too.
func (p *proposal) checkDestination() error {
	family := p.family
	upstream := family.UpstreamBelow(p.name)
	isSettled := !family.Footing(p.name).Parent.IsZero() || family.Protected(upstream.Branch) || p.pushed.Tip != ""
	if isSettled || !family.GitRefusesToPush(p.name) {
		return nil
	}
	return problem.New(problem.Refused, problem.Ambiguous, "Not pushed: %s follows %s, which has another name, so git would not know where to push it", p.name, upstream).
		Hint(problem.Shell("to push to that branch", "git", "config", "push.default", "upstream"),
			problem.RunOn("or to propose it for that branch", "sync", p.target.Name, "--onto="+upstream.String()))
}

// warnOfWhatIsLeftOut names the work that the push leaves behind here, and the others' commits that it takes off the remote.
func (p *proposal) warnOfWhatIsLeftOut(ctx context.Context) error {
	if tree := p.target.Tree; tree != nil {
		if paused, _ := p.w.Repo.PausedOperation(ctx, tree.Admin); paused != "" { // The next check meets any error.
			p.w.Log.Warn("a " + paused + " is paused, so " + p.name + " is pushed as it was before that")
		}
	}
	replaced, err := p.family.OthersCommitsLost(ctx, p.standing)
	if err != nil {
		return err
	}
	if len(replaced) > 0 {
		p.w.Log.Warn(fmt.Sprintf("this takes %s from another clone off %s, which %s has squashed or dropped: %s", text.Count(len(replaced), "commit"), p.pushed, p.name, lineage.Describe(replaced)))
	}
	changed, err := p.uncommitted(ctx)
	if len(changed) > 0 {
		p.w.Log.Warn("what is uncommitted is not pushed: " + text.FirstFew(changed))
	}
	return err
}
