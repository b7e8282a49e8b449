package roster

import (
	"os"
	"time"

	"github.com/activework/activework/internal/agents/agent"
)

// Outcome tells the hook what to do after an event has been applied to a record.
type Outcome struct {
	// Messages is the text to give to the model, or "".
	Messages string
	// Attention is the agent's new state if it now needs a person, and otherwise "".
	Attention State
	// Repeated is set if the event has been answered already.
	Repeated bool
}

// AnsweredEvent identifies an event, and says when it was answered.
type AnsweredEvent struct {
	Digest string    `json:"digest"`
	At     time.Time `json:"at"`
}

// repeatWindow is how far apart the copies of one event may be. A client sends
// a copy for each settings file that lists our hook, and events have no ids.
const repeatWindow = time.Second

// IsSourceOf reports whether an event is from this agent.
func (a Agent) IsSourceOf(event agent.Event) bool {
	switch {
	case a.Process.PID != 0 || event.Process.PID != 0:
		return a.Process.Is(event.Process)
	case a.WasLaunched():
		return a.HasReported() && a.Parent.Is(event.Parent)
	}
	return a.Client == event.Client.Name && a.Session == event.SessionID
}

// AwaitsThisProcess reports whether this process is the first hook of a client that "aw start" launched.
// The record does not know the client's session yet, so IsSourceOf cannot match the event.
func (a Agent) AwaitsThisProcess() bool {
	return (!a.HasReported() || a.SessionEnded) && a.Launch.Process.IsOrIsAncestorOf(os.Getpid())
}

// Apply updates the record with one of the agent's events.
func (a *Agent) Apply(event agent.Event, now time.Time) Outcome {
	if a.LastAnswered.Digest == event.Digest && now.Sub(a.LastAnswered.At).Abs() < repeatWindow {
		return Outcome{Repeated: true}
	}
	before := a.State()
	var outcome Outcome
	questionsBefore := len(a.Asking)
	a.updateQuestions(event)
	// A subagent's events only open and close questions. It may outlast its parent's turn, and gets no messages.
	if event.Subagent == "" && event.Kind != agent.SubagentEnd {
		outcome.Messages = a.applyMainAgentEvent(event)
	}
	// Only these two need to be remembered. Handling any other event twice gives the same result.
	if event.Kind == agent.SessionStart || event.Kind == agent.TurnEnd && outcome.Messages != "" {
		a.LastAnswered = AnsweredEvent{Digest: event.Digest, At: now}
	}

	after := a.State()
	hasNewQuestion := len(a.Asking) > questionsBefore
	if after == before && !hasNewQuestion {
		return outcome
	}
	a.Since = now
	needsPerson := after == Waiting || after == Idle
	if needsPerson && event.Kind != agent.SessionStart {
		outcome.Attention = after
	}
	return outcome
}

// applyMainAgentEvent handles an event that is not a subagent's. It returns the messages to hand over.
func (a *Agent) applyMainAgentEvent(event agent.Event) (messages string) {
	// A shell command always starts with InTurn set, so only its digest shows whether it was given a prompt.
	promptIsComing := !a.HasReported() && a.InTurn && (a.Launch.Command == "" || a.Launch.PromptDigest != "")
	// A client may report its first prompt before the start of that session.
	isNewSession := a.Session != event.SessionID || a.SessionEnded
	a.recordSource(event)
	switch event.Kind {
	case agent.SessionStart:
		a.HasEveryHook = a.HasEveryHook || event.HasEveryHook
		if event.IsUserStart() && isNewSession {
			a.InTurn = promptIsComing
			a.Asking = nil
		}
	case agent.SessionEnd:
		a.SessionEnded = !event.Continues()
	case agent.Prompt:
		a.HasEveryHook = true
		a.Asking = nil // Nobody can submit a prompt while a dialog is open.
		a.markWorking()
		return a.takeMessages()
	case agent.BeforeTool:
		a.markWorking()
	case agent.AfterTool:
		a.markWorking()
		return a.takeMessages()
	case agent.StillAsking:
		if len(a.Asking) == 0 { // The event does not say who asks.
			a.Asking = []Question{{}}
		}
	case agent.TurnEnd:
		a.markWorking()
		if a.HasMessageToActOn() {
			return a.takeMessages()
		}
		a.InTurn = false
	case agent.TurnAborted, agent.StillIdle:
		a.InTurn = false
	}
	return ""
}

// recordSource copies the client, session, process and pane of an event into the record.
func (a *Agent) recordSource(event agent.Event) {
	a.Client = event.Client.Name
	a.Session = event.SessionID
	if !a.Process.Is(event.Process) || !a.Parent.Is(event.Parent) || event.Kind == agent.SessionStart {
		a.SessionEnded = false
	}
	a.Process = event.Process
	a.Parent = event.Parent
	a.processesEnded = false
	// The environment of a server that runs many agents says nothing about this agent's pane.
	if event.Process.PID != 0 && !event.Pane.IsZero() {
		a.Pane = event.Pane
	}
}

// markWorking records that the main agent is in a turn.
func (a *Agent) markWorking() {
	a.InTurn = true
	a.WokenAt = time.Time{}
	a.Wakes = 0
	a.Conversation = a.Session
}
