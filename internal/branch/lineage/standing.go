package lineage

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// Standing compares a local branch with its remote branch: what each has done since the last push or sync.
type Standing struct {
	Branch string
	Remote trunk.RemoteBranch
	// Seen is up to date with what plain git has pushed and pulled.
	Seen state.Seen
	// HasMoved is set if the remote branch is not as it was seen. Otherwise Theirs is empty.
	HasMoved bool
	Comparison

	now state.Position
}

// Standing compares a branch with its remote branch, as that was last fetched.
func (f *Family) Standing(ctx context.Context, branch string) (Standing, error) {
	return f.StandingWith(ctx, branch, f.RemoteBranchOf(branch))
}

// StandingWith compares a branch with a remote branch. It notes any commits that someone has dropped from there.
func (f *Family) StandingWith(ctx context.Context, branch string, remote trunk.RemoteBranch) (Standing, error) {
	key := fmt.Sprint(branch, " ", f.Tip(branch), " ", remote.Ref(), " ", remote.Tip)
	standing, err := f.standings.get(key, func() (Standing, error) { return f.findStanding(ctx, branch, remote) })
	if err != nil {
		return Standing{}, fmt.Errorf("compare %s with %s: %w", branch, remote, err)
	}
	return standing, nil
}

func (f *Family) findStanding(ctx context.Context, branch string, remote trunk.RemoteBranch) (s Standing, err error) {
	s = Standing{Branch: branch, Remote: remote, Seen: f.Record(branch).Seen, Comparison: Comparison{Finding: NothingNew}}
	if remote.Tip == "" { // A deleted branch drops nothing.
		return s, nil
	}
	if s.Seen, s.now, err = f.refreshSeen(ctx, branch, remote); err != nil {
		return s, err
	}
	s.HasMoved = remote.Tip != s.Seen.Tip || s.Seen.Partial
	if !s.HasMoved {
		return s, nil
	}
	ours, err := f.ownPrints(ctx, branch, f.Tip(branch), s.Seen)
	if err != nil {
		return s, err
	}
	theirs, err := f.ownPrints(ctx, branch, remote.Tip, s.Seen)
	if err != nil {
		return s, err
	}
	s.Comparison = compare(s.Seen, ours, theirs)
	if len(s.Theirs.Changed)+len(s.Theirs.Added) > 0 && f.ReadOnlyJudge().VerdictOnCommit(ctx, remote.Tip).State == landed.Landed {
		s.HasMoved, s.Comparison = false, Comparison{Finding: NothingNew} // Trunk has all of it, so nothing there can be lost.
		return s, nil
	}
	f.noteDropped(remote.Ref(), s.Theirs)

	if s.Finding == MustChoose && s.Reason == OurWorkIsMissing {
		isSquash, err := f.hasSquashOf(ctx, remote.Tip, s.Seen.Tip)
		if isSquash {
			s.Finding = TheyRewrote
		}
		return s, err
	}
	return s, nil
}

// HasIncoming reports whether a remote branch has changed in a way that a sync must deal with.
func (f *Family) HasIncoming(ctx context.Context, branch string) (bool, error) {
	remote, seen := f.RemoteBranchOf(branch), f.Record(branch).Seen
	switch {
	case remote.Tip == "" || remote.Tip == f.Tip(branch):
		return false, nil
	case f.Protected(branch):
		hasAll, err := f.Contains(ctx, f.Tip(branch), remote.Tip)
		return !hasAll, err
	case remote.Tip == seen.Tip && !seen.Partial:
		return false, nil
	}
	standing, err := f.Standing(ctx, branch)
	return standing.Finding != NothingNew, err
}

// SeenAfterTakingIn returns what the branch has seen once it has taken in the remote branch as it is now.
func (s Standing) SeenAfterTakingIn() state.Seen { return afterTakingIn(s.Seen, s.now, s.Theirs.All) }

// SeenAfterPush returns what a branch has seen once it has been pushed. The remote-tracking branch must be up to date.
func (f *Family) SeenAfterPush(ctx context.Context, s Standing, tip string) (state.Seen, error) {
	if s.Seen.Ref != s.Remote.Ref() {
		s.Seen = state.Seen{Ref: s.Remote.Ref()}
	}
	commits, err := f.ownPrints(ctx, s.Branch, tip, s.Seen)
	if err != nil {
		return state.Seen{}, err
	}
	log, err := f.repo.TrackingLog(ctx, s.Remote.Ref())
	if err != nil {
		return state.Seen{}, err
	}
	f.dropped.clear(s.Remote.Ref(), commits)
	seen := afterPush(s.Seen, state.Position{Tip: tip, Moves: len(log)}, commits)
	seen.LocalTip = tip
	return seen, nil
}

// OthersCommitsLost lists the remote's commits that came from another clone, and of which the branch has no version any more.
func (f *Family) OthersCommitsLost(ctx context.Context, s Standing) ([]git.Commit, error) {
	if s.Remote.Tip == "" {
		return nil, nil
	}
	ours, err := f.ownPrints(ctx, s.Branch, f.Tip(s.Branch), s.Seen)
	lost := slices.DeleteFunc(sideOf(ours, s.Seen.Commits, isOurCopy).Lost, func(commit state.SeenCommit) bool { return commit.MadeHere })
	return f.Commits(PrintsOf(lost)), err
}

// RefuseToPush returns the refusal for a remote branch with changes that the local branch has not taken in, or nil.
func (f *Family) RefuseToPush(ctx context.Context, s Standing) error {
	sync := func(label string) problem.Hint { return problem.RunOn(label, "sync", f.view.NameOfBranch(s.Branch)) }
	switch s.Finding {
	case NothingNew:
		return nil
	case TheyAdded:
		added := f.Commits(s.Theirs.Added)
		return problem.New(problem.Refused, problem.Behind, "%s has %s that %s has not taken in: %s", s.Remote, text.Count(len(added), "commit"), s.Branch, Describe(added)).
			Hint(sync("take them in"))
	case TheyRewrote:
		return problem.New(problem.Refused, problem.Behind, "Not pushed: %s", f.describeGone(s)).Hint(sync("take their version"))
	}
	refusal := f.RefuseToChoose(ctx, s)
	refusal.Code = problem.Behind
	return refusal
}

func (f *Family) describeGone(s Standing) string {
	gone := f.Commits(PrintsOf(s.Theirs.Gone))
	return fmt.Sprintf("someone has taken %s off %s that %s still has: %s", text.Count(len(gone), "commit"), s.Remote, s.Branch, Describe(gone))
}

// RefuseToChoose is the refusal that shows both sides, and gives the command to keep each.
func (f *Family) RefuseToChoose(ctx context.Context, s Standing) *problem.Error {
	why := map[Reason]string{
		BothRewrote:      fmt.Sprintf("%s and %s have both been rewritten", s.Branch, s.Remote),
		OldWorkIsBack:    fmt.Sprintf("someone has pushed work to %s again that you had amended or dropped", s.Remote),
		OurWorkIsMissing: f.describeGone(s),
		MergeCannotMove:  fmt.Sprintf("%s and %s cannot be joined without losing what was edited in a merge commit", s.Branch, s.Remote),
	}
	refusal := problem.New(problem.Refused, problem.Diverged, "%s", why[s.Reason])
	label := "ours, theirs"
	for _, line := range f.rangeDiff(ctx, s) {
		refusal.Detail(label, line)
		label = ""
	}
	name := f.view.NameOfBranch(s.Branch)
	return refusal.Hint(
		problem.RunOn("keep the version of "+s.Branch, "sync", name, "--keep=ours"),
		problem.RunOn("or that of "+s.Remote.String(), "sync", name, "--keep=theirs"))
}

// rangeDiff pairs the two sides' commits. It is only advice, so after an error it is empty.
func (f *Family) rangeDiff(ctx context.Context, s Standing) []string {
	spanOf := func(tip string) git.Span {
		work, _ := f.WorkOf(ctx, s.Branch, tip)
		if len(work.Commits) == 0 || len(work.Commits[0].Parents) == 0 {
			return git.Span{From: tip, To: tip}
		}
		forks, _ := f.Graph.ForksFromTrunk(ctx, tip)
		from := work.Fork
		if from == "" && len(forks) > 0 {
			from = forks[len(forks)-1]
		}
		return git.Span{From: cmp.Or(from, tip), To: tip}
	}
	lines, _ := f.repo.RangeDiff(ctx, spanOf(f.Tip(s.Branch)), spanOf(s.Remote.Tip))
	return lines
}
