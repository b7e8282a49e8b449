package runner

import (
	"cmp"
	"context"
	"slices"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/work/task"
)

// uncheckedWork is what a task's branch has gained since git's hooks last passed it.
type uncheckedWork struct {
	branch    string
	base, tip string
	messages  []git.Authored
	// changesFiles is false if the agent has only reworded or reordered commits.
	changesFiles bool
	// overwritten are the commits that wrote a file which a later commit has changed or deleted. The change from
	// base to tip does not show what they wrote, but the history has it.
	overwritten []git.Span
}

// findUnchecked leaves out what the branch has taken in from trunk or its parent, since that is not the agent's work.
func findUnchecked(ctx context.Context, w *workspace.Workspace, t task.Task) (work uncheckedWork, err error) {
	branches, err := trunk.List(ctx, w)
	if err != nil {
		return work, err
	}
	sources := branches.TrunkTips()
	if parent := branches.Record(t.Branch).Footing.Parent.BranchName(); parent != "" {
		sources = append(sources, branches.Tip(parent), branches.RemoteBranchOf(parent).Tip)
	}
	sources = slices.DeleteFunc(sources, func(tip string) bool { return tip == "" })
	work.branch = t.Branch
	work.tip = branches.Tip(t.Branch)
	if work.base, err = baseAfterMerges(ctx, w.Repo, t.UncheckedSince, work.tip, sources); err != nil {
		return work, err
	}
	changes, err := w.Repo.Changes(ctx, work.base, work.tip)
	if err != nil {
		return work, err
	}
	work.changesFiles = len(changes) > 0
	checked := append(sources, t.UncheckedSince)
	if work.messages, err = w.Repo.Messages(ctx, work.tip, checked...); err != nil {
		return work, err
	}
	commits, err := w.Repo.Log(ctx, []string{work.tip}, checked)
	if err != nil {
		return work, err
	}
	work.overwritten, err = findOverwritten(ctx, w.Repo, commits, work.base, changes)
	return work, err
}

// baseAfterMerges moves base past the commits that tip has got from the sources, by a merge or a rebase.
func baseAfterMerges(ctx context.Context, repo *git.Repo, base, tip string, sources []string) (string, error) {
	for _, source := range sources {
		takenIn, err := repo.CommonAncestor(ctx, []string{source, tip})
		if err != nil {
			return "", err
		}
		baseHasIt, err := repo.IsAncestor(ctx, cmp.Or(takenIn, base), base)
		if err != nil {
			return "", err
		}
		if !baseHasIt {
			base = takenIn
		}
	}
	return base, nil
}

// findOverwritten returns the commits that write a version of a file which is not among the final changes. A merge
// has written a version only if none of its parents has it.
func findOverwritten(ctx context.Context, repo *git.Repo, commits []git.Commit, base string, final []git.Change) ([]git.Span, error) {
	finalBlob := map[string]string{}
	for _, change := range final {
		finalBlob[change.Path] = change.New.OID
	}
	var spans []git.Span
	parentCount := map[string]int{}
	for _, commit := range commits {
		for _, parent := range parentsOr(commit, base) {
			spans = append(spans, git.Span{From: parent, To: commit.OID})
			parentCount[commit.OID]++
		}
	}

	type fileInCommit struct{ commit, path string }
	parentsLacking := map[fileInCommit]int{}
	var overwritten []git.Span
	err := repo.Diffs(ctx, spans, func(i int, change git.Change) {
		if !isRegularFile(change.New) || change.New.OID == finalBlob[change.Path] {
			return
		}
		file := fileInCommit{commit: spans[i].To, path: change.Path}
		parentsLacking[file]++
		if parentsLacking[file] == parentCount[file.commit] {
			overwritten = append(overwritten, spans[i])
		}
	})
	return slices.Compact(overwritten), err
}
