package merge

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/keep/swap"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/text"
)

// Candidate is a branch that is offered to a batch.
type Candidate struct {
	Branch string
	// Needs lists the branches of earlier candidates that this branch depends on. It lands only if they do.
	Needs []string
}

// BatchResult is what a batch did with one branch. The branch has landed or needed no merge, unless Err is set.
type BatchResult struct {
	Merged
	Err error
}

// LandBatch builds each branch on top of those before it, verifies the whole once, and moves trunk once. If verify
// fails, it bisects to the first branch that breaks it, and lands the branches before that one.
//
// It returns a result for at least one candidate. The caller offers the others again, as the next batch.
func LandBatch(ctx context.Context, w *workspace.Workspace, candidates []Candidate, req Request) []BatchResult {
	turn, err := waitTurn(ctx, w)
	if err != nil {
		return []BatchResult{{Merged: Merged{Branch: candidates[0].Branch}, Err: err}}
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
		return b.results
	}
}

// batch is one try at landing several branches together.
type batch struct {
	Request
	w *workspace.Workspace
	// chain has the branches that were built, each on the result of the one before.
	chain   []*landing
	results []BatchResult
}

// errNextBatch leaves a branch for the next batch, because what it adds is clear only once the chain has landed.
var errNextBatch = errors.New("it must wait for the branches before it")

// top returns the last commit of the chain. It returns "" if the chain is empty, and outside a batch.
func (b *batch) top() string {
	if b == nil || len(b.chain) == 0 {
		return ""
	}
	return b.chain[len(b.chain)-1].built
}

// isMissing reports whether a branch is not in the chain.
func (b *batch) isMissing(branch string) bool {
	return !slices.ContainsFunc(b.chain, func(l *landing) bool { return l.Branch == branch })
}

func (b *batch) fail(l *landing, err error) {
	b.results = append(b.results, BatchResult{Merged: l.Merged, Err: err})
}

// build makes the chain. A branch that fails on top of others is left for the next batch, because the cause may be
// a branch that will not land.
func (b *batch) build(ctx context.Context, candidates []Candidate) {
	for _, candidate := range candidates {
		if slices.ContainsFunc(candidate.Needs, b.isMissing) {
			continue
		}
		l := &landing{Request: b.Request, w: b.w, repo: b.w.Repo, Merged: Merged{Branch: candidate.Branch}, batch: b}
		err := l.run(ctx)
		switch {
		case err == nil && l.Already:
			b.results = append(b.results, BatchResult{Merged: l.Merged})
		case err == nil:
			b.chain = append(b.chain, l)
		case len(b.chain) == 0:
			b.fail(l, l.explainConflict(err))
		}
		if ctx.Err() != nil {
			return
		}
		// No hook of a later branch may run on top of unread code.
		if err == nil && l.unread {
			return
		}
	}
}

// checkIndependent returns errNextBatch if the chain already contains the branch's tip, or if the branch shares
// commits with an earlier branch that the chain has squashed or rebased.
func (l *landing) checkIndependent(ctx context.Context) error {
	if l.batch.top() == "" {
		return nil
	}
	if slices.Contains(l.forks, l.Tip) {
		return errNextBatch
	}
	var rewrittenTips []string
	for _, earlier := range l.batch.chain {
		if !earlier.keepsHistory() {
			rewrittenTips = append(rewrittenTips, earlier.Tip)
		}
	}
	if len(rewrittenTips) == 0 {
		return nil
	}
	all, err := l.repo.Log(ctx, []string{l.Tip}, []string{l.onto})
	if err != nil {
		return fmt.Errorf("list the commits of %s: %w", l.Branch, err)
	}
	own, err := l.repo.Log(ctx, []string{l.Tip}, append(rewrittenTips, l.onto))
	if err != nil {
		return fmt.Errorf("list the commits that only %s has: %w", l.Branch, err)
	}
	if len(own) < len(all) {
		return errNextBatch
	}
	return nil
}

// verifyAndLand verifies the chain, and lands the branches before the first one that fails. If it returns an error,
// that error applies to every branch that is still in the chain.
func (b *batch) verifyAndLand(ctx context.Context) error {
	if err := b.cutAtFirstFailure(ctx); err != nil {
		return err
	}
	if len(b.chain) == 0 {
		return nil
	}
	for _, l := range b.chain {
		if l.Verify == "" && !l.ranCommitHooks {
			continue
		}
		// Someone may have edited a worktree while verify or the commit hooks ran. Then nothing lands in this batch,
		// because the other branches were verified only together with that one.
		if err := l.checkCanLand(ctx); err != nil {
			b.fail(l, err)
			return nil
		}
	}
	return b.land(ctx)
}

// cutAtFirstFailure records the failure of the first branch that breaks verify. It takes that branch and all later
// ones out of the chain.
func (b *batch) cutAtFirstFailure(ctx context.Context) error {
	found, err := bisect(len(b.chain), func(count int) error { return b.verifyFirst(ctx, count) })
	if err != nil {
		return err
	}
	if found.failure == nil {
		return nil
	}
	if found.passing == 0 && len(b.chain) > 1 {
		if err := b.verifyTrunk(ctx); err != nil {
			return err
		}
	}
	b.fail(b.chain[found.passing], found.failure)
	b.chain = b.chain[:found.passing]
	return nil
}

// verifyFirst runs verify on trunk with the first count branches of the chain.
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

// trunkFailure is a failure of verify on trunk alone, for which no branch is to blame.
type trunkFailure struct{ error }

func (f trunkFailure) Unwrap() error { return f.error }

// verifyTrunk runs verify on trunk alone, before the first branch is blamed. Without this check, a broken trunk would
// get each branch blamed in turn.
func (b *batch) verifyTrunk(ctx context.Context) error {
	first := b.chain[0]
	b.w.Log.Info("Verifying " + first.Trunk + " alone")
	if err := first.runVerify(ctx, first.onto); err != nil {
		return trunkFailure{fmt.Errorf("on %s alone, %w", first.Trunk, err)}
	}
	return nil
}

// land moves trunk to the top of the chain. Git's post-merge hook runs once, for the whole batch.
func (b *batch) land(ctx context.Context) error {
	ranHooks, err := b.chain[0].advance(ctx, b.top())
	if err != nil {
		return err
	}
	for _, l := range b.chain {
		if ranHooks {
			if err := l.checkStillOnTrunk(ctx); err != nil {
				b.fail(l, err)
				continue
			}
		}
		l.noteLanded(ctx)
		b.results = append(b.results, BatchResult{Merged: l.Merged})
	}
	return nil
}
