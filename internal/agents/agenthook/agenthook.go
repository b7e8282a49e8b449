// Package agenthook handles the events that a coding agent's client sends to
// "aw hook". It claims worktrees for the agent, denies edits and commands that
// would harm someone's work, and takes checkpoints.
//
// Start at Handle. session.go, tool.go and worktree.go each handle one group of events.
// state.go records what the agent is doing, and hands its messages over.
package agenthook

import (
	"cmp"
	"context"
	"slices"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/claims/claim"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/create"
)

// Request is one event of an agent's client.
type Request struct {
	agent.Event
	// InTask is set if the agent works on a task. The task's run then owns the claim.
	InTask bool
	// TaskDir is the checkout that the task runs in. It counts only with InTask.
	TaskDir string
	// Home is the user's home folder.
	Home string
}

// Reply is the result of an event.
type Reply struct {
	// Root is the main checkout, or "" if the event was in no repository.
	Root string
	// Created is the worktree that the client asked for, or nil. Owner owns the claim on it.
	Created *create.Created
	Owner   string
	// Removed describes the removal that the client asked for, or is nil.
	Removed *result.Outcome
	// Denial is why the tool must not run, or nil.
	Denial error
	agent.Reply
}

// Commands are the steps that a hook must take exactly as the user's commands do. The package app provides them.
type Commands interface {
	// Open finds the repository that contains opts.Dir.
	Open(ctx context.Context, opts workspace.Options) (*workspace.Repository, error)
	// Begin starts an operation.
	Begin(ctx context.Context, repo *workspace.Repository) (*workspace.Workspace, error)
	// CreateWorktree is "aw worktree NAME". It may return the worktree together with an error.
	CreateWorktree(ctx context.Context, repo *workspace.Repository, name string) (*create.Created, error)
	// Spell turns a hint into a command line.
	Spell(hint problem.Hint) string
}

// Handle acts on an event, on behalf of the agent that sent it.
// opts.ExplicitOwner is the owner that the client was started with.
func Handle(ctx context.Context, commands Commands, opts workspace.Options, req Request) (Reply, error) {
	h := &handler{Request: req, commands: commands, opts: opts}
	h.Cwd = disk.Abs(opts.Dir, h.Cwd)
	var err error
	switch req.Kind {
	case agent.WorktreeCreate:
		err = h.createWorktree(ctx)
	case agent.WorktreeRemove:
		err = h.removeWorktree(ctx)
	case agent.BeforeTool:
		h.recordState(ctx)
		err = h.useTool(ctx)
	case agent.AfterTool:
		if h.ReachesModel() {
			h.warn(h.afterEdit(ctx))
		}
		h.recordState(ctx)
	case agent.SessionStart:
		repeated := h.recordState(ctx)
		h.warn(h.startSession(ctx))
		if repeated {
			h.reply.ForModel = nil
		}
	case agent.SessionEnd:
		h.recordState(ctx)
		h.warn(h.endSession(ctx))
	case agent.TurnEnd:
		h.warn(h.endTurn(ctx)) // The checkpoint comes first, because "aw wait" returns as soon as the state changes.
		h.recordState(ctx)
	case agent.Prompt, agent.Question, agent.TurnAborted, agent.StillAsking, agent.StillIdle, agent.SubagentEnd:
		h.recordState(ctx)
	}
	return h.reply, err
}

// handler handles one event, and collects the reply.
type handler struct {
	Request
	commands Commands
	opts     workspace.Options
	reply    Reply
}

// warn reports a failure that must not stop the agent. Outside a repository there is nothing to say.
func (h *handler) warn(err error) {
	if err != nil && !problem.Is(err, problem.NoRepository) {
		h.opts.Log.Warn(problem.Summary(err))
		h.reply.ForUser = append(h.reply.ForUser, "activework: "+problem.Summary(err))
	}
}

// open opens a repository as the agent. It tries each folder in order, and then the folder that the client was started in.
func (h *handler) open(ctx context.Context, dirs ...string) (repo *workspace.Repository, err error) {
	for _, dir := range append(dirs, cmp.Or(h.ProjectDir, ".")) {
		if repo, err = h.openAt(ctx, disk.Abs(h.opts.Dir, dir)); !problem.Is(err, problem.NoRepository) {
			break
		}
	}
	return repo, err
}

func (h *handler) openAt(ctx context.Context, dir string) (*workspace.Repository, error) {
	opts := h.opts
	opts.Dir = dir
	repo, err := h.commands.Open(ctx, opts)
	if err != nil {
		return nil, err
	}
	h.reply.Root = repo.Repo.Root
	if h.InTask {
		return repo, nil
	}
	caller := state.Agent{Owner: h.Client.OwnerFor(h.SessionID), Process: h.Process, Dir: h.Cwd}
	repo = AsAgent(repo, caller)
	if name := h.SessionKey(); name != "" {
		caller.Owner = repo.Owner
		if err := repo.State.SaveSession(name, caller); err != nil {
			h.opts.Log.Warn("cannot note the agent's session: " + err.Error())
		}
	}
	return repo, nil
}

// read starts an operation, and reads the worktrees and claims.
func (h *handler) read(ctx context.Context, repo *workspace.Repository) (*view.View, error) {
	w, err := h.commands.Begin(ctx, repo)
	if err != nil {
		return nil, err
	}
	return view.Load(ctx, w)
}

// AsAgent records an agent, and returns the repository with that agent as its
// caller. An agent whose process is recorded already keeps the recorded owner.
func AsAgent(repo *workspace.Repository, caller state.Agent) *workspace.Repository {
	store := repo.State
	if caller.Process.PID != 0 {
		known, found := store.AgentOf(caller.Process)
		if found {
			caller.Owner = known.Owner
			caller.Process = known.Process // Keep the stored identity: the record's file name contains the old host name.
		} else {
			store.ForgetEndedAgents()
		}
		if caller != known {
			if err := store.SaveAgent(caller); err != nil {
				repo.Log.Warn("cannot note the agent's process: " + err.Error())
			}
		}
	}
	return repo.As(caller)
}

// arrive decides which claim the agent works under, in the checkout that the event
// comes from. It may claim a free worktree, so it returns the view to go on with.
func (h *handler) arrive(ctx context.Context, v *view.View) (*view.View, error) {
	tree := v.CheckoutContaining(disk.Real(h.Cwd))
	if tree == nil || h.InTask {
		return v, nil
	}
	arrival := claim.Arrival{Tree: tree, Recheck: h.IsUserStart()}
	if h.IsUserStart() || h.ProjectDir != "" && v.CheckoutContaining(disk.Real(h.ProjectDir)) == tree {
		arrival.Users = h.users()
	}

	wasFree := !tree.Main && !slices.ContainsFunc(tree.Claims, func(c *view.Claim) bool { return !c.Dead() })
	switch err := claim.Arrive(ctx, v, arrival); {
	case !problem.IsRefusal(err):
		h.warn(err)
	case h.Kind == agent.SessionStart:
		h.reply.ForModel = append(h.reply.ForModel, "You are in the worktree "+v.NameOf(tree)+", but it is not yours: "+err.Error())
	}
	if !wasFree {
		return v, nil
	}
	return view.Load(ctx, v.Workspace)
}

// users returns the owners that stand for the person who has started the agent.
func (h *handler) users() []string {
	return []string{cmp.Or(h.opts.ExplicitOwner, workspace.DefaultOwner()), workspace.DefaultOwner()}
}
