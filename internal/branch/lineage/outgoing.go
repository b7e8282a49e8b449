package lineage

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// Outgoing is a push of a branch.
type Outgoing struct {
	Branch, Tip string
	// Remote is the remote branch, as it is before the push.
	Remote trunk.RemoteBranch
	// Base is the remote's branch that the work is to be merged into. It is zero if there will be no pull request.
	Base trunk.RemoteBranch
	// Allowed is a commit whose history the user has accepted, or "".
	Allowed string
}

// CheckOutgoing guards every way by which a branch is published. It refuses a push that would carry a dropped commit,
// an unpushed commit of trunk, or any other commit that is not the branch's own.
func (f *Family) CheckOutgoing(ctx context.Context, out Outgoing) error {
	if err := f.NoticeDropped(ctx, out.Branch); err != nil {
		return err
	}
	carried, err := f.carriedBy(ctx, out)
	if err != nil || len(carried) == 0 {
		return err
	}
	if err := f.checkNoneDropped(ctx, out, carried); err != nil {
		return err
	}
	foreign, err := f.foreignAmong(ctx, out.Branch, out.Tip, carried)
	if err != nil || len(foreign) == 0 {
		return err
	}
	return f.refuseForeign(ctx, out, foreign)
}

// carriedBy lists the commits that neither the remote branch nor the base has, and that the user has not accepted.
func (f *Family) carriedBy(ctx context.Context, out Outgoing) ([]git.Commit, error) {
	there := []string{out.Remote.Tip, out.Base.Tip, out.Allowed}
	parent := f.Parent(ctx, out.Branch)
	if out.Base.Tip == "" {
		there = append(there, f.remoteTipOf(parent), f.Footing(out.Branch).Parent.Pin.Commit)
	}
	if out.Base.Tip == "" || f.leadsToTrunk(ctx, out.Branch) {
		there = append(there, cmp.Or(f.PushedTrunk(), f.Tip(f.Trunk)))
	}
	there, err := f.repo.ExistingCommits(ctx, there)
	if err != nil {
		return nil, err
	}
	return f.repo.Picks(ctx, out.Tip, there...)
}

// leadsToTrunk reports whether a branch and all its parents are meant for trunk. Trunk's commits do no harm in such a branch.
func (f *Family) leadsToTrunk(ctx context.Context, branch string) bool {
	parents := f.Parents(ctx, branch)
	if len(parents) == 0 {
		return false // Its base is trunk itself, or it stays on a tag.
	}
	isOutside := func(parent string) bool { return !f.IsPartOfStack(parent) || f.Footing(parent).Parent.Pin.Commit != "" }
	return !slices.ContainsFunc(parents, isOutside)
}

func (f *Family) checkNoneDropped(ctx context.Context, out Outgoing, carried []git.Commit) error {
	dropped, err := f.DroppedAmong(ctx, carried)
	if err != nil || len(dropped) == 0 {
		return err
	}
	// A commit that the remote branch has already is not published again by a rebase.
	onRemote, err := f.Graph.Beyond(ctx, out.Remote.Tip)
	if err != nil {
		return err
	}
	published, err := f.DroppedAmong(ctx, onRemote)
	if err != nil {
		return err
	}
	dropped = slices.DeleteFunc(dropped, func(commit Dropped) bool {
		return slices.ContainsFunc(published, func(other Dropped) bool { return other.Mark.IsCopyOf(commit.Mark.Print) })
	})
	if len(dropped) == 0 {
		return nil
	}
	return problem.New(problem.Refused, problem.NotOurs, "Not pushed: %s", DescribeDropped(out.Branch, dropped)).
		Hint(f.HintToLeaveOut(ctx, out.Branch, dropped), f.hintToAllow(out.Branch, CommitsOf(dropped)))
}

// HintToLeaveOut suggests the command that takes dropped commits out of a branch, and out of the parents that have them.
func (f *Family) HintToLeaveOut(ctx context.Context, branch string, dropped []Dropped) problem.Hint {
	var args []string
	for _, parent := range f.Parents(ctx, branch) {
		history, _ := f.Graph.Beyond(ctx, f.Tip(parent)) // After an error, the hint only misses a parent.
		if slices.ContainsFunc(dropped, func(commit Dropped) bool { return slices.Contains(IDs(history), commit.OID) }) {
			args = append(args, f.view.NameOfBranch(parent))
		}
	}
	return problem.RunOn("leave that out", "sync", f.view.NameOfBranch(branch), append(args, "--keep=theirs")...)
}

func (f *Family) hintToAllow(branch string, commits []git.Commit) problem.Hint {
	return problem.Again("or publish it all the same", "pr", f.view.NameOfBranch(branch), AllowFlag(commits))
}

// AllowFlag returns the flag that accepts some commits, which are oldest first.
func AllowFlag(commits []git.Commit) string {
	return "--allow=" + text.ShortID(commits[len(commits)-1].OID)
}

// ResolveAllowed returns the commit that --allow names, or "" if the flag was not given.
func ResolveAllowed(ctx context.Context, w *workspace.Workspace, revision string) (string, error) {
	if revision == "" {
		return "", nil
	}
	commit, err := w.CallersGit().ResolveCommit(ctx, revision)
	if err == nil && commit == "" {
		err = problem.New(problem.Usage, problem.BadUsage, "--allow: %q is no commit here", revision)
	}
	return commit, err
}

// foreignAmong returns the carried commits that belong neither to the branch nor to a task that it depends on.
func (f *Family) foreignAmong(ctx context.Context, branch, tip string, carried []git.Commit) ([]git.Commit, error) {
	work, err := f.WorkOf(ctx, branch, tip)
	if err != nil {
		return nil, err
	}
	belong := work.Commits
	if parent := f.Parent(ctx, branch); f.Record(branch).Task != "" && f.Record(parent).Task != "" {
		ofDependency, err := f.Graph.Beyond(ctx, f.Tip(parent))
		if err != nil {
			return nil, err
		}
		belong = append(belong, ofDependency...)
	}
	belongs := idsOf(belong)
	return slices.DeleteFunc(carried, func(commit git.Commit) bool { return belongs[commit.OID] }), nil
}

// refuseForeign names the commits, and chooses the two commands by where the commits come from.
func (f *Family) refuseForeign(ctx context.Context, out Outgoing, foreign []git.Commit) error {
	name := f.view.NameOfBranch(out.Branch)
	refuse := func(whose string) *problem.Error {
		return problem.New(problem.Refused, problem.NotOurs, "Not pushed: %s has %s %s: %s", out.Branch, text.Count(len(foreign), "commit"), whose, Describe(foreign))
	}
	moveOnto := func(base string) problem.Hint {
		return problem.RunOn("or move "+out.Branch+" off them", "sync", name, "--onto="+base)
	}
	base, err := f.BaseOf(ctx, out.Branch)
	if err != nil {
		return err
	}
	unpushed, err := f.UnpushedTrunk(ctx)
	if err != nil {
		return err
	}
	isUnpushed := idsOf(unpushed)
	newest := foreign[len(foreign)-1].OID
	parentHasThem, err := f.Contains(ctx, base.Commit, newest)
	if err != nil {
		return err
	}

	switch {
	case isUnpushed[newest] && base.Branch == "":
		return refuse(fmt.Sprintf("of %s that %s never pushed", f.Trunk, wasOrWere(foreign))).
			Hint(f.HintToPushTrunk(ctx, "push "+f.Trunk), moveOnto(f.pushedTrunkPoint().Name))
	case parentHasThem && f.IsPartOfStack(base.Branch) && f.remoteTipOf(base.Branch) != "":
		return refuse(fmt.Sprintf("of its parent %s that %s never pushed", base.Branch, wasOrWere(foreign))).
			Hint(problem.RunOn("push the whole stack", "pr", name, "--stack"), moveOnto(f.RemoteBranchOf(base.Branch).String()))
	}
	onto := base.Name
	if parentHasThem && out.Base.Tip != "" {
		onto = out.Base.String()
	} else if parentHasThem {
		onto = cmp.Or(f.pushedTrunkPoint().Name, f.Trunk)
	}
	leaveOut := moveOnto(onto)
	leaveOut.Label = "leave that out"
	return refuse("besides its own that "+onto+" lacks").Hint(leaveOut, f.hintToAllow(out.Branch, foreign))
}

func wasOrWere(commits []git.Commit) string {
	if len(commits) == 1 {
		return "was"
	}
	return "were"
}
