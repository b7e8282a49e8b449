package lineage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
)

// Work is a branch's own commits: those that belong neither to trunk nor to a parent.
type Work struct {
	// Commits are oldest first.
	Commits []git.Commit
	// Fork is the parent's commit that they stand on now, unlike state.Branch.Fork, which is where the branch began.
	// It is the newest commit below them that a parent has or once had. It is "" if they stand on trunk.
	Fork string
}

// HasMerges reports whether any of the commits is a merge.
func (w Work) HasMerges() bool { return slices.ContainsFunc(w.Commits, git.Commit.IsMerge) }

// WorkOf returns a branch's own commits up to tip, which may be a commit of its remote branch.
func (f *Family) WorkOf(ctx context.Context, branch, tip string) (Work, error) {
	history, err := f.Graph.Beyond(ctx, tip)
	if err != nil || len(history) == 0 {
		return Work{}, err
	}
	isParents, err := f.parentsCommits(ctx, branch, history)
	if err != nil {
		return Work{}, err
	}
	var work Work
	for _, commit := range history {
		if isParents[commit.OID] {
			work.Fork = commit.OID
		} else {
			work.Commits = append(work.Commits, commit)
		}
	}
	return work, nil
}

// parentsCommits returns the commits in a branch's history that its parent has or once had.
func (f *Family) parentsCommits(ctx context.Context, branch string, history []git.Commit) (map[string]bool, error) {
	certain, likely, err := f.parentsTips(ctx, branch)
	if err != nil || len(certain)+len(likely) == 0 {
		return nil, err
	}
	// A parent may once have contained the branch's own commits. That does not make them the parent's.
	isOwn, err := f.committedOn(ctx, branch)
	if err != nil {
		return nil, err
	}
	isOwn[f.Record(branch).Footing.Adopted] = true
	for _, commit := range history {
		isOwn[commit.OID] = isOwn[commit.OID] || slices.ContainsFunc(commit.Parents, func(below string) bool { return isOwn[below] })
	}

	isParents := map[string]bool{}
	for _, commit := range slices.Backward(history) {
		if isParents[commit.OID] || certain[commit.OID] || likely[commit.OID] && !isOwn[commit.OID] {
			isParents[commit.OID] = true
			for _, below := range commit.Parents {
				isParents[below] = true
			}
		}
	}
	return isParents, nil
}

// parentsTips returns the commits that are certainly the parent's, from the record and the parent's present history.
// Likely has the commits that the parent once had. A person may have rebased the branch onto one with plain git.
func (f *Family) parentsTips(ctx context.Context, branch string) (certain, likely map[string]bool, err error) {
	certain, likely = map[string]bool{}, map[string]bool{}
	stored, footing := f.Record(branch).Footing, f.Footing(branch)
	note := func(set map[string]bool, commits ...string) {
		for _, commit := range slices.DeleteFunc(commits, func(commit string) bool { return commit == "" }) {
			set[commit] = true
		}
	}
	noteHistory := func(set map[string]bool, tip string) error {
		history, err := f.Graph.Beyond(ctx, tip)
		note(set, IDs(history)...)
		return err
	}
	note(certain, stored.StandsOn)
	note(likely, stored.StoodOn)
	if err := noteHistory(certain, footing.Parent.Pin.Commit); err != nil {
		return nil, nil, err
	}

	parents := []string{f.Parent(ctx, branch)}
	for _, ancestors := range [][]state.Ancestor{stored.Parent.Branches, f.ancestors(branch)} {
		if len(ancestors) > 0 {
			parents = append(parents, f.nameNow(ancestors[0]))
		}
	}
	for _, parent := range slices.Compact(parents) {
		if parent == "" || parent == f.Trunk || parent == branch {
			continue
		}
		earlier, err := f.earlierTips(ctx, parent)
		if err != nil {
			return nil, nil, err
		}
		note(likely, earlier...)
		if err := cmp.Or(noteHistory(certain, f.Tip(parent)), noteHistory(likely, f.remoteTipOf(parent))); err != nil {
			return nil, nil, err
		}
	}
	return certain, likely, nil
}

// earlierTips lists the commits that a branch and its remote branch have been at.
func (f *Family) earlierTips(ctx context.Context, branch string) ([]string, error) {
	moves, err := f.repo.Reflog(ctx, branch)
	if err != nil {
		return nil, err
	}
	if f.remoteTipOf(branch) != "" {
		fetched, err := f.repo.TrackingLog(ctx, f.remoteRefOf(branch))
		if err != nil {
			return nil, err
		}
		moves = append(moves, fetched...)
	}
	return append(tipsOf(moves), f.movedFrom[branch]), nil
}

// committedOn returns the commits that git commit has made on a branch in this clone.
func (f *Family) committedOn(ctx context.Context, branch string) (map[string]bool, error) {
	moves, err := f.repo.Reflog(ctx, branch)
	made := map[string]bool{}
	for _, move := range moves {
		if move.Committed() && !strings.Contains(move.Message, "cherry-pick") {
			made[move.OID] = true
		}
	}
	return made, err
}

// HasOnlyRemoteCommits reports whether a branch was checked out from a remote or a pull request, and has no other commits.
func (f *Family) HasOnlyRemoteCommits(ctx context.Context, branch string) (bool, error) {
	stored := f.Record(branch)
	if stored.Review.Number != 0 {
		return f.Contains(ctx, stored.Footing.StandsOn, f.Tip(branch))
	}
	if !stored.Created || stored.Fork != "" || f.remoteTipOf(branch) == "" {
		return false, nil
	}
	if made, err := f.committedOn(ctx, branch); len(made) > 0 || err != nil {
		return false, err
	}
	return f.Contains(ctx, f.remoteTipOf(branch), f.Tip(branch))
}

// IDs returns the ids of some commits.
func IDs(commits []git.Commit) []string {
	ids := make([]string, len(commits))
	for i, commit := range commits {
		ids[i] = commit.OID
	}
	return ids
}

func tipsOf(moves []git.LogEntry) []string {
	tips := make([]string, len(moves))
	for i, move := range moves {
		tips[i] = move.OID
	}
	return tips
}

// WithoutMerges returns the commits that are no merges.
func WithoutMerges(commits []git.Commit) []git.Commit {
	return slices.DeleteFunc(slices.Clone(commits), git.Commit.IsMerge)
}

// mostNamed bounds the commits that one message names.
const mostNamed = 20

// Describe names some commits, each by its short id and its subject.
func Describe(commits []git.Commit) string {
	var names []string
	for _, commit := range commits[:min(len(commits), mostNamed)] {
		name := text.ShortID(commit.OID)
		if subject := commit.Subject(); subject != "" {
			name += " " + text.Excerpt(subject)
		}
		names = append(names, name)
	}
	if len(commits) > mostNamed {
		names = append(names, fmt.Sprintf("and %d more up to %s", len(commits)-mostNamed, text.ShortID(commits[len(commits)-1].OID)))
	}
	return strings.Join(names, ", ")
}
