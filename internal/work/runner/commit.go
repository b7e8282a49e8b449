package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
)

// errInterruptedBeforeCommit means that a signal came before the commit. There is no time for git's commit hooks, so the
// next run commits the work.
var errInterruptedBeforeCommit = errors.New("finished, but interrupted before its commit")

// commitLeftovers commits what the agent left in the task's worktree. It leaves out
// what set-up made and disposable folders, and refuses secrets.
func (a *attempt) commitLeftovers(ctx context.Context, made *setUp) error {
	interrupted := ctx.Err() != nil
	if interrupted {
		ctx = context.WithoutCancel(ctx)
	}
	// With the task's mark, a later run can stop a git command that outlives this one.
	g, done := workspace.Interruptible(ctx, a.w.Repo.In(made.tree.Path).WithEnv(a.Mark()))
	defer done()
	status, err := g.Status(ctx, git.StatusOptions{Submodules: "dirty"})
	if err != nil {
		return err
	}
	agentsPaths := without(status.Paths(), made.paths())
	bases := []string{status.Head}
	if a.Merging != nil { // What the merge brings is not the agent's work.
		bases = append(bases, a.Merging.Commit)
	}
	if a.skippedFolders, err = a.addedDisposableFolders(ctx, made.tree.Path, bases, agentsPaths); err != nil {
		return err
	}
	concludes, err := a.checkFinished(ctx, status, made)
	if err != nil || len(status.Paths()) == 0 && !concludes {
		return err
	}
	work := without(agentsPaths, a.skippedFolders)
	search := secretSearch{w: a.w, worktree: made.tree.Path, targets: a.TargetFiles}
	secrets, err := search.inFiles(ctx, bases, work)
	if err != nil {
		return err
	}
	if len(secrets) > 0 {
		return fmt.Errorf("the agent left what may be a secret: %s; delete it, have git ignore it, or name it in target_files", text.FirstFew(secrets))
	}

	if len(work) == 0 && !concludes {
		return g.Unstage(ctx, status.Staged)
	}
	g, hooks, err := a.withCommitHooks(ctx, g, made.tree, interrupted)
	if err != nil {
		return err
	}
	excluded := append(made.paths(), a.skippedFolders...)
	if err := g.Unstage(ctx, without(status.Staged, work)); err != nil {
		return err
	}
	if err := g.StageAll(ctx, append(excluded, status.Unnormalised...)); err != nil {
		return err
	}
	if concludes {
		err = g.ConcludeMerge(ctx, a.Message+"\nMerge "+a.Merging.Branch+" into "+a.Branch+".\n")
	} else {
		_, err = g.CommitStaged(ctx, a.Message)
	}
	// Git exits with 1 when a hook refuses, and with 128 when it fails itself.
	if failed, ok := errors.AsType[*git.Error](err); ok && failed.Code == 1 && hooks.Has(commitHooks...) {
		return &hookRefusal{output: failed.Stderr, mayConcernMessage: hooks.Has("commit-msg")}
	}
	return err
}

// commitHooks are the events at which a hook can refuse a commit.
var commitHooks = []string{"pre-commit", "prepare-commit-msg", "commit-msg"}

// hookRefusal is a commit that one of git's hooks has refused.
type hookRefusal struct {
	output            string
	mayConcernMessage bool
}

func (e *hookRefusal) Error() string {
	lastWords := strings.Join(text.LastLines(ansi.Strip(e.output), 3), " ")
	return strings.TrimSuffix(fmt.Sprintf("a commit hook refused them: %.400s", lastWords), ": ")
}

// withCommitHooks returns the Git to commit with. Hooks do not run on unread code, or after a signal. In those
// cases it allows the commit only if the repository has no commit hook.
func (a *attempt) withCommitHooks(ctx context.Context, g git.Git, tree *view.Tree, interrupted bool) (git.Git, git.Hooks, error) {
	hooks, err := g.Hooks(ctx)
	if err == nil && !disk.Exists(hooks.Dir()) { // A relative core.hooksPath may lead to a folder that only the main checkout has.
		hooks, err = a.w.Repo.Hooks(ctx)
	}
	if err != nil {
		return g, hooks, err
	}
	unread, err := lineage.CheckoutHasUnread(ctx, a.w, tree.Path)
	switch {
	case err != nil:
		return g, hooks, err
	case !unread && !interrupted:
		return g.WithHooksOf(hooks), hooks, nil
	case !hooks.Has(commitHooks...):
		return g.WithoutHooks(), hooks, nil
	case interrupted:
		return g, hooks, errInterruptedBeforeCommit
	}
	a.log.Info("git's commit hooks do not run on unread code", lineage.VouchFor(a.ID))
	return g, hooks, lineage.RefuseUnread(a.Branch, "git's commit hooks were not run", lineage.VouchFor(a.ID))
}

// checkFinished refuses a worktree that cannot simply be committed, such as one with a paused rebase. It reports whether the
// commit is to conclude our own merge.
func (a *attempt) checkFinished(ctx context.Context, status git.Status, made *setUp) (concludes bool, err error) {
	tree := made.tree
	paused, err := a.w.Repo.PausedOperation(ctx, tree.Admin)
	if err != nil {
		return false, err
	}
	if a.Merging != nil {
		if err := a.checkResolved(tree.Path, status.Unmerged); err != nil {
			return false, err
		}
		concludes = paused == "merge"
	}
	untracked := without(status.Untracked, append(made.paths(), a.skippedFolders...))
	repositories := view.Select(untracked, func(path string) bool { return strings.HasSuffix(path, "/") })
	mixed := among(status.Paths(), made.touched)
	exposed := made.exposedBy(status.Paths())
	switch {
	case paused != "" && !concludes:
		return false, fmt.Errorf("the agent left a %s unfinished", paused)
	case tree.Branch != a.Branch:
		return false, fmt.Errorf("the agent left its branch %s for %s", a.Branch, cmp.Or(tree.Branch, "a detached HEAD"))
	case len(status.Unmerged) > 0 && !concludes:
		return false, fmt.Errorf("the agent left conflicts unresolved in %s", text.FirstFew(status.Unmerged))
	case len(exposed) > 0:
		return false, fmt.Errorf("set-up made %s, which git no longer ignores: commit what belongs to the work", text.FirstFew(exposed))
	case len(repositories) > 0:
		return false, fmt.Errorf("the agent left a repository of its own in %s", text.FirstFew(repositories))
	case len(mixed) > 0:
		return false, fmt.Errorf("set-up changed %s, and so did the agent: commit what belongs to the work", text.FirstFew(mixed))
	}
	return concludes, nil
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
func (a *attempt) checkCommittedSecrets(ctx context.Context, worktree, fork, tip string) error {
	search := secretSearch{w: a.w, worktree: worktree, targets: a.TargetFiles}
	secrets, err := search.inCommits(ctx, fork, tip)
	if err != nil || len(secrets) == 0 {
		return err
	}
	return fmt.Errorf("the agent has committed what may be a secret: %s; take it out of every commit, or name it in target_files", text.FirstFew(secrets))
}

// among returns the paths that are also in others.
func among(paths, others []string) []string {
	known := map[string]bool{}
	for _, other := range others {
		known[other] = true
	}
	return view.Select(paths, func(path string) bool { return known[path] })
}

// without returns the paths that are neither among others nor inside a folder among others.
func without(paths, others []string) []string {
	known := map[string]bool{}
	for _, other := range others {
		known[other] = true
	}
	return view.Select(paths, func(file string) bool {
		for above := path.Clean(file); above != "."; above = path.Dir(above) {
			if known[above] {
				return false
			}
		}
		return true
	})
}
