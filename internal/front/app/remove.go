package app

import (
	"context"
	"errors"
	"slices"

	"github.com/activework/activework/internal/claims/share"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/keep/restore"
	"github.com/activework/activework/internal/keep/upkeep"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/work/runner"
	"github.com/activework/activework/internal/worktree/cleanup"
	"github.com/activework/activework/internal/worktree/remove"
)

type (
	// RemoveRequest adjusts Remove.
	RemoveRequest = remove.Request
	// CleanupRequest adjusts Cleanup.
	CleanupRequest = cleanup.Request
	// RestoreRequest says what Restore brings back.
	RestoreRequest = restore.Request
)

// Remove removes a worktree, and with req.Release its claim too. The name may be "".
func (s *Session) Remove(ctx context.Context, name string, req RemoveRequest) (*api.Outcome, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	outcome, err := remove.ByName(ctx, w, name, req)
	sendUnlessDry(ctx, w, req.DryRun)
	return s.front.Outcome(outcome, req.DryRun), err
}

// RemoveEach is Remove for several names. It goes on past a refusal or a failure, and reports them all in the end.
// It calls done after each name.
func (s *Session) RemoveEach(ctx context.Context, names []string, req RemoveRequest, done func(name string, outcome result.Outcome, err error)) (*api.Outcome, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	var all result.Outcome
	var failures []*problem.Error
	for i, name := range names {
		if ctx.Err() != nil || slices.Contains(names[:i], name) {
			continue
		}
		outcome, err := remove.ByName(ctx, w, name, req)
		all.Add(outcome)
		done(name, outcome, err)
		if err == nil {
			continue
		}
		failure := problem.From(err)
		failures = append(append(failures, failure), failure.Also...)
		if failure.Code == problem.BadUsage { // The flags are as wrong for the next name.
			break
		}
	}
	sendUnlessDry(ctx, w, req.DryRun)
	answer := s.front.Outcome(all, req.DryRun)
	if len(failures) > 0 {
		return answer, problem.Join(failures)
	}
	return answer, context.Cause(ctx)
}

// Cleanup winds up dead task runs, and removes everything that is safe to remove.
func (s *Session) Cleanup(ctx context.Context, req CleanupRequest) (*api.Outcome, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	woundUp, runErr := runner.Cleanup(ctx, w, runner.CleanupOptions{Purge: req.Purge, DryRun: req.DryRun}, s.front.Spell)
	outcome, err := cleanup.Sweep(ctx, w, req, woundUp.Outcome)
	sendUnlessDry(ctx, w, req.DryRun)
	answer := s.front.Outcome(outcome, req.DryRun)
	answer.WoundUp = woundUp.Tasks
	suggestMerge(ctx, w)
	if err != nil { // Whatever stopped runner.Cleanup has stopped the sweep too, so one error is enough.
		return answer, err
	}
	return answer, runErr
}

// Restore brings back a rescue.
func (s *Session) Restore(ctx context.Context, req RestoreRequest) (*api.Restored, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	restored, err := restore.Restore(ctx, w, req)
	if restored == nil {
		return nil, err
	}
	return &api.Restored{
		Name: restored.Name, Path: restored.Path, Branch: restored.Branch,
		Saved: restored.Saved, Older: restored.Older, Next: restored.Next,
	}, err
}

// Rescues lists what Restore can bring back, newest first.
func (s *Session) Rescues(ctx context.Context) (*api.Rescues, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	entries, err := restore.List(ctx, w)
	if err != nil {
		return nil, err
	}
	answer := &api.Rescues{Rescues: api.Each(entries, api.NewRescue), History: []api.Removal{}}
	v, err := view.LoadWorktrees(ctx, w)
	if err != nil { // The rescues matter most when the rest is in a bad way.
		w.Log.Warn("cannot list the kept history: " + err.Error())
		return answer, nil //nolint:nilerr // It was reported.
	}
	answer.History = api.Each(slices.Concat(restore.DeletedFolders(v), restore.Histories(v)), api.NewRemoval)
	return answer, nil
}

// History lists what is kept of the removals that needed no rescue, newest first.
func (s *Session) History(ctx context.Context) (*api.History, error) {
	v, err := s.read(ctx)
	if err != nil {
		return nil, err
	}
	return &api.History{History: api.Each(restore.Histories(v), api.NewRemoval)}, nil
}

// Reap does the deleting, packing and expiring that other commands have left to the background.
func (s *Session) Reap(ctx context.Context) error {
	w, err := s.begin(ctx)
	if err != nil {
		return err
	}
	err = upkeep.Background(ctx, w)
	if share.WasLeftForLater(w) {
		err = errors.Join(err, share.SendOrFail(ctx, w))
	}
	return err
}

// Tidy finishes interrupted commands and deletes the husks that no process is in, as every change does.
func (s *Session) Tidy(ctx context.Context) error {
	w, err := s.begin(ctx)
	if err != nil {
		return err
	}
	return txn.Change(ctx, w, func(context.Context, *txn.Tx) error { return nil })
}
