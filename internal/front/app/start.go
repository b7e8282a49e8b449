package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/activework/activework/internal/agents/live"
	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/claims/claim"
	"github.com/activework/activework/internal/claims/share"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/tmux"
	"github.com/activework/activework/internal/worktree/create"
	"github.com/activework/activework/internal/worktree/remove"
)

// StartRequest describes a worktree, and the agent to start in it.
type StartRequest struct {
	WorktreeRequest
	// Prompt may be "".
	Prompt string
	// Agent is a client's name or a shell command, or "" for the default.
	Agent string
	// Detach starts the agent in the repository's own tmux session.
	Detach bool
	// InTmux is set if the caller is in tmux. The agent then gets a window in the caller's session.
	InTmux bool
	// Terminal is where the agent runs otherwise. Start then returns once the agent has exited.
	Terminal live.Terminal
	// Ready is called when the worktree is there, before the agent is launched.
	Ready func(*api.Worktree)
}

// Start creates and claims a worktree, and starts an agent there. It resumes an agent that has gone, and only finds one that runs.
func (s *Session) Start(ctx context.Context, req StartRequest) (*api.Started, error) {
	if req.Prompt != "" {
		if _, err := live.CleanText(req.Prompt); err != nil {
			return nil, err
		}
	}
	v, err := s.read(ctx)
	if err != nil {
		return nil, err
	}
	target, earlier, err := findEarlierAgent(v, req.Name)
	if err != nil {
		return nil, err
	}
	if earlier != nil && earlier.IsRunning() {
		return describeRunning(ctx, v, target.Tree, *earlier, req.Prompt)
	}

	w := v.Workspace
	program, err := live.Choose(w, req.Name, req.Agent, earlier)
	if err != nil {
		return nil, err
	}
	if req.Detach && !tmux.Installed() {
		return nil, problem.New(problem.Failed, problem.LaunchFailed, "--detach needs tmux, which was not found on PATH")
	}
	if err := releaseKilledAgent(ctx, w, target, earlier); err != nil {
		return nil, err
	}
	req.Claim.MayUpdateOwn = true
	created, err := s.createWorktree(ctx, req.WorktreeRequest)
	if created == nil {
		return nil, err
	}
	if err == nil && created.Existed && target.Tree == nil && created.Name != req.Name { // As for pr:12, which is the worktree pr-12.
		req.Name = created.Name
		return s.Start(ctx, req)
	}
	answer := &api.Started{Worktree: *api.NewWorktree(created, w.Owner), Resumed: program.Resume != ""}
	req.Ready(&answer.Worktree)
	if err != nil { // As with worktree, a failed set-up hook leaves the worktree to be looked at.
		return answer, err
	}
	return s.launch(ctx, w, req, starting{created: created, program: program, answer: answer, hadClaim: len(target.Claims) > 0})
}

// findEarlierAgent returns what has the name already, and the agent of its worktree or nil.
func findEarlierAgent(v *view.View, name string) (view.Target, *roster.Agent, error) {
	target, err := v.FindByName(name, "start")
	if err != nil || target.Tree == nil || target.Tree.Main {
		return target, nil, err
	}
	all, err := v.Roster().All()
	return target, roster.First(v.AgentsOf(target, all)), err
}

// describeRunning answers for an agent that runs already. A new prompt becomes a message.
func describeRunning(ctx context.Context, v *view.View, tree *view.Tree, running roster.Agent, prompt string) (*api.Started, error) {
	site := v.SiteOf(tree)
	answer := &api.Started{
		Worktree: api.Worktree{Name: site.Name, Path: site.Path, Branch: site.Branch, Port: site.Port},
		Agent:    api.NewAgent(&running), WasRunning: true,
	}
	if prompt == "" || live.WasStartedWith(running, prompt) {
		return answer, nil
	}
	message, err := live.CleanText(prompt)
	if err != nil {
		return answer, err
	}
	sent, err := live.Send(ctx, v.Roster(), live.Named{Name: site.Name, Agent: running}, roster.NewMessage(v.Sender(), message))
	if err != nil {
		return answer, err
	}
	answer.Prompt = new(api.SentTo(sent))
	if current, err := v.Roster().Reload(running); err == nil {
		answer.Agent = api.NewAgent(&current)
	}
	return answer, nil
}

// releaseKilledAgent ends the claim that an agent had on its worktree when it was killed. Earlier may be nil.
func releaseKilledAgent(ctx context.Context, w *workspace.Workspace, target view.Target, earlier *roster.Agent) error {
	wasItsOwn := func(held *view.Claim) bool { return earlier != nil && held.Dead() && held.Is(earlier.Process) }
	ending := view.Select(target.Claims, wasItsOwn)
	if len(ending) == 0 {
		return nil
	}
	return claim.End(ctx, w, func(v *view.View) []*view.Claim { return view.Select(v.StillActive(ending), wasItsOwn) })
}

// starting is a worktree that is ready for its agent.
type starting struct {
	created *create.Created
	program live.Program
	answer  *api.Started
	// hadClaim is set if the name was claimed before this request.
	hadClaim bool
}

func (s *Session) launch(ctx context.Context, w *workspace.Workspace, req StartRequest, st starting) (*api.Started, error) {
	launch, err := live.Plan(ctx, w, live.Request{Tree: st.created.Tree, Site: st.created.Site, Program: st.program, Prompt: req.Prompt, From: w.Owner})
	if errors.Is(err, live.ErrRunning) {
		return nil, problem.New(problem.Refused, problem.InUse, "Another command has just started an agent in %s", st.created.Name).
			Hint(problem.RunOn("go to it", "start", st.created.Name))
	}
	if err != nil {
		return nil, st.rollBack(ctx, w, err)
	}

	if req.Detach || req.InTmux {
		if err = launch.OpenWindow(ctx, w, st.created.Name, req.Detach); err != nil {
			launch.End(ctx, w, err)
		}
	} else {
		if launch.NeedsWaking() {
			w.Log.Warn(launch.Agent.Client + " takes no prompt when it resumes: it gets your messages with the first prompt that you type")
		}
		err = launch.Run(ctx, w, req.Terminal)
	}
	if launch.FailedToStart() {
		return nil, st.rollBack(ctx, w, err)
	}
	st.answer.Agent = api.NewAgent(&launch.Agent)
	if err != nil {
		return st.answer, problem.New(problem.Failed, problem.ExecFailed, "the agent in %s has ended: %v", st.created.Name, err)
	}
	return st.answer, nil
}

// rollBack takes away what the request has made, and returns the failure to report. The guards keep any work.
func (st starting) rollBack(ctx context.Context, w *workspace.Workspace, cause error) error {
	ctx = context.WithoutCancel(ctx)
	failure := problem.New(problem.Failed, problem.LaunchFailed, "the agent did not start in %s: %v", st.created.Name, cause)
	if st.program.Resume != "" {
		failure.Detail("resuming", st.program.Resume)
	}
	var err error
	switch {
	case !st.created.Existed:
		req := remove.Request{Release: new(claim.ReleaseRequest), KeepBranch: !st.created.NewBranch}
		if st.hadClaim {
			req.Release = nil
			req.IgnoreClaim = true
		}
		_, err = remove.ByName(ctx, w, st.created.Path, req)
	case !st.hadClaim:
		err = claim.End(ctx, w, func(v *view.View) []*view.Claim { return v.StillActive([]*view.Claim{st.created.Claim}) })
	default:
		return failure
	}
	share.Send(ctx, w)
	if err != nil {
		return failure.Detail("kept", fmt.Sprintf("%s: %s", st.created.Path, problem.Summary(err)))
	}
	failure.Message += "; what this call made was rolled back"
	return failure
}

// RunLaunch runs the agent that Start has opened a window for.
func (s *Session) RunLaunch(ctx context.Context, launch *live.Launch, terminal live.Terminal) error {
	w, err := s.begin(ctx)
	if err != nil {
		return err
	}
	if err := launch.TakeOver(ctx, w); err != nil {
		return err
	}
	return launch.Run(ctx, w, terminal)
}
