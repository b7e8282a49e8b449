package live

import (
	"context"
	"time"

	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// WaitRequest says which agents to wait for.
type WaitRequest struct {
	// Names may be empty, for every running agent but the caller.
	Names []string
	// Any ends the wait when one of the agents has stopped working.
	Any bool
	// Timeout is 0 to wait without a limit.
	Timeout time.Duration
}

// Wait waits until agents have stopped working. It returns their latest states, even after a timeout.
func Wait(ctx context.Context, v *view.View, req WaitRequest) ([]NamedAgent, error) {
	agents, err := req.findAgents(v)
	if err != nil || len(agents) == 0 {
		return nil, err
	}
	var working []string
	inTime, err := poll(ctx, req.Timeout, func() (bool, error) {
		working = nil
		for i, each := range agents {
			current, err := reload(v.Roster(), each.Agent)
			if err != nil {
				return false, err
			}
			agents[i].Agent = current
			if current.State() == roster.Working || isAboutToWake(current) || current.Launch.IsEnding() {
				working = append(working, each.Name)
			}
		}
		return len(working) == 0 || req.Any && len(working) < len(agents), nil
	})
	if err == nil && !inTime {
		err = problem.New(problem.Failed, problem.TimedOut, "still working after %s: %s", req.Timeout, text.FirstFew(working))
	}
	return agents, err
}

// findAgents returns the agents to wait for.
func (req WaitRequest) findAgents(v *view.View) ([]NamedAgent, error) {
	if len(req.Names) == 0 {
		return OtherAgents(v)
	}
	var agents []NamedAgent
	for _, name := range req.Names {
		found, err := Find(v, name, "wait")
		if err != nil {
			return nil, err
		}
		if found.IsRunning() && v.IsCaller(found.Agent) {
			return nil, problem.New(problem.Usage, problem.BadUsage, "you are the agent of %s, and would wait for yourself", found.Name)
		}
		agents = append(agents, found)
	}
	return agents, nil
}
