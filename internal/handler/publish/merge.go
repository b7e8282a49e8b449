package publish

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/activework/activework/internal/forge"
	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/lineage"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/text"
)

// The forge is asked again after a pause that doubles from the first to the longest.
const (
	firstPause   = time.Second
	longestPause = 20 * time.Second
)

// merge has the forge merge the head that was first seen, once its checks pass.
func (f *finishing) merge(ctx context.Context) error {
	if !f.pull.IsOpen() {
		f.Merged = true
		return nil
	}
	if parent := f.pull.Base; !f.family.Protected(parent) && parent != f.family.RemoteTrunk() {
		return problem.New(problem.Refused, problem.Unlanded, "The pull request %d goes into %s, which is not trunk", f.Number, parent).
			Hint(problem.RunOn("finish that first", "finish", f.snap.NameOfBranch(parent)))
	}

	head, asked := f.pull.Head, false
	defer f.w.Log.Progress("")
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		if err := f.look(ctx); err != nil {
			return err
		}
		if f.pull.Head != head {
			return f.moved()
		}
		if f.pull.State == forge.Merged {
			return f.noteMerged(ctx, asked)
		}
		waiting, err := f.obstacle(asked, pause == firstPause)
		if err != nil {
			return err
		}
		if waiting != nil {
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
			return fmt.Errorf("merge the pull request %d: %w", f.Number, err)
		}
		f.w.Step("merge requested")
		asked = true
	}
}

// obstacle returns what is worth waiting for, or else as an error what is not. With neither, the merge may be asked for.
func (f *finishing) obstacle(asked, firstLook bool) (waiting *problem.Error, err error) {
	refuse := func(code problem.Code, format string, args ...any) *problem.Error {
		return problem.New(problem.Refused, code, "The pull request %d %s", f.Number, fmt.Sprintf(format, args...)).Detail("url", f.pull.URL)
	}
	names := cmp.Or(text.Some(f.pull.Unpassed), "see its page")
	switch pull := f.pull; {
	case pull.State == forge.Closed:
		return nil, refuse(problem.Unlanded, "was closed without a merge")
	case pull.State == forge.Queued:
		return refuse(problem.InProgress, "is in the merge queue"), nil
	case pull.State == forge.Draft:
		return nil, refuse(problem.InProgress, "is a draft")
	case pull.Checks == forge.Failing:
		return nil, refuse(problem.Checks, "has checks that fail: %s", names)
	case pull.Review == forge.ChangesRequested:
		return nil, refuse(problem.Checks, "has a review that asks for changes")
	case pull.Checks == forge.Pending:
		return refuse(problem.Checks, "has checks that are still running: %s", names), nil
	case asked:
		return refuse(problem.InProgress, "has not been merged yet, though that was asked for"), nil
	case pull.Checks == forge.NoChecks && firstLook && f.Wait > firstPause: // Those for a new push take a moment to appear.
		return refuse(problem.Checks, "has no checks yet"), nil
	}
	return nil, nil
}

// pause waits before the next look. If the time is up, it returns what it was waiting for.
func (f *finishing) pause(ctx context.Context, pause time.Duration, waiting *problem.Error) error {
	left := time.Until(f.deadline)
	if left <= 0 || f.DryRun && f.pull.Checks != forge.NoChecks {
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
func (f *finishing) noteMerged(ctx context.Context, asked bool) error {
	f.Merged = true
	f.MergedNow = asked
	if err := f.family.NotePull(f.name, f.pull); err != nil {
		return err
	}
	checked := f.tip // A commit that was made meanwhile has not been merged.
	err := f.fetch(ctx)
	f.tip = checked
	return err
}
