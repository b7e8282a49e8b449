package merge

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/keep/swap"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// Candidate is a branch that is offered to a batch.
type Candidate struct {
	Branch string
	// Needs lists the earlier candidates that it must not land without.
	Needs []string
}

// Settled is a branch that has landed, needed no merge, or cannot land.
type Settled struct {
	Merged
	Err error
}

// LandBatch builds each branch on top of those before it, verifies the whole once, and moves trunk once. If verify
// fails, it bisects to the first branch that breaks it, and lands the branches before that one.
//
// It always settles at least one candidate. The caller offers the others again, as the next batch.
func LandBatch(ctx context.Context, w *workspace.Workspace, candidates []Candidate, req Request) []Settled {
	turn, err := waitTurn(ctx, w)
	if err != nil {
		return []Settled{{Merged: Merged{Branch: candidates[0].Branch}, Err: err}}
	}
	defer turn.End()
	req.Series = nil
	for try := 1; ; try++ {
		b := &batch{Request: req, w: w}
		b.build(ctx, candidates)
		err := b.verifyAndLand(ctx)
		if errors.Is(err, swap.ErrMoved) && try < maxTries {
			continue
		}
		if err != nil {
			for _, l := range b.chain {
				b.fail(l, err)
			}
		}
		return b.settled
	}
}

// batch is one try at landing several branches together.
type batch struct {
	Request
	w *workspace.Workspace
	// chain has the branches that were built, each on the result of the one before.
	chain   []*landing
	settled []Settled
}

// errNextBatch is for a branch that can be judged only once the chain has landed.
var errNextBatch = errors.New("it must wait for the branches before it")

// top returns the last commit of the chain. It returns "" if the chain is empty, and outside a batch.
func (b *batch) top() string {
	if b == nil || len(b.chain) == 0 {
		return ""
	}
	return b.chain[len(b.chain)-1].built
}

func (b *batch) lacks(branch string) bool {
	return !slices.ContainsFunc(b.chain, func(l *landing) bool { return l.Branch == branch })
}

func (b *batch) fail(l *landing, err error) {
	b.settled = append(b.settled, Settled{Merged: l.Merged, Err: err})
}

// build makes the chain. A branch that fails on top of others is left for the next batch, because the cause may be
// a branch that will not land.
func (b *batch) build(ctx context.Context, candidates []Candidate) {
	for _, candidate := range candidates {
		if slices.ContainsFunc(candidate.Needs, b.lacks) {
			continue
		}
		l := &landing{Request: b.Request, w: b.w, repo: b.w.Repo, Merged: Merged{Branch: candidate.Branch}, batch: b}
		err := l.run(ctx)
		switch {
		case err == nil && l.Already:
			b.settled = append(b.settled, Settled{Merged: l.Merged})
		case err == nil:
			b.chain = append(b.chain, l)
		case len(b.chain) == 0:
			b.fail(l, l.explainConflict(err))
		}
		// No hook of a later branch may run on top of unread code.
		if ctx.Err() != nil || err == nil && l.unread {
			return
		}
	}
}

// checkIndependent returns errNextBatch if the chain has the branch's tip, or has some of its commits in another form,
// such as a squash. What is left to merge is then clear only after the chain has landed.
func (l *landing) checkIndependent(ctx context.Context) error {
	if l.batch.top() == "" {
		return nil
	}
	if slices.Contains(l.forks, l.Tip) {
		return errNextBatch
	}
	var rewritten []string
	for _, earlier := range l.batch.chain {
		if !earlier.keepsHistory() {
			rewritten = append(rewritten, earlier.Tip)
		}
	}
	if len(rewritten) == 0 {
		return nil
	}
	all, err := l.repo.Log(ctx, []string{l.Tip}, []string{l.onto})
	if err != nil {
		return err
	}
	own, err := l.repo.Log(ctx, []string{l.Tip}, append(rewritten, l.onto))
	if err == nil && len(own) < len(all) {
		return errNextBatch
	}
	return err
}

// verifyAndLand lands the longest start of the chain that it finds to pass. An error concerns all that is still in the chain.
func (b *batch) verifyAndLand(ctx context.Context) error {
	if len(b.chain) == 0 {
		return nil
	}
	passing, failure, err := bisect(len(b.chain), func(count int) error { return b.verifyFirst(ctx, count) })
	if err != nil {
		return err
	}
	if failure != nil {
		if passing == 0 && len(b.chain) > 1 {
			if err := b.verifyTrunk(ctx); err != nil {
				return err
			}
		}
		b.fail(b.chain[passing], failure)
		b.chain = b.chain[:passing]
	}
	if len(b.chain) == 0 {
		return nil
	}
	for _, l := range b.chain {
		if l.Verify == "" && !l.ranCommitHooks {
			continue
		}
		// Someone may have edited a worktree meanwhile. Without that branch, the others have not been verified.
		if err := l.checkCommitted(ctx); err != nil {
			b.fail(l, err)
			return nil
		}
	}
	return b.land(ctx)
}

// bisect returns how many of some branches pass together, and the failure that the next one brings. Verify checks the
// first count of them. The failure is nil if all pass. Err is an error that says nothing about the branches.
func bisect(all int, verify func(count int) error) (passing int, failure, err error) {
	failing := all + 1
	for count := all; failing-passing > 1; count = (passing + failing) / 2 {
		switch err := verify(count); {
		case err == nil:
			passing = count
		case isFaultOfCode(err):
			failing, failure = count, err
		default:
			return 0, nil, err
		}
	}
	return passing, failure, nil
}

// isFaultOfCode reports whether verify or the set-up before it has run, and failed.
func isFaultOfCode(err error) bool {
	return problem.Is(err, problem.VerifyFailed) || problem.Is(err, problem.PrepareFailed) || problem.Is(err, problem.PostCreateFailed)
}

func (b *batch) verifyFirst(ctx context.Context, count int) error {
	if b.Verify == "" {
		return nil
	}
	var names []string
	for _, l := range b.chain[:count] {
		names = append(names, l.Branch)
	}
	last := b.chain[count-1]
	b.w.Log.Info(fmt.Sprintf("Verifying %s with %s", last.Trunk, text.FirstFew(names)))
	return last.runVerify(ctx, last.built)
}

// verifyTrunk makes sure that the first branch is to blame. On a broken trunk, each branch would be blamed in turn.
func (b *batch) verifyTrunk(ctx context.Context) error {
	first := b.chain[0]
	b.w.Log.Info("Verifying " + first.Trunk + " alone")
	if err := first.runVerify(ctx, first.onto); err != nil {
		return fmt.Errorf("on %s alone, %w", first.Trunk, err)
	}
	return nil
}

// land moves trunk to the top of the chain.
func (b *batch) land(ctx context.Context) error {
	if err := b.chain[0].advance(ctx, b.top()); err != nil {
		return err
	}
	for _, l := range b.chain {
		l.noteLanded(ctx)
		b.settled = append(b.settled, Settled{Merged: l.Merged})
	}
	return nil
}
