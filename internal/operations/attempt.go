package operations

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/landed"
	"github.com/activework/activework/internal/operations/guard"
	"github.com/activework/activework/internal/problem"
)

// Attempt is one try at a task. Only a worktree and a branch that were created
// for that task count as its own, whatever else goes by their names.
type Attempt struct {
	Task, Branch string
	// Run is the task run that holds its claim.
	Run string
	// Finished is the commit that its work ended in, or "".
	Finished string
}

// taskMark ends the reflog's first entry of a task's branch. The reflog is
// deleted with the branch, so a later one of the same name does not have it.
func taskMark(task string) string { return " for the task " + task }

// TaskBranch returns the branch that a task gets: its id, after the given
// prefix or else the configured one.
func (w *Workspace) TaskBranch(task, prefix string) string {
	if prefix == "" {
		return w.branchFor(task)
	}
	return prefix + task
}

// Tip returns the commit of the attempt's branch, or "" if it is gone or is another's.
func (w *Workspace) Tip(ctx context.Context, a Attempt) (string, error) {
	if a.Branch == "" {
		return "", nil
	}
	tip, err := w.repo.Commit(ctx, git.Heads+a.Branch)
	if tip == "" || tip == a.Finished {
		return tip, err
	}
	reflog, err := w.repo.Reflog(ctx, a.Branch)
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(reflog, func(entry git.LogEntry) bool { return strings.HasSuffix(entry.Message, taskMark(a.Task)) }) {
		return tip, nil
	}
	v, err := w.look(ctx) // The reflog may have expired.
	if err != nil || v.treeOf(a) == nil || v.treeOf(a).Branch != a.Branch {
		return "", err
	}
	return tip, nil
}

func (v *view) treeOf(a Attempt) *tree {
	if i := slices.IndexFunc(v.trees, func(t *tree) bool { return t.record().Task == a.Task }); i >= 0 {
		return v.trees[i]
	}
	return nil
}

func (v *view) claimsOf(a Attempt) []*held {
	return slices.DeleteFunc(slices.Clone(v.byID[a.Task]), func(h *held) bool { return h.Run == "" || h.Run != a.Run })
}

// CommitLeftovers commits what the agent left in the attempt's worktree, if
// that is still there. After a signal it runs none of git's hooks.
func (w *Workspace) CommitLeftovers(ctx context.Context, a Attempt, message string) error {
	hooks := ctx.Err() == nil
	if !hooks {
		ctx = context.WithoutCancel(ctx)
	}
	v, err := w.look(ctx)
	if err != nil || v.treeOf(a) == nil {
		return err
	}
	t := v.treeOf(a)
	paused, err := w.repo.Paused(ctx, t.Admin)
	switch err = errors.Join(err, v.usable(t)); {
	case err != nil:
		return err
	case paused != "":
		return fmt.Errorf("the agent left a %s unfinished", paused)
	case t.Branch != a.Branch:
		return fmt.Errorf("the agent left its branch %s for %s", a.Branch, cmp.Or(t.Branch, "a detached HEAD"))
	}
	g, done := interruptible(ctx, w.repo.In(t.Path))
	defer done()
	committed, err := g.CommitAll(ctx, message, hooks)
	if committed && !hooks {
		w.log.Warn("its changes were committed in a hurry, without running any of git's commit hooks")
	}
	return err
}

// EndOptions say what is left of an attempt.
type EndOptions struct {
	// Discard rescues and removes its work, branch included. Otherwise the
	// branch stays, and only a clean worktree goes.
	Discard bool
	// Cause is recorded in a rescue.
	Cause string
}

// EndAttempt removes the attempt's worktree and claim. Someone else's claim or
// process keeps it. It finishes even if ctx has ended, with little time for a hook.
func (w *Workspace) EndAttempt(ctx context.Context, a Attempt, opts EndOptions) (outcome Outcome, err error) {
	hurried := ctx.Err() != nil
	if hurried {
		ctx = context.WithoutCancel(ctx)
	}
	v, _, err := w.settle(ctx, false)
	if err != nil {
		return outcome, err
	}
	var tip string
	if opts.Discard {
		if tip, err = w.Tip(ctx, a); err != nil {
			return outcome, err
		}
	}
	t := v.treeOf(a)
	r := &removal{name: a.Task, tree: t, releases: v.claimsOf(a), lift: guard.Overrides{Work: opts.Discard}, hurried: hurried, forced: opts.Discard}
	r.discardBranch = tip != "" && (t == nil || t.workBranch() == a.Branch)
	r.spareBranch = !r.discardBranch
	removals := []*removal{r}
	if t == nil {
		r.branch = a.Branch
	} else if tip != "" && r.spareBranch { // The agent switched to another branch.
		removals = append(removals, &removal{name: a.Branch, branch: a.Branch, discardBranch: true})
	}
	b, err := w.listBranches(ctx)
	if err != nil {
		return outcome, err
	}
	v.examine(ctx, b, removals, false)
	var refusal error
	e := execution{trunk: b.trunk, cause: opts.Cause, outcome: &outcome}
	e.refused = func(_ *removal, reasons []*problem.Error) { refusal = problem.Join(reasons) }
	err = v.execute(ctx, e, removals)
	return outcome, alsoFailed(alsoFailed(err, refusal), outcome.Err())
}

// Unclaim releases the attempt's claim, and returns the path of its worktree, or "".
func (w *Workspace) Unclaim(ctx context.Context, a Attempt) (path string, err error) {
	err = w.change(context.WithoutCancel(ctx), func(tx *tx) error {
		if t := tx.treeOf(a); t != nil {
			path = t.Path
		}
		return tx.release("", tx.claimsOf(a)...)
	})
	return path, err
}

// Landed reports whether trunk holds the work up to a commit.
func (w *Workspace) Landed(ctx context.Context, commit string) (bool, error) {
	b, err := w.listBranches(ctx)
	if err != nil {
		return false, err
	}
	verdict := b.judge(false).Verdicts(ctx, []landed.Branch{{Tip: commit}})[0]
	return verdict.State == landed.Landed || verdict.State == landed.New, verdict.Err
}

// BaseWith returns a commit that holds trunk and all the given ones.
func (w *Workspace) BaseWith(ctx context.Context, commits []string) (string, error) {
	b, err := w.listBranches(ctx)
	if err != nil {
		return "", err
	}
	_, base, err := b.start(ctx)
	for _, commit := range commits {
		var common string
		if err == nil {
			common, err = w.repo.CommonAncestor(ctx, []string{base, commit})
		}
		switch {
		case err != nil || common == commit:
		case common == base:
			base = commit
		default:
			var tree string
			if tree, err = w.repo.MergeTree(ctx, base, commit); err == nil {
				base, err = w.repo.CommitTree(ctx, tree, "Merge the work that a task depends on\n", base, commit)
			}
		}
	}
	return base, err
}
