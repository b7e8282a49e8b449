package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/claims"
	"github.com/activework/activework/internal/claude"
	"github.com/activework/activework/internal/disk"
	workspace "github.com/activework/activework/internal/operations"
	"github.com/activework/activework/internal/operations/guard"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/rescue"
)

func (a *app) hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook claude",
		Short: "Handle a Claude Code hook event, read from stdin",
		Args:  cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs), ValidArgs: []string{"claude"},
		RunE: func(cmd *cobra.Command, _ []string) error {
			event, err := claude.Read(a.env.Stdin)
			if err == nil {
				a.owner = event.Owner()
				err = a.handle(cmd.Context(), event)
			}
			if err == nil {
				return nil
			}
			failure := problem.From(err)
			if failure.Kind == problem.Usage { // To Claude Code, exit code 2 means "block".
				failure.Kind = problem.Failed
			}
			return failure
		},
	}
}

// openAny opens the first of the folders that is in a repository.
func (a *app) openAny(ctx context.Context, dirs ...string) (w *workspace.Workspace, err error) {
	given := a.dirs
	for _, dir := range append(dirs, os.Getenv("CLAUDE_PROJECT_DIR"), ".") {
		if a.dirs = append(slices.Clip(given), dir); dir != "" {
			if w, err = a.open(ctx); !problem.Is(err, problem.NoRepository) {
				break
			}
		}
	}
	return w, err
}

func (a *app) handle(ctx context.Context, event claude.Event) error {
	switch event.Name {
	case claude.WorktreeCreate:
		w, err := a.openAny(ctx, event.Cwd)
		if err = cmp.Or(err, workspace.CheckName(event.Worktree)); err != nil {
			return err
		}
		created, err := w.Create(ctx, event.Worktree, workspace.CreateOptions{})
		a.showCreated(w, created)
		return err
	case claude.WorktreeRemove:
		return a.removeForAgent(ctx, event)
	case claude.SessionStart, claude.SessionEnd:
		// These cannot block, so a failure is only worth a warning.
		if err := a.followSession(ctx, event); err != nil && !problem.Is(err, problem.NoRepository) {
			a.Warn(err.Error())
		}
	}
	return nil
}

func (a *app) removeForAgent(ctx context.Context, event claude.Event) error {
	if event.Path == "" {
		return errors.New("the event has no worktree_path")
	}
	path := disk.Real(disk.Abs(event.Cwd, event.Path))
	gone := !disk.Exists(path) || rescue.IsHusk(path)
	w, err := a.openAny(ctx, path, event.Cwd)
	var active []claims.Claim
	if err == nil {
		active, err = w.Claims(ctx)
	}
	for _, claim := range active {
		if err == nil && claim.Path == path && claim.Owner == w.Owner() {
			_, err = w.Release(ctx, claim.ID, workspace.ReleaseOptions{})
		}
	}
	if err == nil {
		var outcome workspace.Outcome
		if outcome, err = w.Remove(ctx, path, workspace.RemoveOptions{}); err == nil {
			a.showOutcome(a.say, outcome, false)
		}
	}
	if gone {
		return nil
	}
	return err
}

func (a *app) followSession(ctx context.Context, event claude.Event) error {
	if os.Getenv("AW_ATTEMPT") != "" {
		return nil // The agent is a task's, and the run holds its claim.
	}
	if event.Name == claude.SessionEnd {
		a.env.Patience = time.Second // The hook has one and a half.
	} else if err := event.ExportOwner(); err != nil {
		a.Warn(err.Error())
	}
	w, err := a.openAny(ctx, event.Cwd)
	if err != nil {
		return err
	}
	if event.Name == claude.SessionStart {
		return a.startSession(ctx, w, event)
	}
	active, err := w.Claims(ctx)
	switch {
	case !slices.ContainsFunc(active, func(c claims.Claim) bool { return c.Owner == w.Owner() }):
	case event.Continues():
		err = event.LeaveHandover(w.State())
	default:
		err = w.ReleaseOwn(ctx)
	}
	return err
}

// briefingLimit keeps what the agent is told below the 10,000 characters that it is shown.
const briefingLimit = 9000

func (a *app) startSession(ctx context.Context, w *workspace.Workspace, event claude.Event) error {
	if event.Continues() {
		if previous := event.TakeHandover(w.State()); previous != "" {
			if err := w.Transfer(ctx, previous); err != nil {
				return err
			}
		}
	}
	if here, err := w.Locate(ctx, "", workspace.LocateOptions{Here: true}); err == nil && !here.Main {
		if _, err := w.Claim(ctx, here.Path, workspace.ClaimOptions{}); err != nil {
			a.say("You are in the worktree " + here.Name + ", but it is not yours: " + err.Error())
		}
	}
	active, err := w.Claims(ctx)
	if err != nil {
		return err
	}
	a.say(fmt.Sprintf("activework: you are %s. Active claims: %d. Leave other owners' worktrees alone.", w.Owner(), len(active)))
	room := briefingLimit
	for i, claim := range active {
		line := fmt.Sprintf("- %.80s (%.120s): %.200s", claim.ID, cmp.Or(a.short(claim.Path), "no worktree"), guard.Holder(claim))
		if room -= len(line) + 1; room < 0 {
			a.say(fmt.Sprintf("- and %d more; see: aw status", len(active)-i))
			break
		}
		a.say(line)
	}
	return nil
}
