package publish

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// The pause between two requests to the forge starts at firstPause, and doubles up to longestPause.
const (
	firstPause   = time.Second
	longestPause = 20 * time.Second
)

// checksAppearWithin is how long --wait gives the checks of a new push to show up.
const checksAppearWithin = 15 * time.Second

// mergeAttempt is what has been seen and done while waiting for a merge.
type mergeAttempt struct {
	// firstHead is the head that the forge reported first. It may be from before the last push.
	firstHead            string
	requested, wasQueued bool
}

// merge waits for the checks to pass, and asks the forge to merge. Only the commit in f.head may be merged.
func (f *finishing) merge(ctx context.Context) error {
	if !f.pull.IsOpen() {
		f.Merged = true
		return nil
	}

	attempt := mergeAttempt{firstHead: f.pull.Head}
	defer f.w.Log.Progress("")
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		if err := f.refreshPull(ctx); err != nil {
			return err
		}
		if f.isMerged() {
			f.MergedNow = attempt.requested
			return f.noteMerged(ctx)
		}
		waiting, err := f.whyNotMergeable(attempt)
		if err != nil {
			return err
		}
		if waiting != nil {
			attempt.wasQueued = f.pull.State == forge.Queued
			if err := f.pause(ctx, pause, waiting); err != nil {
				return err
			}
			continue
		}
		if f.DryRun {
			f.MergedNow = true
			return nil
		}

		f.w.Step("checks passed")
		err = f.w.OnNetwork(ctx, lineage.ForgeLimit, func(ctx context.Context, _ git.Git) error { return f.hub.Merge(ctx, f.pull, f.Method) })
		if err != nil {
			return f.afterFailedMerge(ctx, err)
		}
		f.w.Step("merge requested")
		attempt.requested = true
	}
}

func (f *finishing) isMerged() bool { return f.pull.State == forge.Merged && f.pull.Head == f.head }

// afterFailedMerge checks whether the pull request was merged after all. The forge's answer may have been lost, or
// someone else may have merged it first.
func (f *finishing) afterFailedMerge(ctx context.Context, failure error) error {
	if f.refreshPull(ctx) == nil {
		if f.isMerged() {
			return f.noteMerged(ctx)
		}
		if f.pull.Head != f.head {
			return f.refuseNewCommit()
		}
	}
	return fmt.Errorf("merge the pull request %d: %w", f.Number, failure)
}

// whyNotMergeable says why the pull request cannot be merged now. Waiting is a reason that may pass, and err is a reason
// that will not. If both are nil, the merge can go ahead.
func (f *finishing) whyNotMergeable(attempt mergeAttempt) (waiting *problem.Error, err error) {
	refuse := func(code problem.Code, format string, args ...any) *problem.Error {
		return problem.New(problem.Refused, code, "The pull request %d %s", f.Number, fmt.Sprintf(format, args...)).Detail("url", f.pull.URL)
	}
	names := cmp.Or(text.FirstFew(f.pull.Unpassed), "see its page")
	switch pull := f.pull; {
	case pull.State == forge.Closed:
		return nil, refuse(problem.Unlanded, "was closed without a merge")
	case pull.State == forge.Merged:
		return nil, refuse(problem.Behind, "was merged by someone else, at another commit").
			Hint(problem.RunOn("clean up, if that has all the work", "finish", f.target.Name))
	case pull.Head != f.head && pull.Head != attempt.firstHead:
		return nil, f.refuseNewCommit()
	case !f.family.Protected(pull.Base) && pull.Base != f.family.RemoteTrunk():
		return nil, refuse(problem.Unlanded, "goes into %s, which is not trunk", pull.Base).
			Hint(problem.RunOn("finish that first", "finish", f.view.NameOfBranch(pull.Base)))
	case pull.Head != f.head:
		return refuse(problem.InProgress, "does not show the last push yet"), nil
	case pull.State == forge.Queued:
		return refuse(problem.InProgress, "is in the merge queue"), nil
	case attempt.wasQueued:
		return nil, refuse(problem.Checks, "was taken out of the merge queue")
	case pull.State == forge.Draft:
		return nil, refuse(problem.InProgress, "is a draft")
	case pull.NeedsSync:
		return nil, refuse(problem.Conflict, "cannot be merged until it has taken in %s", pull.Base).
			Hint(problem.RunOn("do that", "sync", f.target.Name))
	case pull.Checks == forge.Failing:
		return nil, refuse(problem.Checks, "has checks that fail: %s", names)
	case pull.Review == forge.ChangesRequested:
		return nil, refuse(problem.Checks, "has a review that asks for changes")
	case pull.Checks == forge.Pending:
		return refuse(problem.Checks, "has checks that are still running: %s", names), nil
	case pull.Review == forge.ReviewRequired: // With a merge queue, gh would leave it to be merged later, unwatched.
		return refuse(problem.Checks, "needs an approving review"), nil
	case attempt.requested:
		return refuse(problem.InProgress, "has not been merged yet, though that was asked for"), nil
	case pull.Checks == forge.NoChecks && !f.DryRun && time.Since(f.started) < min(f.Wait, checksAppearWithin):
		return refuse(problem.Checks, "has no checks yet"), nil
	}
	return nil, nil
}

// pause waits before the forge is asked again. If the time is up, it returns the reason for waiting as the error.
func (f *finishing) pause(ctx context.Context, pause time.Duration, waiting *problem.Error) error {
	left := f.Wait - time.Since(f.started)
	if left <= 0 || f.DryRun {
		return waiting.Hint(problem.RunOn("wait for it", "finish", f.target.Name, f.waitFlags()...))
	}
	f.w.Log.Progress("Waiting: " + waiting.Message)
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(min(pause, left)):
		return nil
	}
}

func (f *finishing) waitFlags() []string {
	if f.Method == forge.DefaultMethod {
		return []string{"--wait=30m"}
	}
	return []string{"--" + string(f.Method), "--wait=30m"}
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
