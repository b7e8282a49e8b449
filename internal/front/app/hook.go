package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/claims/claim"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
)

// HookRequest is one event of an agent's client.
type HookRequest struct {
	agent.Event
	// InTask is set if the agent works on a task, whose run holds its claim.
	InTask bool
	// TaskDir is the checkout that the task runs in. It counts only with InTask.
	TaskDir string
	// Home is the user's home folder.
	Home string
}

// HookReply is what came of an event.
type HookReply struct {
	// Root is the main checkout, or "" if the event was in no repository.
	Root    string
	Created *api.Worktree
	Removed *api.Outcome
	// Denial is why the tool must not run, or nil.
	Denial error
	agent.Reply
}

// HandleHook acts on an event, as the agent that it comes from. The explicit
// owner in opts is the one that the client was started with.
func HandleHook(ctx context.Context, opts Options, req HookRequest) (HookReply, error) {
	h := &agentHook{HookRequest: req, opts: opts}
	h.Cwd = disk.Abs(opts.Dir, h.Cwd)
	var err error
	switch req.Kind {
	case agent.WorktreeCreate:
		err = h.createWorktree(ctx)
	case agent.WorktreeRemove:
		err = h.removeWorktree(ctx)
	case agent.BeforeTool, agent.AfterTool:
		err = h.useTool(ctx)
	case agent.SessionStart:
		h.warn(h.startSession(ctx))
	case agent.SessionEnd:
		h.warn(h.endSession(ctx))
	case agent.TurnEnd:
		h.warn(h.endTurn(ctx))
	}
	return h.reply, err
}

// agentHook is one event being handled.
type agentHook struct {
	HookRequest
	opts  Options
	reply HookReply
}

// warn reports a failure that must not stop the agent. Outside a repository there is nothing to say.
func (h *agentHook) warn(err error) {
	if err != nil && !problem.Is(err, problem.NoRepository) {
		h.opts.Log.Warn(problem.Summary(err))
		h.reply.ForUser = append(h.reply.ForUser, "activework: "+problem.Summary(err))
	}
}

// open opens the first of the folders that is in a repository, or else the project's, as the agent.
func (h *agentHook) open(ctx context.Context, dirs ...string) (session *Session, err error) {
	for _, dir := range append(dirs, cmp.Or(h.ProjectDir, ".")) {
		if session, err = h.openAt(ctx, disk.Abs(h.opts.Dir, dir)); !problem.Is(err, problem.NoRepository) {
			break
		}
	}
	return session, err
}

func (h *agentHook) openAt(ctx context.Context, dir string) (*Session, error) {
	opts := h.opts
	opts.Dir = dir
	session, err := Open(ctx, opts)
	if err != nil {
		return nil, err
	}
	h.reply.Root = session.Root()
	if h.InTask {
		return session, nil
	}
	caller := state.Agent{Owner: h.Client.OwnerFor(h.SessionID), Process: h.Process, Dir: h.Cwd}
	session = session.asAgent(caller)
	if name := h.Session(); name != "" {
		caller.Owner = session.repository.Owner
		if err := session.repository.State.SaveSession(name, caller); err != nil {
			h.opts.Log.Warn("cannot note the agent's session: " + err.Error())
		}
	}
	return session, nil
}

// asAgent returns the session for an agent. One whose process has been seen
// before keeps the owner that it got then.
func (s *Session) asAgent(caller state.Agent) *Session {
	store := s.repository.State
	if caller.Process.PID != 0 {
		known, found := store.AgentOf(caller.Process)
		if found {
			caller.Owner = known.Owner
			caller.Process = known.Process // It may have an earlier host name, under which its record is kept.
		} else {
			store.ForgetEndedAgents()
		}
		if caller != known {
			if err := store.SaveAgent(caller); err != nil {
				s.repository.Log.Warn("cannot note the agent's process: " + err.Error())
			}
		}
	}
	return &Session{repository: s.repository.As(caller), front: s.front}
}

// arrive settles whose claim the agent works under, in the checkout that the
// event comes from. It returns the state after that.
func (h *agentHook) arrive(ctx context.Context, v *view.View) (*view.View, error) {
	tree := v.CheckoutHolding(disk.Real(h.Cwd))
	if tree == nil || h.InTask {
		return v, nil
	}
	arrival := claim.Arrival{Tree: tree, Again: h.Opens()}
	if h.Opens() || h.ProjectDir != "" && v.CheckoutHolding(disk.Real(h.ProjectDir)) == tree {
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
func (h *agentHook) users() []string {
	return []string{cmp.Or(h.opts.ExplicitOwner, workspace.DefaultOwner()), workspace.DefaultOwner()}
}
