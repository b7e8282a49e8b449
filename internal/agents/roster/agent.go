// Package roster keeps one record for each live agent: its client, process, session, tmux pane, state and unread messages.
//
// A record lies in the git directory of the agent's checkout. So it follows a rename, and ends with the worktree.
// Start at Agent. Store reads and writes the records, and hear.go says what each event of a client means.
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

// State is what an agent is doing. Programs read it, so a value never changes.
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

// InTurn reports whether an agent in this state will go on with its files without being told to.
func (s State) InTurn() bool { return s == Working || s == Waiting }

// Agent is the record of one agent.
type Agent struct {
	// ID names the record, and Admin is the git directory of its checkout.
	ID    string `json:"-"`
	Admin string `json:"-"`
	// gone is set if the agent's processes had ended when the record was read.
	gone bool

	// Client is the client's name. It is "" for a shell command in which no hook has run.
	Client string `json:"client,omitempty"`
	// Process is the client's, if that is known.
	Process occupancy.Identity `json:"process,omitzero"`
	// Parent stands in for a Process that is not known. It runs the hooks, perhaps for many agents.
	Parent occupancy.Identity `json:"parent,omitzero"`
	// Session is the client's latest session id. Conversation is the latest that has had a turn, and so can be resumed.
	Session      string    `json:"session,omitempty"`
	Conversation string    `json:"conversation,omitempty"`
	Pane         tmux.Pane `json:"pane,omitzero"`
	// Launch is zero for an agent that was started by hand.
	Launch Launch `json:"launch,omitzero"`

	// HasEveryHook is set once we know that the client reports its prompts and dialogs. Settings from an
	// earlier release lack those events, so that an agent may seem idle while it shows a dialog.
	HasEveryHook bool `json:"has_every_hook,omitempty"`
	// InTurn is set from a prompt to the end of its turn.
	InTurn bool `json:"in_turn,omitempty"`
	// Asking lists who waits for a person: subagents by their ids, and the agent itself as "".
	Asking []string `json:"asking,omitempty"`
	// Ended is set once the client has ended its session.
	Ended bool `json:"ended,omitempty"`
	// Since is when the state last changed.
	Since time.Time `json:"since"`
	// Answered is the last event that must not be answered twice.
	Answered Answered `json:"answered,omitzero"`

	// Inbox has the unread messages, oldest first.
	Inbox []Message `json:"inbox,omitempty"`
	// Woken is when a line was typed to wake the agent. It is zero again once a turn has begun.
	Woken time.Time `json:"woken,omitzero"`
}

// Launch is what start knows about an agent that it has launched.
type Launch struct {
	// ID is unique to the launch. The agent's processes have it in their environment.
	ID string `json:"id"`
	// Command is the shell command, or "" for a named client.
	Command string `json:"command,omitempty"`
	// Prompt is a digest of the first prompt, or "" if there was none.
	Prompt string `json:"prompt,omitempty"`
	// Process is the program that was launched. Until Started is set, it is the process that is launching it.
	Process occupancy.Identity `json:"process"`
	Started bool               `json:"started,omitempty"`
	// Over is set once the program has ended. Failure then says what went wrong, or is "".
	Over    bool   `json:"over,omitempty"`
	Failure string `json:"failure,omitempty"`
}

// WasLaunched reports whether start has launched the agent.
func (a Agent) WasLaunched() bool { return a.Launch.ID != "" }

// HasReported reports whether a hook has run for the agent.
func (a Agent) HasReported() bool { return a.Session != "" }

// State returns what the agent was doing when its record was read.
func (a Agent) State() State {
	switch {
	case a.gone || a.Launch.Over:
		return Exited
	case a.Ended && a.Launch.Command != "": // The command goes on after the client that it ran.
		return Working
	case a.Ended:
		return Exited
	case len(a.Asking) > 0:
		return Waiting
	case a.InTurn:
		return Working
	}
	return Idle
}

// IsRunning reports whether the agent has not exited.
func (a Agent) IsRunning() bool { return a.State() != Exited }

// Label names the agent's client, or is "shell".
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
	return a.Process.IsOrIsAncestorOf(os.Getpid()) || a.Launch.Started && a.Launch.Process.IsOrIsAncestorOf(os.Getpid())
}

// checkProcesses notes which of the agent's processes have ended.
func (a *Agent) checkProcesses(isThisHost func(string) bool) {
	mayRun := func(process occupancy.Identity) bool { return process.PID != 0 && !process.Dead(isThisHost) }
	clientRuns := mayRun(cmp.Or(a.Process, a.Parent))
	a.gone = !clientRuns && !mayRun(a.Launch.Process)
	a.Ended = a.Ended || a.HasReported() && !clientRuns
}

// First returns the agent that stands for a checkout, or nil. That is a running agent if there is one,
// and then the one that start has launched, and then the one that most needs a person.
func First(agents []Agent) *Agent {
	if len(agents) == 0 {
		return nil
	}
	rank := func(a Agent) int {
		if a.IsRunning() && a.WasLaunched() {
			return -1
		}
		return a.State().Urgency()
	}
	first := slices.MinFunc(agents, func(a, b Agent) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), b.Since.Compare(a.Since)) })
	return &first
}
