package roster

import (
	"os"
	"slices"
	"time"

	"github.com/activework/activework/internal/agents/agent"
)

// Heard is what came of an event.
type Heard struct {
	// Messages is the text to give to the model, or "".
	Messages string
	// Attention is the agent's new state if it now needs a person, and otherwise "".
	Attention State
	// Repeated is set if the event has been answered already.
	Repeated bool
}

// Answered identifies an event, and says when it was answered.
type Answered struct {
	Digest string    `json:"digest"`
	At     time.Time `json:"at"`
}

// repeatWindow is how far apart the copies of one event may be. A client sends
// a copy for each settings file that lists our hook, and events have no ids.
const repeatWindow = time.Second

// Sent reports whether an event is from this agent.
func (a Agent) Sent(event agent.Event) bool {
	switch {
	case a.Process.PID != 0 || event.Process.PID != 0:
		return a.Process.Is(event.Process)
	case a.WasLaunched():
		return a.HasReported() && a.Parent.Is(event.Parent)
	}
	return a.Client == event.Client.Name && a.Session == event.SessionID
}

// AwaitsThisProcess reports whether this process is the first hook of a client that start has launched.
func (a Agent) AwaitsThisProcess() bool {
	return (!a.HasReported() || a.Ended) && a.Launch.Process.IsOrIsAncestorOf(os.Getpid())
}

// Hear brings the record up to date with one of the agent's events.
func (a *Agent) Hear(event agent.Event, now time.Time) Heard {
	if a.Answered.Digest == event.Digest && now.Sub(a.Answered.At).Abs() < repeatWindow {
		return Heard{Repeated: true}
	}
	before := a.State()
	var heard Heard
	if event.Subagent != "" || event.Kind == agent.SubagentEnd {
		a.hearSubagent(event)
	} else {
		heard.Messages = a.hearMainAgent(event)
	}
	// Any other event may be handled twice, with the same result.
	if event.Kind == agent.SessionStart || event.Kind == agent.TurnEnd && heard.Messages != "" {
		a.Answered = Answered{Digest: event.Digest, At: now}
	}

	after := a.State()
	if after != before {
		a.Since = now
	}
	if after != before && (after == Waiting || after == Idle) && event.Kind != agent.SessionStart {
		heard.Attention = after
	}
	return heard
}

// hearSubagent only notes whether a subagent needs a person. A subagent may outlast its parent's turn, and gets no messages.
func (a *Agent) hearSubagent(event agent.Event) {
	if event.Subagent != "" {
		a.setAsking(event.Subagent, event.Kind == agent.Question)
	}
}

// hearMainAgent handles an event that is not a subagent's. It returns the messages to hand over.
func (a *Agent) hearMainAgent(event agent.Event) (messages string) {
	promptIsComing := !a.HasReported() && a.InTurn && (a.Launch.Command == "" || a.Launch.Prompt != "")
	// A client may report its first prompt before the start of that session.
	isNewSession := a.Session != event.SessionID || a.Ended
	a.identify(event)
	switch event.Kind {
	case agent.SessionStart:
		a.HasEveryHook = a.HasEveryHook || event.IsSetUp
		if event.IsUserStart() && isNewSession {
			a.InTurn = promptIsComing
			a.Asking = nil
		}
	case agent.SessionEnd:
		a.Ended = !event.Continues()
	case agent.Prompt:
		a.HasEveryHook = true
		a.Asking = nil // Nobody can submit a prompt while a dialog is open.
		a.work()
		return a.takeMessages()
	case agent.BeforeTool:
		a.work()
	case agent.AfterTool:
		a.work()
		return a.takeMessages()
	case agent.Question:
		a.setAsking("", true)
	case agent.StillAsking:
		if len(a.Asking) == 0 { // The event does not say who asks.
			a.setAsking("", true)
		}
	case agent.TurnEnd:
		a.work()
		if a.HasWork() {
			return a.takeMessages()
		}
		a.InTurn = false
	case agent.TurnCut:
		a.setAsking("", false)
		a.InTurn = false
	case agent.StillIdle:
		a.InTurn = false
	}
	return ""
}

// identify notes who has sent an event.
func (a *Agent) identify(event agent.Event) {
	a.Client = event.Client.Name
	a.Session = event.SessionID
	if !a.Process.Is(event.Process) || !a.Parent.Is(event.Parent) || event.Kind == agent.SessionStart {
		a.Ended = false
	}
	a.Process = event.Process
	a.Parent = event.Parent
	a.gone = false
	// The environment of a server that runs many agents says nothing about this agent's pane.
	if event.Process.PID != 0 && !event.Pane.IsZero() {
		a.Pane = event.Pane
	}
}

func (a *Agent) work() {
	a.InTurn = true
	a.Woken = time.Time{}
	a.Conversation = a.Session
	a.setAsking("", false)
}

func (a *Agent) setAsking(who string, asking bool) {
	switch at := slices.Index(a.Asking, who); {
	case asking && at < 0:
		a.Asking = append(slices.Clone(a.Asking), who)
	case !asking && at >= 0:
		a.Asking = slices.Delete(slices.Clone(a.Asking), at, at+1)
	}
}
