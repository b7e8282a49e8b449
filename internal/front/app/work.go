package app

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/activework/activework/internal/agents/headless"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/work/runner"
	"github.com/activework/activework/internal/work/spec"
	"github.com/activework/activework/internal/work/task"
	"github.com/activework/activework/internal/worktree/hook"
)

// WorkRequest describes a run of tasks.
type WorkRequest struct {
	// Specs are Markdown files, or folders of them.
	Specs []string
	// GivenRounds overrides the configuration's rounds, or is nil.
	GivenRounds *int
	runner.Options
}

// Work runs a command once for each spec. Tasks that did not complete are an error.
func (s *Session) Work(ctx context.Context, req WorkRequest) (*api.Work, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	specs, err := loadSpecs(w.Dir, req.Specs)
	if err != nil {
		return nil, err
	}
	if err := req.check(); err != nil {
		return nil, err
	}
	if req.Push && !w.SharesClaims() {
		return nil, problem.New(problem.Usage, problem.BadUsage, "--push shares tasks through a remote: set claims_remote in .activework.yaml")
	}
	if err := req.applyConfig(w); err != nil {
		return nil, err
	}
	ran, runErr := runner.Run(ctx, w, specs, req.Options, s.front.Spell)
	if !req.Offline && (!req.Push || ctx.Err() != nil) {
		sendUnlessDry(ctx, w, req.DryRun)
	}
	if len(ran.Tasks) == 0 {
		return nil, runErr
	}
	answer := &api.Work{Tasks: api.Each(ran.Tasks, api.NewTask), Log: ran.Log}
	if v, err := view.Load(context.WithoutCancel(ctx), w); err == nil { // Only the hints need it.
		answer.Tasks = s.describeTasks(context.WithoutCancel(ctx), v, ran.Tasks)
	}
	for i, t := range answer.Tasks {
		if req.DryRun && t.Status == task.Pending { // It would start, and needs nothing from the user.
			answer.Tasks[i].Next = ""
		}
	}
	switch {
	case runErr != nil:
		return answer, runErr
	case req.DryRun:
		return answer, wouldFail(ran.Tasks)
	case ran.WhyHalted != "":
		return answer, problem.New(problem.Failed, problem.Incomplete, "%s", ran.WhyHalted).
			Detail(problem.FixLabel, "run it again once the agent works, or add --retry-after 30m to wait for that")
	}
	return answer, incomplete(ran.Tasks)
}

func loadSpecs(dir string, paths []string) ([]spec.Spec, error) {
	specs, err := spec.Load(dir, paths)
	if err == nil {
		return specs, nil
	}
	for _, path := range paths {
		if _, parseErr := strconv.Atoi(path); parseErr == nil {
			return nil, problem.New(problem.Usage, problem.BadUsage, "%v; a number of tasks is written --parallel=%s", err, path)
		}
	}
	return nil, err
}

func (req *WorkRequest) check() error {
	switch {
	case req.Parallel == 0 && (req.Merge || req.BranchPrefix != ""):
		return problem.New(problem.Usage, problem.BadUsage, "--merge and --branch-prefix need branches: add --parallel, or --parallel=1 for one task at a time")
	case req.Parallel == 0 && req.Base != "":
		return problem.New(problem.Usage, problem.BadUsage, "--base needs branches: add --parallel, or --parallel=1 for one task at a time")
	case req.Push && req.Parallel == 0:
		return problem.New(problem.Usage, problem.BadUsage, "--push needs branches: add --parallel, or --parallel=1 for one task at a time")
	case req.Push && (req.Merge || req.Offline):
		return problem.New(problem.Usage, problem.BadUsage, "--push contradicts --merge and --offline, which keep the work on this machine")
	case req.Parallel == 0 && (req.PR || req.RetryAfter > 0):
		return problem.New(problem.Usage, problem.BadUsage, "--pr and --retry-after need branches: add --parallel, or --parallel=1 for one task at a time")
	case req.PR && (req.Push || req.Offline):
		return problem.New(problem.Usage, problem.BadUsage, "--pr pushes each branch itself, and so goes with neither --push nor --offline")
	case req.Wait > 0 && !req.PR:
		return problem.New(problem.Usage, problem.BadUsage, "--wait follows pull requests: add --pr")
	}
	if err := workspace.CheckName(req.BranchPrefix + "task"); err != nil {
		return fmt.Errorf("--branch-prefix: %w", err)
	}
	return nil
}

// roundsOfNamedClient is the default number of rounds for a named client.
// A shell command gets none, since it may not be safe to repeat.
const roundsOfNamedClient = 2

// applyConfig takes from the configuration the commands and the rounds that were not given.
func (req *WorkRequest) applyConfig(w *workspace.Workspace) (err error) {
	if req.Agent, err = hook.Command(w, hook.Agent, req.Agent); err != nil {
		return err
	}
	if req.Agent == "" {
		return problem.New(problem.Usage, problem.BadUsage, "there is no command to run: give --agent CMD, or set agent in .activework.yaml")
	}
	if headless.Named(req.Agent) != nil {
		req.Rounds = roundsOfNamedClient
		if req.AgentArgs, err = hook.ArgumentsFor(w, req.Agent); err != nil {
			return err
		}
	}
	if chosen := cmp.Or(req.GivenRounds, w.Config.Rounds); chosen != nil {
		req.Rounds = *chosen
	}
	if req.Merge || req.PR || req.Rounds > 0 {
		req.Verify, err = hook.Command(w, hook.Verify, req.Verify)
	}
	return err
}

// incomplete is the error for the tasks that did not complete, or nil.
func incomplete(tasks []task.Task) error {
	var ids []string
	for _, t := range tasks {
		if t.Status != task.Completed && t.Status != task.Cancelled && !t.Elsewhere {
			ids = append(ids, t.ID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	return problem.New(problem.Failed, problem.Incomplete, "%d of %s did not complete: %s", len(ids), text.Count(len(tasks), "task"), text.FirstFew(ids))
}

// wouldFail is the error for the tasks that a dry run finds would fail, or nil.
func wouldFail(tasks []task.Task) error {
	failing := view.Select(tasks, func(t task.Task) bool {
		return !t.Elsewhere && (t.Status == task.Failed || t.Status == task.NeedsAttention)
	})
	if len(failing) == 0 {
		return nil
	}
	ids := api.Each(failing, func(t task.Task) string { return t.ID })
	return problem.New(problem.Failed, problem.Incomplete, "%d of %s would not complete: %s", len(ids), text.Count(len(tasks), "task"), text.FirstFew(ids))
}
