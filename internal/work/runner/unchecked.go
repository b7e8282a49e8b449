package runner

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
)

// uncheckedWork is what a task's branch has gained since git's hooks last passed it.
type uncheckedWork struct {
	base, tip string
	commits   []git.Authored
	// changesFiles is false if the agent has only reworded or reordered commits.
	changesFiles bool
}

// runHooks runs pre-commit on what is staged, and commit-msg on each commit's message.
func (work uncheckedWork) runHooks(ctx context.Context, g git.Git, tree *view.Tree) error {
	g = g.WithEnv("GIT_EDITOR=:")
	if work.changesFiles { // With nothing staged, a hook that stashes and pops would pop someone else's stash.
		if err := g.RunHook(ctx, "pre-commit"); err != nil {
			return err
		}
	}
	file := filepath.Join(tree.Admin, "COMMIT_EDITMSG")
	for _, commit := range work.commits {
		if err := os.WriteFile(file, []byte(commit.Message), 0o666); err != nil {
			return err
		}
		if err := g.RunHook(ctx, "commit-msg", file); err != nil {
			return err
		}
	}
	return nil
}

// findUnchecked leaves out what the branch has taken in from trunk or its parent, since that is not the agent's work.
func (a *attempt) findUnchecked(ctx context.Context) (work uncheckedWork, err error) {
	repo := a.w.Repo
	branches, err := trunk.List(ctx, a.w)
	if err != nil {
		return work, err
	}
	sources := branches.TrunkTips()
	if parent := branches.Record(a.Branch).Footing.Parent.BranchName(); parent != "" {
		sources = append(sources, branches.Tip(parent), branches.RemoteBranchOf(parent).Tip)
	}
	sources = slices.DeleteFunc(sources, func(tip string) bool { return tip == "" })
	work.base = a.UncheckedSince
	work.tip = branches.Tip(a.Branch)
	for _, source := range sources {
		takenIn, err := repo.CommonAncestor(ctx, []string{source, work.tip})
		if err != nil {
			return work, err
		}
		baseHasIt, err := repo.IsAncestor(ctx, cmp.Or(takenIn, work.base), work.base)
		if err != nil {
			return work, err
		}
		if !baseHasIt {
			work.base = takenIn
		}
	}
	changes, err := repo.Changes(ctx, work.base, work.tip)
	if err != nil {
		return work, err
	}
	work.changesFiles = len(changes) > 0
	work.commits, err = repo.Messages(ctx, work.tip, append(sources, a.UncheckedSince)...)
	return work, err
}
