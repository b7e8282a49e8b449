package lineage

import (
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
)

// DescribeReturned returns a warning if someone has pushed work that was amended or dropped
// here. Otherwise it returns "".
func (f *Family) DescribeReturned(ctx context.Context, rewrite Rewrite, incoming Incoming) (string, error) {
	isRewritten := len(rewrite.gone) > 0 && len(incoming.Foreign) > 0
	if len(rewrite.tips) == 0 || len(incoming.Outdated) == 0 && !isRewritten {
		return "", nil
	}
	before, err := f.readBranchLog(ctx, rewrite.pushed.Branch)
	if err != nil {
		return "", err
	}
	returned, err := f.pushedBack(ctx, incoming.Outdated, before.lastAgreed(rewrite.tips))
	if err == nil && len(returned) == 0 && isRewritten {
		returned, err = f.bringingBack(ctx, incoming.Foreign, f.Tip(rewrite.pushed.Branch), before)
	}
	if err != nil || len(returned) == 0 {
		return "", err
	}
	return fmt.Sprintf("someone has pushed %s to %s/%s with work that you had amended or dropped, the newest being %s",
		text.Count(len(returned), "commit"), rewrite.pushed.Remote, rewrite.pushed.Branch, text.ShortID(newestOf(returned))), nil
}

// lastAgreed returns the newest of the remote branch's tips that the local branch has pushed or taken in. Tips
// starts with the commit that this clone last pushed.
func (p branchLog) lastAgreed(tips []string) string {
	for _, commit := range slices.Backward(p.onceHad) {
		if slices.Contains(tips, commit) {
			return commit
		}
	}
	return tips[0]
}

// pushedBack returns the outdated commits that the remote branch did not have yet when it was at agreed.
func (f *Family) pushedBack(ctx context.Context, outdated []git.Commit, agreed string) ([]git.Commit, error) {
	if len(outdated) == 0 {
		return nil, nil
	}
	known, err := f.repo.Picks(ctx, agreed, f.TrunkTips()...)
	if err != nil {
		return nil, err
	}
	prints, err := f.repo.Fingerprints(ctx, slices.Concat(known, outdated))
	return slices.DeleteFunc(slices.Clone(outdated), func(commit git.Commit) bool { return hasCopyOf(known, commit, prints) }), err
}

// bringingBack returns the foreign commits that bring back everything that a local edit removed from some file.
func (f *Family) bringingBack(ctx context.Context, foreign []git.Commit, tip string, before branchLog) ([]git.Commit, error) {
	lost, kept, err := f.editedAway(ctx, tip, before)
	if err != nil || len(lost) == 0 {
		return nil, err
	}
	edits, err := f.repo.Edits(ctx, slices.Concat(foreign, lost, kept))
	if err != nil {
		return nil, err
	}
	var present []git.Edits
	for _, commit := range kept {
		present = append(present, edits[commit.OID])
	}
	var takenOut []git.Edits
	for _, commit := range lost {
		takenOut = append(takenOut, edits[commit.OID].Without(present...))
	}
	return slices.DeleteFunc(slices.Clone(foreign), func(commit git.Commit) bool {
		return !slices.ContainsFunc(takenOut, edits[commit.OID].CoversAFileOf)
	}), nil
}
