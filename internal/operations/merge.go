package operations

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/landed"
	"github.com/activework/activework/internal/operations/guard"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/text"
)

// MergeOptions adjust Merge.
type MergeOptions struct {
	// With neither, trunk is fast-forwarded or gets a merge commit.
	Rebase, Squash bool
	// Verify is a command that must succeed on the result before trunk moves.
	Verify string
	DryRun bool
}

// Merged is the result of landing one branch.
type Merged struct {
	Name, Branch, Trunk string
	// Worktree is the path of the branch's worktree, if it had one.
	Worktree string
	// How says how it landed, as in "fast-forwarded to a1b2c3d". It is "" if it did not.
	How string
	// Already is set if there was nothing to merge.
	Already bool
	// Empty is set if that is because the branch has no commits.
	Empty bool
	tip   string
	// stackedOn is the commit that the branch started from, if trunk has its work but not the commit.
	stackedOn string
}

// errTrunkMoved means that a merge must be prepared again.
var errTrunkMoved = errors.New("trunk keeps moving")

// Merge lands a branch on trunk. The result is built and verified aside, so
// after any failure trunk and every checkout are as they were.
func (w *Workspace) Merge(ctx context.Context, name string, opts MergeOptions) (m Merged, err error) {
	if !opts.DryRun {
		queue, err := w.state.Queue(ctx, "merge", func() { w.log.Info("Waiting for another merge to finish") })
		if err != nil {
			return Merged{Name: name}, err
		}
		defer queue.Unlock()
	}
	for range 5 {
		if m, err = w.tryMerge(ctx, name, opts); !errors.Is(err, errTrunkMoved) {
			break
		}
	}
	if conflict, ok := errors.AsType[*git.Conflict](err); ok {
		err = problem.New(problem.Failed, problem.Conflict, "%s conflicts with %s in %s", m.Branch, m.Trunk, strings.Join(conflict.Files, ", ")).
			Hint(problem.Run("merge "+m.Trunk+" into it in a worktree", "worktree", m.Name))
	}
	return m, err
}

// CheckMerge refuses a name that stands for no branch which can be merged.
func (w *Workspace) CheckMerge(ctx context.Context, name string) error {
	_, _, _, err := w.findMerge(ctx, name, true)
	return err
}

func (w *Workspace) findMerge(ctx context.Context, name string, dryRun bool) (Merged, *view, *branches, error) {
	m := Merged{Name: name}
	v, _, err := w.settle(ctx, dryRun)
	if err != nil {
		return m, nil, nil, err
	}
	picked, err := v.find(name, "merge")
	if err != nil {
		return m, nil, nil, err
	}
	b, err := w.listBranches(ctx)
	if err != nil {
		return m, nil, nil, err
	}
	if m.Branch, m.Trunk = b.branchOf(picked), b.trunk; picked.tree != nil {
		m.Name, m.Branch, m.Worktree = picked.name, picked.tree.workBranch(), picked.tree.Path
	}
	switch m.tip = b.tip(m.Branch); {
	case m.tip == "":
		err = problem.New(problem.Failed, problem.NotFound, "there is no branch to merge for %q", name).Hint(problem.Run("list the worktrees", "status"))
	case slices.ContainsFunc(picked.held, func(h *held) bool { return h.Run != "" && !h.Dead() }):
		err = problem.New(problem.Refused, guard.InProgress, "The task %s is still running, so its work is not finished", m.Name).Hint(problem.Run("check on it", "status"))
	case m.Branch == b.trunk || b.trunk == "":
		err = problem.New(problem.Usage, problem.BadUsage, "%s is trunk, which is what branches are merged into", m.Branch)
	}
	return m, v, b, err
}

func (w *Workspace) tryMerge(ctx context.Context, name string, opts MergeOptions) (Merged, error) {
	m, v, b, err := w.findMerge(ctx, name, opts.DryRun)
	if err != nil {
		return m, err
	}
	subject := b.subject(m.Branch, v.ourBranch(ctx, m.Branch))
	verdicts := b.judge(opts.DryRun).Verdicts(ctx, []landed.Branch{subject, {Tip: cmp.Or(subject.Fork, subject.Tip)}})
	switch verdict := verdicts[0]; {
	case verdict.State == landed.Landed:
		m.How, m.Already = verdict.Proof, true
		return m, nil
	case verdict.State == landed.New && verdict.Ahead == 0:
		m.How, m.Already, m.Empty = "no commits", true, true
		return m, nil
	case verdicts[1].State == landed.Landed:
		if stacked, err := w.repo.IsAncestor(ctx, subject.Fork, m.tip); err != nil {
			return m, err
		} else if stacked {
			m.stackedOn = subject.Fork
		}
	}
	_, onto, err := b.start(ctx)
	if err != nil {
		return m, err
	}
	result, how, err := w.prepare(ctx, m, onto, opts)
	if err == nil && !opts.DryRun {
		err = w.advanceTrunk(ctx, &advance{Branch: b.trunk, Old: b.tip(b.trunk), New: result}, "merge "+m.Branch)
	}
	if err == nil {
		m.How = how
	}
	return m, err
}

// prepare builds and verifies the commit that trunk is to move to.
func (w *Workspace) prepare(ctx context.Context, m Merged, onto string, opts MergeOptions) (result, how string, err error) {
	g := w.repo.Git
	if opts.DryRun {
		dir, err := os.MkdirTemp("", "aw-merge-")
		if err != nil {
			return "", "", err
		}
		defer os.RemoveAll(dir)
		g, opts.Verify = w.repo.Quarantined(dir), ""
	}
	direct, err := g.IsAncestor(ctx, onto, m.tip)
	if err == nil && direct && opts.Rebase {
		var commits []git.Commit
		commits, err = g.Log(ctx, []string{m.tip}, []string{onto})
		direct = !slices.ContainsFunc(commits, func(c git.Commit) bool { return len(c.Parents) > 1 })
	}
	rebase := opts.Rebase && !direct
	switch {
	case err != nil:
	case opts.Squash:
		how = "squash-merged"
		result, err = m.commit(ctx, g, onto, true)
	case direct:
		result, how = m.tip, "fast-forwarded"
	case rebase && !opts.DryRun:
		result = m.tip
	default: // A dry run of a rebase takes a merge as its forecast.
		how = "merged"
		result, err = m.commit(ctx, g, onto, false)
	}
	if rebase {
		how = "rebased"
	}
	if err != nil || opts.DryRun {
		return result, how, err
	}
	if rebase || opts.Verify != "" {
		err = w.inScratch(ctx, m.Branch, result, func(s *scratch) (err error) {
			if rebase {
				if result, err = s.git.Rebase(ctx, onto, cmp.Or(m.stackedOn, onto)); err != nil {
					return err
				}
			}
			return s.verify(ctx, opts.Verify)
		})
	}
	if result == m.tip {
		return result, how + " to " + text.Short(result), err
	}
	return result, how + " as " + text.Short(result), err
}

// commit returns the merge commit, or the squashed one, that lands the branch on onto.
func (m Merged) commit(ctx context.Context, g git.Git, onto string, squash bool) (string, error) {
	ours := onto
	if m.stackedOn != "" {
		// Merging from the older fork would bring back what the branch removed from the work below it.
		var err error
		if ours, err = g.CommitTree(ctx, onto+"^{tree}", "Trunk, with the work that was squashed into it\n", onto, m.stackedOn); err != nil {
			return "", err
		}
	}
	tree, err := g.MergeTree(ctx, ours, m.tip)
	if err != nil {
		return "", err
	}
	if !squash {
		return g.CommitTree(ctx, tree, fmt.Sprintf("Merge branch '%s'\n", m.Branch), onto, m.tip)
	}
	messages, err := g.Messages(ctx, ours, m.tip)
	if err != nil {
		return "", err
	}
	if len(messages) != 1 {
		messages = slices.Insert(messages, 0, fmt.Sprintf("Squash branch '%s'\n", m.Branch))
	}
	return g.CommitTree(ctx, tree, strings.Join(messages, "\n"), onto)
}

// TearDown removes a merged branch and its worktree. What the guards keep is
// in the outcome, and is no error.
func (w *Workspace) TearDown(ctx context.Context, m Merged, dryRun bool) (Outcome, error) {
	opts := RemoveOptions{DryRun: dryRun, Cause: "merge", brief: true}
	if !m.Empty {
		opts.landed, opts.landedTip = m.How, m.tip
	}
	outcome, err := w.Remove(ctx, m.Name, opts)
	if err != nil && (problem.From(err).Kind == problem.Refused || problem.Is(err, problem.NotFound)) {
		err = nil
	}
	return outcome, err
}
