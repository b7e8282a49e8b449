// Package roster keeps one record for each live agent: its client, process, session, tmux pane, state and unread messages.
//
// A record is kept in the git directory of the agent's checkout, so it survives a rename and is deleted with the worktree.
// Start at Agent. Store reads and writes the records, and events.go says how each event of a client changes a record.
package roster

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/sys/tmux"
)

// State is what an agent is doing. The values appear in JSON output, so they must not change.
type State string

// The states.
const (
	Waiting State = "waiting"
	Idle    State = "idle"
	Working State = "working"
	Exited  State = "exited"
)

// Urgency orders the states, with those that need a person first.
func (s State) Urgency() int { return slices.Index([]State{Waiting, Idle, Working, Exited}, s) }

// IsBusy reports whether the agent is in the middle of its work, so that it may edit files without a new prompt.
func (s State) IsBusy() bool { return s == Working || s == Waiting }

// Agent is the record of one agent.
type Agent struct {
	// ID names the record, and Admin is the git directory of its checkout.
	ID    string `json:"-"`
	Admin string `json:"-"`
	// processesEnded is set if the agent's processes had ended when the record was read.
	processesEnded bool

	// Client is the client's name. It is "" for a shell command in which no hook has run.
	Client string `json:"client,omitempty"`
	// Process is the client's process, or zero if that is not known.
	Process occupancy.Identity `json:"process,omitzero"`
	// Parent is the process that runs the hooks, perhaps for many agents. It is set only if Process is not known.
	Parent occupancy.Identity `json:"parent,omitzero"`
	// Session is the client's latest session id. Conversation is the id of
	// the latest session that has had a turn. Only such a session can be resumed.
	Session      string    `json:"session,omitempty"`
	Conversation string    `json:"conversation,omitempty"`
	Pane         tmux.Pane `json:"pane,omitzero"`
	// Launch is zero for an agent that was started by hand.
	Launch Launch `json:"launch,omitzero"`

	// HasEveryHook is set once we know that the client reports its prompts and dialogs. Settings from an
	// earlier release lack those events. With such settings, an agent may seem idle while it shows a dialog.
	HasEveryHook bool `json:"has_every_hook,omitempty"`
	// InTurn is set from a prompt to the end of its turn.
	InTurn bool `json:"in_turn,omitempty"`
	// Asking lists the dialogs that wait for a person.
	Asking []Question `json:"questions,omitempty"`
	// SessionEnded is set once the client has ended its session.
	SessionEnded bool `json:"ended,omitempty"`
	// Since is when the state last changed.
	Since time.Time `json:"since"`
	// LastAnswered is the latest event whose reply must not be given twice.
	LastAnswered AnsweredEvent `json:"answered,omitzero"`

	// Inbox has the unread messages, oldest first.
	Inbox []Message `json:"inbox,omitempty"`
	// WokenAt is when a line was typed to wake the agent. It is zero again once a turn has begun.
	WokenAt time.Time `json:"woken,omitzero"`
	// Wakes counts the lines that were typed since the last turn began.
	Wakes int `json:"wakes,omitempty"`
}

// WasLaunched reports whether start has launched the agent.
func (a Agent) WasLaunched() bool { return a.Launch.ID != "" }

// HasReported reports whether a hook has run for the agent.
func (a Agent) HasReported() bool { return a.Session != "" }

// State returns what the agent was doing when its record was read.
func (a Agent) State() State {
	switch {
	case a.processesEnded || a.Launch.Over:
		return Exited
	case a.SessionEnded && a.Launch.Command != "": // The shell command ran a client, and is still running after that client has quit.
		return Working
	case a.SessionEnded:
		return Exited
	case len(a.Asking) > 0:
		return Waiting
	case a.InTurn:
		return Working
	}
	return Idle
}

// MayBeInTurn reports whether ending the agent could interrupt its work. Until a hook has run, we cannot rule that out.
func (a Agent) MayBeInTurn() bool { return a.State().IsBusy() || a.IsRunning() && !a.HasReported() }

// IsRunning reports whether the agent has not exited.
func (a Agent) IsRunning() bool { return a.State() != Exited }

// Label returns the name of the agent's client, or "shell" if it has none.
func (a Agent) Label() string { return cmp.Or(a.Client, "shell") }

// String describes the agent, as in "claude, working since 12m".
func (a Agent) String() string {
	return fmt.Sprintf("%s, %s since %s", a.Label(), a.State(), text.Age(a.Since))
}

// SessionOwner returns the owner that is named after the agent's session, or "".
func (a Agent) SessionOwner() string {
	if client := agent.Named(a.Client); client != nil && a.HasReported() {
		return client.OwnerFor(a.Session)
	}
	return ""
}

// StartedThisProcess reports whether this process descends from the agent.
func (a Agent) StartedThisProcess() bool {
	self := os.Getpid()
	if a.Process.IsOrIsAncestorOf(self) {
		return true
	}
	return a.Launch.Started && a.Launch.Process.IsOrIsAncestorOf(self)
}

// checkProcesses notes which of the agent's processes have ended.
func (a *Agent) checkProcesses(isThisHost func(string) bool) {
	mayRun := func(process occupancy.Identity) bool { return process.PID != 0 && !process.Dead(isThisHost) }
	clientRuns := mayRun(cmp.Or(a.Process, a.Parent))
	a.processesEnded = !clientRuns && !mayRun(a.Launch.Process)
	if a.HasReported() && !clientRuns {
		a.SessionEnded = true
	}
}

// Primary picks the agent to show for a checkout that may have several, or returns nil if there are none.
// It prefers a running agent that "aw start" launched, then the most urgent state, and then the latest change of state.
func Primary(agents []Agent) *Agent {
	if len(agents) == 0 {
		return nil
	}
	rank := func(a Agent) int {
		if a.IsRunning() && a.WasLaunched() {
			return -1
		}
		return a.State().Urgency()
	}
	primary := slices.MinFunc(agents, func(a, b Agent) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), b.Since.Compare(a.Since))
	})
	return &primary
}
