package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/work/spec"
)

// checkCanCommit refuses a worktree that cannot simply be committed, such as one with a paused rebase. It reports
// whether the commit will conclude the task's PausedMerge.
func (a *attempt) checkCanCommit(ctx context.Context, status git.Status, made *setUp) (concludesMerge bool, err error) {
	tree := made.tree
	paused, err := a.w.Repo.PausedOperation(ctx, tree.Admin)
	if err != nil {
		return false, err
	}
	if a.PausedMerge != nil {
		if err := a.checkResolved(tree.Path, status.Unmerged); err != nil {
			return false, err
		}
		concludesMerge = paused == "merge"
	}
	untracked := without(status.Untracked, append(made.paths(), a.skippedFolders...))
	repositories := view.Select(untracked, func(path string) bool { return strings.HasSuffix(path, "/") })
	mixed := among(status.Paths(), made.touched)
	exposed := made.exposedBy(status.Paths())
	switch {
	case paused != "" && !concludesMerge:
		return false, fmt.Errorf("the agent left a %s unfinished", paused)
	case tree.Branch != a.Branch:
		return false, fmt.Errorf("the agent left its branch %s for %s", a.Branch, cmp.Or(tree.Branch, "a detached HEAD"))
	case len(status.Unmerged) > 0 && !concludesMerge:
		return false, fmt.Errorf("the agent left conflicts unresolved in %s", text.FirstFew(status.Unmerged))
	case len(exposed) > 0:
		return false, fmt.Errorf("set-up made %s, which git no longer ignores: commit what belongs to the work", text.FirstFew(exposed))
	case len(repositories) > 0:
		return false, fmt.Errorf("the agent left a repository of its own in %s", text.FirstFew(repositories))
	case len(mixed) > 0:
		return false, fmt.Errorf("set-up changed %s, and so did the agent: commit what belongs to the work", text.FirstFew(mixed))
	}
	return concludesMerge, nil
}

// checkCommitted refuses a branch on which the agent has committed set-up's files, a disposable folder or a nested
// repository. Made is nil if the worktree is gone.
func (a *attempt) checkCommitted(ctx context.Context, fork, tip string, made *setUp) error {
	changes, err := a.w.Repo.Changes(ctx, fork, tip)
	if err != nil {
		return err
	}
	var paths, gitlinks []string
	for _, change := range changes {
		paths = append(paths, change.Path)
		if change.New.Mode == git.ModeSubmodule && change.Old.Mode != git.ModeSubmodule {
			gitlinks = append(gitlinks, change.Path)
		}
	}
	if made != nil {
		if ofSetUp := append(among(paths, made.paths()), made.exposedBy(paths)...); len(ofSetUp) > 0 {
			return fmt.Errorf("the agent has committed what set-up made: %s", text.FirstFew(ofSetUp))
		}
		generated, err := a.addedDisposableFolders(ctx, made.tree.Path, []string{fork}, paths)
		if err != nil {
			return err
		}
		if len(generated) > 0 {
			return fmt.Errorf("the agent has committed a generated folder: %s; take it out, or name it in target_files", text.FirstFew(generated))
		}
	}
	if len(gitlinks) == 0 {
		return nil
	}
	declared, err := a.w.Repo.SubmodulePaths(ctx, tip)
	if stray := slices.DeleteFunc(gitlinks, func(path string) bool { return slices.Contains(declared, path) }); len(stray) > 0 {
		return errors.Join(fmt.Errorf("the agent has committed a repository that is no submodule: %s", text.FirstFew(stray)), err)
	}
	return err
}

// checkCommittedSecrets refuses a branch with a secret in any of the task's commits. Worktree and fork may be "".
// It finds env files, private keys and copies of included files. Other secrets are for the user's commit hook to find.
func (a *attempt) checkCommittedSecrets(ctx context.Context, worktree, fork, tip string) error {
	search := secretSearch{w: a.w, worktree: worktree, targets: a.TargetFiles}
	secrets, err := search.inCommits(ctx, fork, tip)
	if err != nil || len(secrets) == 0 {
		return err
	}
	return fmt.Errorf("the agent has committed what may be a secret: %s; take it out of every commit, or name it in target_files", text.FirstFew(secrets))
}

// CheckTaskCommits refuses a task's branch if its commits have a secret or conflict markers. It checks only a task
// whose work has not passed those checks before.
func CheckTaskCommits(ctx context.Context, v *view.View, branch string) error {
	w := v.Workspace
	unchecked, found, err := taskOfBranch(ctx, w, branch)
	if err != nil || !found || unchecked.Tip != "" {
		return err
	}
	own, err := ownBranch(ctx, w, unchecked)
	if err != nil || own.tip == "" {
		return err
	}
	marked, err := committedMarkers(ctx, w.Repo, unchecked.PausedMerge, own.tip)
	if err != nil {
		return err
	}
	if len(marked) > 0 {
		return problem.New(problem.Refused, problem.Conflict, "The task %s has committed conflict markers in %s", unchecked.ID, text.FirstFew(marked)).
			Detail(problem.FixLabel, "resolve the conflicts, and commit that")
	}
	// The spec is read again, so that the user can allow a file by adding it to target_files.
	current, _ := spec.ReadAgain(unchecked.Spec)
	search := secretSearch{w: w, worktree: unchecked.Worktree, targets: current.TargetFiles}
	secrets, err := search.inCommits(ctx, own.fork, own.tip)
	if err != nil || len(secrets) == 0 {
		return err
	}
	return problem.New(problem.Refused, problem.Secret, "The task %s has committed what may be a secret: %s", unchecked.ID, text.FirstFew(secrets)).
		Detail(problem.FixLabel, "take it out of every commit, or name it under target_files in "+unchecked.Spec)
}
