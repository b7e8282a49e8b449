package syncing

import (
	"context"
	"errors"
	"slices"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// restacking is the move of a branch's own commits onto its base.
type restacking struct {
	*job
	base lineage.Base
	work lineage.Work
	// isReparented is set if the branch has another parent than before, or the user has named the parent again.
	isReparented bool

	// leftOut, ofTrunk and unwanted are what the branch gives up: commits of a parent, of trunk, and dropped ones.
	leftOut  lineage.LeftOut
	ofTrunk  []git.Commit
	unwanted []git.Commit
	// mustRebase is set if a merge will not do, because commits must leave the branch's history.
	mustRebase bool
}

// restack puts the branch's own commits on top of its parent, its tag or trunk.
func (j *job) restack(ctx context.Context) (err error) {
	family := j.r.family
	s := &restacking{job: j}
	if s.base, err = family.BaseOf(ctx, j.Branch); err != nil {
		return err
	}
	if s.work, err = family.WorkOf(ctx, j.Branch, j.tip); err != nil {
		return err
	}
	j.Onto = s.base.Name
	if waits, err := s.isAheadOfHeldParent(ctx); waits || err != nil {
		return err
	}
	s.recordFooting()
	for _, step := range []func(context.Context) error{s.findParentsCommits, s.findTrunksCommits, s.findDropped, s.move} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	s.reportLeftOut(s.whoseCommits(), s.leftOut.Lost)
	s.reportLeftOut("of "+family.Trunk, s.ofTrunk)
	s.reportLeftOut("that someone took off the remote", s.unwanted)
	return nil
}

// isAheadOfHeldParent reports whether the branch stands on commits that someone pushed to its parent, which could not
// take them in. A move onto the local parent would lose them.
func (s *restacking) isAheadOfHeldParent(ctx context.Context) (bool, error) {
	if s.parent == nil || s.parent.heldBackBy == "" || s.work.Fork == "" {
		return false, nil
	}
	family := s.r.family
	if incoming, err := family.HasIncoming(ctx, s.base.Branch); !incoming || err != nil {
		return false, err
	}
	stale, err := family.Graph.Beyond(ctx, s.work.Fork, s.base.Commit)
	if err != nil || len(stale) == 0 {
		return false, err
	}
	return family.Contains(ctx, family.RemoteBranchOf(s.base.Branch).Tip, s.work.Fork)
}

func (s *restacking) recordFooting() {
	family := s.r.family
	before := family.Record(s.Branch).Footing.Parent
	footing := family.Footing(s.Branch)
	isDefault := before.IsZero() && footing.Parent.Trunk
	wasNamed := !isDefault && !family.IsSameParent(before, footing.Parent)
	s.isReparented = wasNamed || s.r.Onto != "" && !s.isNeededByChild

	footing.Parent = s.base.Parent
	if !footing.Parent.IsZero() {
		footing.MoveTo(s.work.Fork)
		if footing.Parent.Trunk {
			footing.MoveTo("")
		} else {
			footing.MoveTo(s.base.Commit)
		}
	}
	s.record.Footing = footing
}

// findParentsCommits finds the commits of the parent that the base no longer has, and decides what becomes of them.
func (s *restacking) findParentsCommits(ctx context.Context) (err error) {
	family := s.r.family
	if s.leftOut, err = family.LeftOut(ctx, s.work, s.base.Commit); err != nil || len(s.leftOut.Lost) == 0 {
		return err
	}
	lost := s.leftOut.Lost
	if s.parentCommits() == KeepCommits {
		s.record.Footing.Adopted = lost[0].OID
		s.work.Commits = slices.Concat(lost, s.work.Commits)
		s.leftOut.Stale = withoutCommits(s.leftOut.Stale, lost)
		s.leftOut.Lost = nil
		s.report("kept %s that %s gave up", text.Count(len(lost), "commit"), family.RecordedParent(s.Branch))
		return nil
	}
	dropped, err := family.DroppedAmong(ctx, lost)
	if err != nil {
		return err
	}
	hasSameParent := !s.isReparented && s.base.Branch != "" && s.base.Branch == family.RecordedParent(s.Branch)
	if s.leftOut.MovedBack && hasSameParent && s.parentCommits() == "" && len(dropped) < len(lost) {
		return family.RefuseMovedBack(s.Branch, s.base.Branch, lost)
	}
	return nil
}

// findTrunksCommits finds the commits of trunk that the branch must get off. A branch that has merely merged a newer
// trunk than its parent has may keep those.
func (s *restacking) findTrunksCommits(ctx context.Context) (err error) {
	if s.isReparented || s.base.LacksLocalTrunk {
		s.ofTrunk, err = s.r.family.TrunkCommitsBeyond(ctx, s.tip, s.base.Commit)
	}
	return err
}

// findDropped finds the branch's commits that someone has taken off the remote. Under --keep=theirs they are left out.
// Otherwise that happens only to a commit of which the base has a newer version.
func (s *restacking) findDropped(ctx context.Context) error {
	family := s.r.family
	dropped, err := family.DroppedAmong(ctx, slices.Concat(s.work.Commits, s.leftOut.Stale))
	if err != nil {
		return err
	}
	var staying []lineage.Dropped
	for _, commit := range dropped {
		isAmendedOnTrunk := commit.Mark.Amended && commit.Mark.From == family.PushedTrunkRef()
		switch isOwn := slices.Contains(lineage.IDs(s.work.Commits), commit.OID); {
		case !isOwn:
			s.mustRebase = true // A merge would keep it in the history.
		case s.keep() == Theirs || isAmendedOnTrunk:
			s.unwanted = append(s.unwanted, commit.Commit)
		default:
			staying = append(staying, commit)
		}
	}
	if len(staying) > 0 {
		s.r.w.Log.Warn(lineage.DescribeDropped(s.Branch, staying), family.HintToLeaveOut(ctx, s.Branch, staying))
	}
	return nil
}

// move builds the branch on its base, by a rebase or a merge.
func (s *restacking) move(ctx context.Context) error {
	family := s.r.family
	onto := s.base.Commit
	mustRebase := s.mustRebase || len(s.ofTrunk) > 0 || len(s.unwanted) > 0
	wantsMerge := (s.r.Merge || s.work.HasMerges()) && !mustRebase // A rebase would drop what was edited in a merge commit.
	containsBase, err := family.Contains(ctx, s.tip, onto)
	if err != nil {
		return err
	}
	own := withoutCommits(s.work.Commits, s.unwanted)

	switch {
	case containsBase && !mustRebase && (len(s.leftOut.Stale) == 0 || wantsMerge && len(own) > 0 && len(s.leftOut.Lost) == 0):
		return nil
	case len(own) == 0 && len(s.leftOut.Stale) == 0 && !mustRebase:
		s.tip = onto
		s.report("fast-forwarded to %s", s.Onto)
		return nil
	case len(own) == 0:
		s.tip = onto
		s.report("moved to %s", s.Onto)
		return nil
	case len(own[0].Parents) == 0:
		return trunk.NoSharedHistory(s.Name, s.Onto)
	case wantsMerge:
		s.report("merged %s", s.Onto)
		return s.merge(ctx, onto, s.leftOut)
	}
	return s.rebase(ctx, own)
}

func (s *restacking) rebase(ctx context.Context, own []git.Commit) error {
	edited, err := s.r.family.MergesWithEdits(ctx, own)
	if err != nil {
		return err
	}
	if len(edited) > 0 {
		return problem.New(problem.Refused, problem.Diverged, "%s must be rebased onto %s, but that would lose what was edited in %s", s.Name, s.Onto, lineage.Describe(edited)).
			Detail(problem.FixLabel, "rebase it with git, which can keep merge commits: git rebase --interactive --rebase-merges")
	}
	picks := lineage.WithoutMerges(own)
	err = s.replay(ctx, s.base.Commit, picks, s.base.Commit)
	if _, conflicts := errors.AsType[*git.Conflict](err); conflicts {
		if landed := s.landedCommits(ctx, picks); len(landed) > 0 {
			picks = picks[len(landed):]
			err = s.replay(ctx, s.base.Commit, picks, s.base.Commit)
			s.record.Seen = lineage.AfterReplay(s.record.Seen, emptied(landed))
		}
	}
	if err != nil {
		return err
	}
	s.record.Seen = lineage.AfterReplay(s.record.Seen, s.replays[len(s.replays)-1].Copies)
	s.report("rebased %s onto %s", text.Count(len(picks), "commit"), s.Onto)
	return nil
}

// landedCommits returns the branch's first commits if trunk has their work in another form, such as a squash.
func (s *restacking) landedCommits(ctx context.Context, own []git.Commit) []git.Commit {
	const mostTried = 100
	if !s.base.Parent.Trunk {
		return nil
	}
	var prefixes []landed.Branch
	for _, commit := range own[:min(len(own), mostTried)] {
		prefixes = append(prefixes, landed.Branch{Tip: commit.OID})
	}
	for i, verdict := range slices.Backward(s.r.family.ReadOnlyJudge().Verdicts(ctx, prefixes)) {
		if verdict.State == landed.Landed {
			return own[:i+1]
		}
	}
	return nil
}

// emptied says, in the form of git.Replayed.Copies, that the new base has some commits' changes already.
func emptied(commits []git.Commit) map[string]string {
	copies := map[string]string{}
	for _, commit := range commits {
		copies[commit.OID] = ""
	}
	return copies
}

// whoseCommits says which parent the lost commits came from.
func (s *restacking) whoseCommits() string {
	family := s.r.family
	parent := family.RecordedParent(s.Branch)
	switch {
	case s.isReparented || parent == "":
		return "of an earlier parent"
	case family.HasLostParent(s.Branch):
		return "of " + parent + ", which is gone"
	}
	return "that " + parent + " no longer has"
}

func withoutCommits(commits, others []git.Commit) []git.Commit {
	ids := lineage.IDs(others)
	return slices.DeleteFunc(slices.Clone(commits), func(commit git.Commit) bool { return slices.Contains(ids, commit.OID) })
}
