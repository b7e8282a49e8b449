package tui

import (
	"context"
	"fmt"
	"strings"

	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// plan is an action that waits for a yes. No action uses force: a refusal shows the command that would.
type plan struct {
	question string
	do       func(ctx context.Context, out *report) error
}

// planner writes to out what an action on a row would do, or returns the refusal. It changes nothing.
type planner func(ctx context.Context, out *report, r row) (*plan, error)

func lacks(r row, what string) error {
	return problem.New(problem.Usage, problem.NotFound, "%s has no %s", r.name, what)
}

func planSync(_ context.Context, out *report, r row) (*plan, error) {
	if r.worktree == nil {
		return nil, lacks(r, "worktree")
	}
	out.Info("This fetches, and rebases the branch. Undo takes it back.")
	return &plan{question: "Sync " + r.name + "?", do: func(ctx context.Context, out *report) error {
		answer, err := out.session.Sync(ctx, app.SyncRequest{Names: []string{r.name}})
		if answer != nil {
			for _, synced := range answer.All {
				out.Info(strings.TrimSuffix(fmt.Sprintf("%s: %s, %s", synced.Name, synced.Status, synced.Detail), ", "))
			}
		}
		return err
	}}, nil
}

func planUndo(ctx context.Context, out *report, r row) (*plan, error) {
	if r.worktree == nil {
		return nil, lacks(r, "worktree")
	}
	trial, err := out.session.Undo(ctx, app.UndoRequest{Name: r.name, DryRun: true})
	if err != nil {
		return nil, err
	}
	target := trial.Details.Restored
	out.Info(fmt.Sprintf("Would go back to checkpoint %s (%s, %s ago)", target.ID, target.Cause, text.Age(target.At)))
	out.Info("  changes: " + trial.Details.Difference.String())
	return &plan{question: "Undo in " + r.name + "?", do: func(ctx context.Context, out *report) error {
		// A newer checkpoint may have been taken since the question.
		undone, err := out.session.Undo(ctx, app.UndoRequest{Name: r.name, To: target.ID})
		if err != nil {
			return err
		}
		out.addOutcome(result.Outcome{Rescued: undone.Details.Rescued}, false)
		out.Info("Took " + r.name + " back to checkpoint " + undone.Restored)
		out.Info("  changed: "+undone.Details.Difference.String(), undone.Details.HintToTakeBack())
		return nil
	}}, nil
}

func planStop(_ context.Context, out *report, r row) (*plan, error) {
	if r.agent().IsRunning() {
		return planStopAgent(out, r), nil
	}
	if r.task == nil {
		return nil, lacks(r, "task")
	}
	out.Info("Its agent is ended, and its work is kept.")
	return &plan{question: "Stop the task " + r.task.ID + "?", do: func(ctx context.Context, out *report) error {
		answer, err := out.session.Stop(ctx, []string{r.task.ID})
		if answer != nil {
			for _, stopped := range answer.Tasks {
				out.Info(strings.TrimSuffix(fmt.Sprintf("%s: %s, %s", stopped.ID, stopped.Status, stopped.Detail), ", "))
			}
		}
		return err
	}}, nil
}

func planRelease(_ context.Context, out *report, r row) (*plan, error) {
	if r.claim == nil {
		return nil, lacks(r, "claim")
	}
	if r.sharesID { // A release goes by the id, and might end the other claim.
		return nil, problem.New(problem.Usage, problem.Ambiguous, "more than one claim has the id %s", r.name).Hint(problem.Run("list them", "status"))
	}
	out.Info("It is held by " + r.owner() + ". No file is removed.")
	return &plan{question: "Release the claim " + r.claim.ID + "?", do: func(ctx context.Context, out *report) error {
		released, err := out.session.Release(ctx, r.name, app.ReleaseRequest{})
		switch {
		case err != nil:
			return err
		case len(released.Released) == 0:
			out.Info("Nothing to release: there is no claim on " + r.name)
		default:
			out.Info("Released claim " + strings.Join(released.Released, ", "))
		}
		return nil
	}}, nil
}

// planRemove is release-and-cleanup for a claimed worktree, and otherwise worktree-remove.
func planRemove(ctx context.Context, out *report, r row) (*plan, error) {
	if r.worktree == nil {
		return nil, lacks(r, "worktree")
	}
	remove := func(ctx context.Context, out *report, dryRun bool) error {
		req := app.RemoveRequest{DryRun: dryRun}
		if r.claim != nil {
			req.Release = new(app.ReleaseRequest)
		}
		answer, err := out.session.Remove(ctx, r.name, req)
		if answer == nil {
			return err
		}
		if err != nil {
			answer.Details.Kept = nil // The refusal lists the reasons.
		} else if answer.Details.Empty() {
			out.Info("Nothing to remove for " + r.name)
		}
		out.addOutcome(answer.Details, dryRun)
		return err
	}
	if err := remove(ctx, out, true); err != nil {
		return nil, err
	}
	return &plan{question: "Remove " + r.name + "?", do: func(ctx context.Context, out *report) error { return remove(ctx, out, false) }}, nil
}
