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
	live.Choice
	// Detach starts the agent in the repository's own tmux session.
	Detach bool
	// InTmux is set if the caller is in tmux. The agent then gets a window in the caller's session.
	InTmux bool
	// Terminal is where the agent runs otherwise. Start then returns once the agent has exited.
	Terminal live.Terminal
	// Ready is called when the worktree is there, before the agent is launched.
	Ready func(*api.Worktree)
}

// Start creates and claims a worktree, and starts an agent there.
// If the worktree's agent has exited, Start resumes its conversation. If that agent is still running, Start describes it.
func (s *Session) Start(ctx context.Context, req StartRequest) (*api.Started, error) {
	if req.Prompt != "" {
		clean, err := live.CleanText(req.Prompt)
		if err != nil {
			return nil, err
		}
		req.Prompt = clean
	}
	v, err := s.read(ctx)
	if err != nil {
		return nil, err
	}
	target, earlier, err := findEarlierAgent(v, req.Name)
	if err != nil {
		return nil, err
	}
	if earlier != nil && earlier.IsRunning() && req.Fresh {
		return nil, problem.New(problem.Refused, problem.InUse, "The agent in %s is still running, so --fresh cannot replace it", req.Name).
			Hint(problem.RunOn("stop it first", "stop", req.Name))
	}
	if earlier != nil && earlier.IsRunning() {
		return reuseRunningAgent(ctx, v, target.Tree, *earlier, req.Prompt)
	}

	w := v.Workspace
	program, err := live.Choose(w, req.Name, req.Choice, earlier)
	if err != nil {
		return nil, err
	}
	if req.Detach && !tmux.Installed() {
		return nil, problem.New(problem.Failed, problem.LaunchFailed, "--detach needs tmux, which was not found on PATH")
	}
	if err := endClaimOfKilledAgent(ctx, w, target, earlier); err != nil {
		return nil, err
	}
	req.Claim.MayUpdateOwn = true
	created, err := s.createWorktree(ctx, req.WorktreeRequest)
	if created == nil {
		return nil, err
	}
	if err == nil && created.Existed && target.Tree == nil && created.Name != req.Name {
		// The worktree exists under another name, as pr-12 does for pr:12. Start again, to look for its agent.
		req.Name = created.Name
		return s.Start(ctx, req)
	}
	answer := &api.Started{Worktree: *api.NewWorktree(created, w.Owner), Resumed: program.Resume != ""}
	req.Ready(&answer.Worktree)
	if err != nil { // A set-up hook has failed. Keep the worktree for inspection, as "aw worktree" does.
		return answer, err
	}
	pending := pendingStart{created: created, program: program, earlier: earlier, answer: answer, hadClaim: len(target.Claims) > 0}
	return pending.launch(ctx, w, req)
}

// findEarlierAgent returns the worktree and claims that already have a name, and that worktree's agent or nil.
func findEarlierAgent(v *view.View, name string) (view.Target, *roster.Agent, error) {
	target, err := v.FindByName(name, "start")
	if err != nil || target.Tree == nil || target.Tree.Main {
		return target, nil, err
	}
	all, err := v.Roster().All()
	return target, roster.Primary(v.AgentsOf(target, all)), err
}

// reuseRunningAgent is Start for an agent that is already running. It sends a new prompt to the agent as a message.
func reuseRunningAgent(ctx context.Context, v *view.View, tree *view.Tree, running roster.Agent, prompt string) (*api.Started, error) {
	site := v.SiteOf(tree)
	answer := &api.Started{
		Worktree: api.Worktree{Name: site.Name, Path: site.Path, Branch: site.Branch, Port: site.Port},
		Agent:    api.NewAgent(&running), WasRunning: true,
	}
	if prompt == "" {
		return answer, nil
	}
	if live.WasStartedWith(running, prompt) { // A script may repeat its command, and must not have the work done twice.
		v.Workspace.Log.Warn("the prompt was not sent again, since the agent was started with it",
			problem.Run("to send it anyway", "send", site.Name, "TEXT"))
		return answer, nil
	}
	to := live.NamedAgent{Name: site.Name, Agent: running}
	sent, err := live.Send(ctx, v.Roster(), to, roster.NewMessage(v.Sender(), prompt))
	if err != nil {
		return answer, err
	}
	answer.PromptSent = new(api.SentTo(sent))
	if current, err := v.Roster().Reload(running); err == nil {
		answer.Agent = api.NewAgent(&current)
	}
	return answer, nil
}

// endClaimOfKilledAgent ends the claim that an agent had on its worktree when it was killed. Earlier may be nil.
func endClaimOfKilledAgent(ctx context.Context, w *workspace.Workspace, target view.Target, earlier *roster.Agent) error {
	wasItsOwn := func(held *view.Claim) bool { return earlier != nil && held.Dead() && held.Is(earlier.Process) }
	ending := view.Select(target.Claims, wasItsOwn)
	if len(ending) == 0 {
		return nil
	}
	return claim.End(ctx, w, func(v *view.View) []*view.Claim { return view.Select(v.StillActive(ending), wasItsOwn) })
}

// pendingStart is a start whose worktree is ready, and whose agent has yet to be launched.
type pendingStart struct {
	created *create.Created
	program live.Program
	// earlier is the agent that the worktree had before, or nil.
	earlier *roster.Agent
	answer  *api.Started
	// hadClaim is set if the name was claimed before this request.
	hadClaim bool
}

// launch runs the agent in a window of tmux or in this terminal. It rolls back if the agent does not start.
func (p pendingStart) launch(ctx context.Context, w *workspace.Workspace, req StartRequest) (*api.Started, error) {
	launch, err := live.Prepare(ctx, w, live.Request{
		Tree:    p.created.Tree,
		Site:    p.created.Site,
		Program: p.program,
		Earlier: p.earlier,
		Prompt:  req.Prompt,
		From:    w.Owner,
	})
	if errors.Is(err, live.ErrRunning) {
		return nil, problem.New(problem.Refused, problem.InUse, "Another command has just started an agent in %s", p.created.Name).
			Hint(problem.RunOn("go to it", "start", p.created.Name))
	}
	if err != nil {
		return nil, p.rollBack(ctx, w, err)
	}

	if req.Detach || req.InTmux {
		err = launch.OpenWindow(ctx, w, live.WindowOptions{Name: p.created.Name, InRepoSession: req.Detach})
		if err != nil {
			launch.End(ctx, w, err)
		}
	} else {
		if launch.NeedsWaking() {
			w.Log.Warn(launch.Agent.Client + " takes no prompt when it resumes: it gets your messages with the first prompt that you type")
		}
		err = launch.Run(ctx, w, req.Terminal)
	}
	if launch.FailedToStart() {
		launch.RollBackRecord(ctx, w)
		return nil, p.rollBack(ctx, w, err)
	}
	p.answer.Agent = api.NewAgent(&launch.Agent)
	if err != nil {
		return p.answer, problem.New(problem.Failed, problem.ExecFailed, "the agent in %s has ended: %v", p.created.Name, err)
	}
	return p.answer, nil
}

// rollBack removes the worktree and the claim if this request made them, and returns the failure to report.
// The usual guards apply, so a worktree with work in it is kept.
func (p pendingStart) rollBack(ctx context.Context, w *workspace.Workspace, cause error) error {
	ctx = context.WithoutCancel(ctx)
	failure := problem.New(problem.Failed, problem.LaunchFailed, "the agent did not start in %s: %v", p.created.Name, cause)
	if p.program.Resume != "" {
		failure.Detail("resuming", p.program.Resume)
		failure.Hint(problem.RunOn("if that conversation is lost, begin a new one", "start", p.created.Name, "--fresh"))
	}
	var err error
	switch {
	case !p.created.Existed:
		req := remove.Request{Release: new(claim.ReleaseRequest), KeepBranch: !p.created.NewBranch}
		if p.hadClaim {
			req.Release = nil
			req.IgnoreClaim = true
		}
		_, err = remove.ByName(ctx, w, p.created.Path, req)
	case !p.hadClaim:
		err = claim.End(ctx, w, func(v *view.View) []*view.Claim { return v.StillActive([]*view.Claim{p.created.Claim}) })
	default:
		return failure
	}
	share.Send(ctx, w)
	if err != nil {
		failure.Detail("kept", fmt.Sprintf("%s: %s", p.created.Path, problem.Summary(err)))
		return failure.Hint(problem.RunOn("try again there", "start", p.created.Name, "--agent=AGENT"))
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
