package publish

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// checksAppearWithin is how long --wait gives a first check to show up, where there is no sign of CI.
const checksAppearWithin = 15 * time.Second

// mergeAttempt is what has been seen and done while waiting for a merge.
type mergeAttempt struct {
	// firstHead is the head that the forge reported first. It may be from before the last push.
	firstHead            string
	requested, wasQueued bool
	// checkedBase is the base against which the commits have been checked.
	checkedBase string
}

// merge waits for the checks to pass, and asks the forge to merge. Only the commit in f.head may be merged.
// If the time runs out, a queued pull request stays in the merge queue, and a later finish cleans up.
func (f *finishing) merge(ctx context.Context) error {
	if !f.pull.IsOpen() {
		f.Merged = true
		return nil
	}
	if err := f.hub.Repository.CheckMethod(f.Method); err != nil {
		return err
	}
	attempt := mergeAttempt{firstHead: f.pull.Head}
	err := f.patience.retry(ctx, func(ctx context.Context) error { return f.tryMerge(ctx, &attempt) })
	if refused, ok := errors.AsType[*refusal](err); ok {
		return f.explain(ctx, refused.Verdict)
	}
	return err
}

// tryMerge looks at the pull request once, and merges it if it is ready.
func (f *finishing) tryMerge(ctx context.Context, attempt *mergeAttempt) error {
	if err := f.refreshPull(ctx); err != nil {
		return err
	}
	if f.isMerged() {
		f.MergedNow = attempt.requested
		return f.noteMerged(ctx)
	}
	if f.Check != nil {
		if err := f.Check(f.name); err != nil {
			return err
		}
	}
	if err := f.checkCommits(ctx, attempt); err != nil {
		return err
	}
	if err := f.checkMergeable(attempt); err != nil {
		return err
	}
	if f.DryRun {
		f.MergedNow = true
		return nil
	}

	f.w.Step("checks passed")
	err := f.w.OnNetwork(ctx, lineage.ForgeLimit, func(ctx context.Context, _ git.Git) error { return f.hub.Merge(ctx, f.pull, f.Method) })
	if err != nil {
		return f.afterFailedMerge(ctx, attempt, err)
	}
	f.w.Step("merge requested")
	attempt.requested = true
	return f.tryMerge(ctx, attempt) // This does not ask for the merge again.
}

func (f *finishing) goesIntoTrunkOrProtected() bool {
	return f.family.Protected(f.pull.Base) || f.pull.Base == f.family.RemoteTrunk()
}

// checkCommits refuses to land commits that are not the branch's own. It names those that others have added.
func (f *finishing) checkCommits(ctx context.Context, attempt *mergeAttempt) error {
	if !f.pull.IsOpen() || !f.goesIntoTrunkOrProtected() || attempt.checkedBase == f.pull.Base {
		return nil
	}
	allowed, err := lineage.ResolveAllowed(ctx, f.w, f.Allow)
	if err != nil {
		return err
	}
	base := trunk.RemoteBranch{Remote: f.hub.Remote, Branch: f.pull.Base}
	if base.Tip = f.family.Refs[base.Ref()].OID; base.Tip == "" {
		head, err := lineage.FetchHead(ctx, f.w, base.Remote, git.Heads+base.Branch)
		if err != nil {
			return err
		}
		base.Tip = head.Commit
	}
	if err := f.family.CheckMerging(ctx, lineage.Merging{Branch: f.name, Head: f.head, Base: base, Allowed: allowed}); err != nil {
		return err
	}
	attempt.checkedBase = base.Branch
	theirs, err := f.w.Repo.Picks(ctx, f.head, f.tip, base.Tip)
	if len(theirs) > 0 {
		f.w.Log.Warn(fmt.Sprintf("the pull request also has %s that %s has not taken in: %s", text.Count(len(theirs), "commit"), f.name, lineage.Describe(theirs)))
	}
	return err
}

func (f *finishing) isMerged() bool { return f.pull.State == forge.Merged && f.pull.Head == f.head }

// afterFailedMerge looks at the pull request again. The forge's answer may have been lost, someone else may have
// merged it first, or it may now show a cause that the answer did not name.
func (f *finishing) afterFailedMerge(ctx context.Context, attempt *mergeAttempt, failure error) error {
	if f.refreshPull(ctx) == nil {
		if f.isMerged() {
			return f.noteMerged(ctx)
		}
		if f.pull.Head != f.head {
			return f.refuseNewCommit()
		}
		if err := f.checkMergeable(attempt); err != nil {
			return err
		}
	}
	known := f.pull
	switch {
	case errors.Is(failure, forge.ErrStillChecking):
		known.Block = forge.StillChecking
	case errors.Is(failure, forge.ErrNeedsSync):
		known.NeedsSync = true
	default:
		return fmt.Errorf("merge the pull request %d: %w", f.Number, failure)
	}
	return &refusal{f.Number, forge.Judge(known, f.terms())}
}

func (f *finishing) terms() forge.Terms {
	return forge.Terms{Head: f.head, Method: f.Method, SkipChecks: f.NoChecks}
}

// checkMergeable returns nil if the merge can go ahead. It adds what only this command knows to the verdict of forge.Judge.
func (f *finishing) checkMergeable(attempt *mergeAttempt) error {
	pull := f.pull
	verdict := forge.Judge(pull, f.terms())
	wasQueued := attempt.wasQueued
	attempt.wasQueued = verdict.Cause == forge.IsQueued
	switch {
	case pull.State == forge.Closed: // Judge's refusal stands.
	case pull.State == forge.Merged:
		return f.refuse(problem.Behind, "was merged by someone else, at another commit").
			Hint(problem.RunOn("clean up, if that has all the work", "finish", f.target.Name))
	case pull.Head != f.head && pull.Head != attempt.firstHead:
		return f.refuseNewCommit()
	case !f.goesIntoTrunkOrProtected():
		return f.refuse(problem.Unlanded, "goes into "+pull.Base+", which is not trunk").
			Hint(problem.RunOn("finish that first", "finish", f.view.NameOfBranch(pull.Base)))
	case wasQueued && !attempt.wasQueued:
		return f.refuse(problem.Checks, "was taken out of the merge queue")
	case verdict.Decision != forge.MayMerge: // Judge's verdict stands.
	case attempt.requested:
		verdict = forge.Verdict{Decision: forge.MustWait, Cause: forge.IsSettling, Reason: "has not been merged yet, though that was asked for"}
	case pull.Checks == forge.NoChecks && !f.NoChecks && f.patience.elapsed() < min(f.patience.limit, checksAppearWithin):
		verdict = forge.Verdict{Decision: forge.MustWait, Cause: forge.ChecksMissing, Reason: "has no checks yet"}
	default:
		return nil
	}
	return &refusal{f.Number, verdict}
}

// noteMerged remembers the merge, and fetches its result.
func (f *finishing) noteMerged(ctx context.Context) error {
	f.Merged = true
	if err := f.family.NotePull(f.name, f.pull); err != nil {
		return fmt.Errorf("record that the pull request %d was merged: %w", f.Number, err)
	}
	checked := f.tip // A commit that was made meanwhile has not been merged.
	err := f.fetch(ctx)
	f.tip = checked
	return err
}
