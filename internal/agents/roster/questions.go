package roster

import (
	"slices"

	"github.com/activework/activework/internal/agents/agent"
)

// Question is a dialog that waits for a person. No client reports the answer, so a
// question stays open until its tool call has finished, or the turn has ended.
type Question struct {
	// Subagent is the id of the subagent that asks, or "" for the agent itself.
	Subagent string `json:"subagent,omitempty"`
	// Call is the agent.Event.CallKey of the tool call, or "" if the client has not said which call asks.
	Call string `json:"call,omitempty"`
}

// updateQuestions opens and closes the questions of the agent or subagent that has sent an event.
// It changes a clone of Asking, because copies of the record share the slice.
func (a *Agent) updateQuestions(event agent.Event) {
	if event.Kind == agent.Question {
		asked := Question{Subagent: event.Subagent, Call: event.CallKey()}
		if !slices.Contains(a.Asking, asked) {
			a.Asking = append(slices.Clone(a.Asking), asked)
		}
		return
	}
	a.Asking = slices.DeleteFunc(slices.Clone(a.Asking), func(q Question) bool { return q.isClosedBy(event) })
}

// isClosedBy reports whether an event shows that the dialog is gone. Tools
// may run in parallel, so the start or the end of another call does not show that.
func (q Question) isClosedBy(event agent.Event) bool {
	if q.Subagent != event.Subagent {
		return false
	}
	switch event.Kind {
	case agent.TurnEnd, agent.TurnAborted:
		return true
	case agent.SubagentEnd:
		return q.Subagent != ""
	case agent.BeforeTool:
		return q.Call == ""
	case agent.AfterTool:
		return q.Call == "" || q.Call == event.CallKey()
	default:
		return false
	}
}
