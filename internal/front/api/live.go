package api

import (
	"fmt"
	"time"

	"github.com/activework/activework/internal/agents/live"
	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/sys/tmux"
)

// Agent is the state of a live agent.
type Agent struct {
	// Client is "claude", "codex", "gemini" or "shell".
	Client string       `json:"client"`
	State  roster.State `json:"state"`
	Since  time.Time    `json:"since"`
	Unread int          `json:"unread"`
	// ExitCode is set if an agent that start launched has failed.
	ExitCode int `json:"exit_code,omitempty"`

	// Key identifies the agent within its repository.
	Key string `json:"-"`
	// Pane is zero outside tmux.
	Pane tmux.Pane `json:"-"`
	// NoHookYet is set if a running client has not run a hook yet. State is then only the state that it was started in.
	NoHookYet bool `json:"-"`
}

// NewAgent describes an agent. It returns nil for nil.
func NewAgent(a *roster.Agent) *Agent {
	if a == nil {
		return nil
	}
	return &Agent{
		Client:    a.Label(),
		State:     a.State(),
		Since:     a.Since.Truncate(time.Second),
		Unread:    len(a.Inbox),
		ExitCode:  a.Launch.ExitCode,
		Key:       a.Admin + " " + a.ID,
		Pane:      a.Pane,
		NoHookYet: a.IsRunning() && a.Client != "" && !a.HasReported(),
	}
}

// String describes the agent for people.
func (a *Agent) String() string {
	described := fmt.Sprintf("%s, %s since %s", a.Client, a.State, text.Age(a.Since))
	if a.ExitCode != 0 {
		described += fmt.Sprintf(", exit status %d", a.ExitCode)
	}
	if a.Unread > 0 {
		described += ", " + text.Count(a.Unread, "unread message")
	}
	if a.NoHookYet {
		described += " (no hook has run yet)"
	}
	return described
}

// IsRunning reports whether there is an agent, and it has not exited.
func (a *Agent) IsRunning() bool { return a != nil && a.State != roster.Exited }

// Urgency orders worktrees by their agents, with those that need a person first. The agent may be nil.
func (a *Agent) Urgency() int {
	if a == nil {
		return roster.Exited.Urgency()
	}
	return a.State.Urgency()
}

// Started is the answer of start.
type Started struct {
	Worktree
	Agent *Agent `json:"agent"`

	// WasRunning is set if the agent was there before, and Resumed if it goes on with an earlier conversation.
	WasRunning bool `json:"-"`
	Resumed    bool `json:"-"`
	// PromptSent is set if the agent was already running, and the prompt was sent to it as a message.
	PromptSent *SentTo `json:"-"`
}

// Sent is the answer of send.
type Sent struct {
	Sent []SentTo `json:"sent"`
	Failure
}

// DroppedNotes is the answer of send --drop.
type DroppedNotes struct {
	Name    string `json:"name"`
	Dropped int    `json:"dropped"`
	Failure
}

// SentTo is what has become of the message for one agent or task.
type SentTo struct {
	Name   string        `json:"name"`
	Status live.Delivery `json:"status"`
	// Detail says what a queued message waits for.
	Detail string `json:"detail,omitempty"`
}

// String describes the result for people.
func (s SentTo) String() string {
	if s.Status == live.Delivered {
		return "Delivered to " + s.Name
	}
	if s.Detail == "" {
		return "Queued for " + s.Name
	}
	return "Queued for " + s.Name + ": " + s.Detail
}

// AgentState is one agent in the answers of wait and stop.
type AgentState struct {
	Name  string       `json:"name"`
	State roster.State `json:"state"`
	// ExitCode is set if an agent that start launched has failed.
	ExitCode int `json:"exit_code,omitempty"`
}

// NewAgentState describes an agent by name.
func NewAgentState(a live.NamedAgent) AgentState {
	return AgentState{Name: a.Name, State: a.State(), ExitCode: a.Launch.ExitCode}
}

// String describes the state for people, as in "login: idle".
func (a AgentState) String() string {
	if a.ExitCode != 0 {
		return fmt.Sprintf("%s: %s, exit status %d", a.Name, a.State, a.ExitCode)
	}
	return a.Name + ": " + string(a.State)
}

// Waited is the answer of wait.
type Waited struct {
	Agents []AgentState `json:"agents"`
	Failure
}

// Stopped is the answer of stop.
type Stopped struct {
	Work
	Agents []AgentState `json:"agents,omitempty"`
}
