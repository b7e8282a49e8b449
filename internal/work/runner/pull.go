package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/publish"
	"github.com/activework/activework/internal/branch/syncing"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/work/flow"
	"github.com/activework/activework/internal/work/task"
)

// follows reports whether the run's tasks wait for the checks and reviews of their pull requests.
func (r *run) follows() bool { return r.PR && (r.Wait > 0 || r.Merge) }

// prepareForPulls finds the forge, and learns which pull requests have been merged since the last run.
func (r *run) prepareForPulls(ctx context.Context, v *view.View) error {
	branches, err := trunk.FetchAndList(ctx, r.w, !r.DryRun)
	if err != nil {
		return err
	}
	family := lineage.New(v, branches)
	if r.hub, err = family.Hub(ctx); err != nil {
		return err
	}
	switch {
	case r.hub.Remote == "":
		return problem.New(problem.Failed, problem.NotFound, "this repository has no remote, and so no pull requests: use --merge without --pr")
	case r.hub.Forge == nil && r.follows():
		return problem.New(problem.Failed, problem.Forge, "following a pull request takes %s", r.hub.Repository.Needs())
	case r.store.Exists() && !r.DryRun:
		family.RefreshPulls(ctx)
	}
	return nil
}

// propose pushes the task's branch, and opens or updates its pull request.
func (a *attempt) propose(ctx context.Context) (flow.Event, error) {
	// Release the claim, so that other tasks can work on the same files while this one waits.
	if _, err := a.unclaim(ctx); err != nil {
		return flow.Event{}, err
	}
	req := publish.ProposeRequest{Name: git.Heads + a.Branch}
	if a.Pull == nil {
		req.Title = a.subject()
	}
	var proposed []*publish.Proposed
	err := a.run.onForge(ctx, func() (err error) {
		proposed, err = publish.Propose(ctx, a.w, req, CheckTaskCommits)
		return err
	})
	if err != nil {
		return a.rejectWithHints(err), context.Cause(ctx)
	}
	done := proposed[0]
	a.Pull = &task.Pull{Number: done.Number, URL: done.URL, Tip: a.Tip, Base: done.Base}
	a.record()
	detail := fmt.Sprintf("its pull request is %s", done.URL)
	if done.Number == 0 {
		detail = strings.TrimSpace(fmt.Sprintf("it was pushed; opening its pull request takes %s %s", done.ForgeNeeds, done.URL))
	}
	if a.run.follows() {
		a.log.Info(detail)
	}
	return flow.Event{Kind: flow.Proposed, Detail: detail}, nil
}

// onForge takes a step that fetches, pushes or merges. Such steps take turns, as forges ask of their clients. One that
// meets an outage or a rate limit is repeated for as long as the run may wait.
func (r *run) onForge(ctx context.Context, step func() error) error {
	r.forgeTurn.Lock()
	defer r.forgeTurn.Unlock()
	return publish.Patiently(ctx, r.w, r.Wait, step)
}

// rejectWithHints returns the event for a refusal that only a person can answer. It keeps the refusal's first hint.
func (a *attempt) rejectWithHints(failure error) flow.Event {
	detail := problem.Summary(failure)
	if hints := problem.From(failure).Hints; len(hints) > 0 {
		detail += " (" + hints[0].Label + ": " + a.run.log.formatHint(hints[0]) + ")"
	}
	return flow.Event{Kind: flow.Rejected, Detail: detail}
}

// sync moves the task's branch onto what its pull request goes into.
func (a *attempt) sync(ctx context.Context) (flow.Event, error) {
	var results []syncing.Synced
	err := a.run.onForge(ctx, func() (err error) {
		results, err = syncing.Sync(ctx, a.w, syncing.Request{Names: []string{git.Heads + a.Branch}})
		return err
	})
	at := slices.IndexFunc(results, func(result syncing.Synced) bool { return result.Branch == a.Branch })
	if at < 0 {
		return flow.Event{}, cmp.Or(err, fmt.Errorf("its branch %s could not be synced", a.Branch))
	}
	switch result := results[at]; {
	case result.Status == syncing.Conflict:
		return a.rejectConflict(fmt.Sprintf("%s conflicts with %s in %s", a.Branch, result.Onto, text.FirstFew(result.Files)), result.Onto), nil
	case result.Status == syncing.Skipped:
		return flow.Event{Kind: flow.Rejected, Detail: "its branch could not be synced: " + result.Detail}, nil
	case result.Status == syncing.Current && a.upToDateTip == a.Tip:
		return flow.Event{Kind: flow.Rejected, Detail: fmt.Sprintf("the forge wants the pull request %d brought up to date, but its branch is", a.Pull.Number)}, nil
	case result.Status == syncing.Current:
		a.upToDateTip = a.Tip
	default:
		a.log.Info("synced with " + result.Onto)
	}
	return flow.Event{Kind: flow.Synced}, nil
}

// finishPull merges the task's pull request, unless it is merged already, and removes its branches.
func (a *attempt) finishPull(ctx context.Context) (flow.Event, error) {
	// Remove the worktree first, because publish.Finish would mistake set-up's files for unpushed work.
	if err := a.removeOwn(ctx, flow.KeepBranch, "work"); err != nil {
		return flow.Event{}, cleanupFailed(err)
	}
	var done *publish.Finished
	err := a.run.onForge(ctx, func() (err error) {
		done, err = publish.Finish(ctx, a.w, publish.FinishRequest{Name: git.Heads + a.Branch})
		return err
	})
	if done != nil {
		a.log.outcome(done.Outcome)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return flow.Event{}, context.Cause(ctx)
	case done != nil && done.Merged && err != nil:
		a.log.Warn(problem.Summary(err), problem.From(err).Hints...)
	case problem.Is(err, problem.Conflict): // Another pull request was merged just before.
		return flow.Event{Kind: flow.FellBehind}, nil
	case problem.Is(err, problem.InProgress) && a.run.follows(): // It is in the merge queue, or the forge needs a moment.
		return flow.Event{Kind: flow.Proposed}, nil
	case err != nil:
		return a.rejectWithHints(err), nil
	}
	branches, err := trunk.List(ctx, a.w)
	if err != nil {
		return flow.Event{}, err
	}
	a.Tip = cmp.Or(branches.PushedTrunk(), a.Tip)
	return flow.Event{Kind: flow.Landed, Detail: fmt.Sprintf("merged as pull request %d", a.Pull.Number)}, nil
}
