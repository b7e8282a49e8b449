package syncing

import (
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// takeIn deals with what others have done to the remote branch. The rule is lineage's, and this carries it out.
func (j *job) takeIn(ctx context.Context) error {
	family := j.r.family
	s, err := family.Standing(ctx, j.Branch)
	j.record.Seen = s.Seen
	if err != nil || !s.HasMoved {
		return err
	}
	j.Onto = s.Remote.String()
	switch {
	case s.Finding == lineage.MustChoose && j.keep() == "":
		return family.RefuseToChoose(ctx, s)
	case s.Finding != lineage.TheyAdded && s.Finding != lineage.NothingNew && j.keep() == Ours:
		return j.keepOurs(ctx, s)
	case s.Finding == lineage.MustChoose:
		return j.keepTheirs(ctx, s)
	case s.Finding == lineage.TheyRewrote:
		return j.buildOnTheirs(ctx, s, s.Ours.Added)
	}
	return j.addTheirNewCommits(ctx, s)
}

// addTheirNewCommits is for a remote branch that others have added to, or have only rebased.
func (j *job) addTheirNewCommits(ctx context.Context, s lineage.Standing) error {
	family := j.r.family
	isAsSeen, err := j.standsOnWhatWasSeen(ctx, s)
	if err != nil {
		return err
	}
	onlyOurs, err := family.Graph.Beyond(ctx, j.tip, s.Remote.Tip)
	if err != nil {
		return err
	}
	canMerge := isAsSeen && s.Seen.Tip == ""
	if isAsSeen && !canMerge {
		if canMerge, err = family.Contains(ctx, s.Remote.Tip, s.Seen.Tip); err != nil {
			return err
		}
	}

	weHaveMerges := slices.ContainsFunc(onlyOurs, git.Commit.IsMerge)
	isMerge := func(commit state.Print) bool { return commit.Merge }
	switch {
	case len(s.Theirs.All) == 0: // The remote branch has nothing that trunk or the parent lacks.
		j.record.Seen = s.SeenAfterTakingIn()
		return nil
	case canMerge && len(onlyOurs) > 0 && (j.r.Merge || weHaveMerges):
		if err := j.merge(ctx, s.Remote.Tip, lineage.LeftOut{}); err != nil {
			return err
		}
		j.tookIn(s)
		return nil
	case isAsSeen && !weHaveMerges: // Their commits stay as they are, so the next push need not replace them.
		return j.buildOnTheirs(ctx, s, s.Ours.Added)
	case !slices.ContainsFunc(s.Theirs.Added, isMerge):
		return j.buildOnOurs(ctx, s, s.Theirs.Added)
	case !slices.ContainsFunc(s.Ours.Added, isMerge):
		return j.buildOnTheirs(ctx, s, s.Ours.Added)
	case j.keep() == Ours:
		return j.keepOurs(ctx, s)
	case j.keep() == Theirs:
		return j.keepTheirs(ctx, s)
	}
	s.Reason = lineage.MergeCannotMove
	return family.RefuseToChoose(ctx, s)
}

// standsOnWhatWasSeen reports whether the branch has only added commits to the remote branch that it has seen, and
// has not been rebased since. If it has seen none, both must have left trunk at the same commit.
func (j *job) standsOnWhatWasSeen(ctx context.Context, s lineage.Standing) (bool, error) {
	family := j.r.family
	if s.Seen.Tip != "" {
		contains, err := family.Contains(ctx, j.tip, s.Seen.Tip)
		return contains && !s.Ours.Rewrote(), err
	}
	lacking, err := family.TrunkCommitsBeyond(ctx, j.tip, s.Remote.Tip)
	return len(lacking) == 0, err
}

// buildOnTheirs takes the remote branch as it is, and replays some of our commits on it.
func (j *job) buildOnTheirs(ctx context.Context, s lineage.Standing, ours []state.Print) error {
	family := j.r.family
	if err := j.replay(ctx, s.Remote.Tip, family.Commits(ours), s.Remote.Tip); err != nil {
		return err
	}
	j.tookIn(s)
	for i := range j.record.Seen.Commits { // The branch has the commits themselves now.
		j.record.Seen.Commits[i].Copy, j.record.Seen.Commits[i].Emptied = "", false
	}
	if len(s.Theirs.Changed) > 0 {
		j.report("took the version of %s on %s (%s)", text.Count(len(s.Theirs.Changed), "commit"), s.Remote, lineage.Describe(family.Commits(s.Theirs.Changed)))
	}
	j.reportLeftOut(fmt.Sprintf("that someone took off %s", s.Remote), family.Commits(lineage.PrintsOf(s.Theirs.Lost)))
	return nil
}

// buildOnOurs leaves the branch as it is, and replays some of their commits on it.
func (j *job) buildOnOurs(ctx context.Context, s lineage.Standing, theirs []state.Print) error {
	j.record.Seen.Resolving = s.Remote.Tip // That is saved only if a person is left with a conflict.
	if err := j.replay(ctx, j.tip, j.r.family.Commits(theirs), s.Remote.Tip); err != nil {
		return err
	}
	s.Theirs.Added = theirs
	j.tookIn(s)
	j.record.Seen = lineage.AfterReplay(j.record.Seen, j.replays[len(j.replays)-1].Copies)
	return nil
}

func (j *job) tookIn(s lineage.Standing) {
	j.record.Seen = s.SeenAfterTakingIn()
	if len(s.Theirs.Added) > 0 {
		j.report("took in %s from %s", text.Count(len(s.Theirs.Added), "commit"), s.Remote)
	} else if j.tip != j.old && !s.Theirs.Rewrote() {
		j.report("followed the rebase of %s", s.Remote)
	}
}

// keepOurs obeys --keep=ours. The next push replaces the remote's version.
func (j *job) keepOurs(ctx context.Context, s lineage.Standing) error {
	family := j.r.family
	theirs := s.Theirs.CommitsToCarry(s.Ours, s.Seen.Replaced)
	if err := j.buildOnOurs(ctx, s, theirs); err != nil {
		return err
	}
	family.KeepOurs(s)
	j.report("kept its own version")
	j.reportLeftOut("of "+s.Remote.String(), family.Commits(without(slices.Concat(s.Theirs.Changed, s.Theirs.Added), theirs)))
	return nil
}

// keepTheirs obeys --keep=theirs.
func (j *job) keepTheirs(ctx context.Context, s lineage.Standing) error {
	ours := s.Ours.CommitsToCarry(s.Theirs, nil)
	if err := j.buildOnTheirs(ctx, s, ours); err != nil {
		return err
	}
	j.reportLeftOut("of its own", j.r.family.Commits(without(slices.Concat(s.Ours.Changed, s.Ours.Added), ours)))
	return nil
}

func without(commits, others []state.Print) []state.Print {
	return slices.DeleteFunc(commits, func(commit state.Print) bool { return slices.Contains(others, commit) })
}

// followRemote is for a branch that must not be rebased. It fast-forwards the branch, or under --merge joins a
// protected branch with its remote.
func (j *job) followRemote(ctx context.Context) error {
	family := j.r.family
	remote := family.RemoteBranchOf(j.Branch)
	j.Onto = remote.String()
	if incoming, err := family.HasIncoming(ctx, j.Branch); !incoming || err != nil {
		return err
	}
	newest, err := family.NewestTip(ctx, j.Branch)
	if err != nil {
		return err
	}
	theirs, err := j.r.repo.Picks(ctx, remote.Tip, j.tip)
	if err != nil {
		return err
	}
	switch {
	case newest == remote.Tip:
		j.tip = remote.Tip
	case family.Protected(j.Branch) && j.r.Merge:
		if err := j.merge(ctx, remote.Tip, lineage.LeftOut{}); err != nil {
			return err
		}
	default:
		j.heldBackBy = fmt.Sprintf("%s and %s have gone separate ways", j.Branch, remote)
		j.r.w.Log.Warn(j.heldBackBy, j.hintToJoin())
		return nil
	}
	j.report("took in %s from %s", text.Count(len(theirs), "commit"), remote)
	if family.Protected(j.Branch) {
		return nil
	}
	s, err := family.Standing(ctx, j.Branch)
	j.record.Seen = s.SeenAfterTakingIn()
	return err
}

func (j *job) hintToJoin() problem.Hint {
	if j.r.family.Protected(j.Branch) {
		return problem.RunOn("join them", "sync", j.Name, "--merge")
	}
	return problem.RunOn("join them", "sync", j.Name)
}
