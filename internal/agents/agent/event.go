package agent

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/sys/tmux"
)

// Event is what a hook gets on stdin, and what its environment adds.
type Event struct {
	Client *Client `json:"-"`
	Kind   Kind    `json:"-"`
	// Process is the client's process, or zero if that is not known.
	Process occupancy.Identity `json:"-"`
	// Parent is the program that runs the hook. It is set only if Process is not known.
	Parent occupancy.Identity `json:"-"`
	// Pane is the pane of tmux that the client runs in, or zero.
	Pane tmux.Pane `json:"-"`
	// HasEveryHook is set if the client's settings list all our hooks, and the client runs what they list. It is checked only at SessionStart.
	HasEveryHook bool `json:"-"`
	// Digest is the same for two copies of an event.
	Digest string `json:"-"`
	// ProjectDir is the folder that the client was started in, or "".
	ProjectDir string `json:"-"`
	// envFile is the file from which the session's commands get their variables, or "".
	envFile string

	Name      string `json:"hook_event_name"`
	SessionID string `json:"session_id"`
	Cwd       string `json:"cwd"`
	// Worktree is the name to create, and Path the worktree to remove.
	Worktree string `json:"name"`
	Path     string `json:"worktree_path"`
	// Source is why a session starts, and Reason why it ends.
	Source string `json:"source"`
	Reason string `json:"reason"`
	// Tool is the tool that is called. The form of Input depends on the tool.
	Tool  string          `json:"tool_name"`
	Input json.RawMessage `json:"tool_input"`
	// Subagent is the id of the subagent that the event is about, or "".
	Subagent string `json:"agent_id"`
	// NotificationType says what a Notification event is about.
	NotificationType string `json:"notification_type"`
}

// maxEvent limits the size of an event, which may contain a whole file.
const maxEvent = 32 << 20

// Read parses one of the client's events.
func (c *Client) Read(stdin io.Reader, getenv Getenv) (Event, error) {
	event := Event{Client: c, ProjectDir: getenv(c.projectVar), envFile: getenv(c.envFileVar)}
	limited := &io.LimitedReader{R: stdin, N: maxEvent}
	var raw json.RawMessage
	err := json.NewDecoder(limited).Decode(&raw)
	if err == nil {
		err = json.Unmarshal(raw, &event)
	}
	switch {
	case err != nil && limited.N == 0:
		return event, fmt.Errorf("the event on stdin is over %d MiB", maxEvent>>20)
	case err != nil:
		return event, fmt.Errorf("expected a JSON object on stdin: %w", err)
	case event.SessionID == "" || event.Name == "":
		return event, errors.New("the event has no session_id or no hook_event_name")
	}
	event.Kind = c.kindOf(event)
	event.Digest = fmt.Sprintf("%.8x", sha256.Sum256(raw))
	event.HasEveryHook = event.Kind == SessionStart && !c.needsTrustForHooks && c.IsSetUpIn(cmp.Or(event.ProjectDir, event.Cwd))
	event.Pane = tmux.Current(getenv)
	event.Process = c.Process(getenv)
	if event.Process.PID == 0 {
		event.Parent = occupancy.Launcher()
	}
	return event, nil
}

// kindOf returns what an event means, or Unknown if we have no hook for it.
func (c *Client) kindOf(event Event) Kind {
	for _, hook := range c.Hooks {
		if hook.Event != event.Name {
			continue
		}
		if hook.Kind == Notification {
			return c.notifications[event.NotificationType]
		}
		return hook.Kind
	}
	return Unknown
}

// SessionKey is the name by which the agent's commands find the agent's record.
// It is "" for a client whose commands can find the record by the client's process.
func (e Event) SessionKey() string {
	if e.Client.sessionVar == "" {
		return ""
	}
	return e.Client.OwnerFor(e.SessionID)
}

// Continues reports whether the same agent goes on under another session id.
func (e Event) Continues() bool {
	why := e.Source
	if e.Kind == SessionEnd {
		why = e.Reason
	}
	return why == "clear" || why == "resume" || why == "fork"
}

// IsUserStart reports whether the user has just started the agent. A restart after compacting does not count.
func (e Event) IsUserStart() bool { return e.Kind == SessionStart && e.Source != "compact" }

// ReachesModel reports whether the model reads our reply to this event about an edit.
func (e Event) ReachesModel() bool { return e.Client.tellsAfterEdit == (e.Kind == AfterTool) }

// ExportOwner makes the session's later commands act as an owner, if the client has a way to.
func (e Event) ExportOwner(owner string) error {
	if e.envFile == "" {
		return nil
	}
	file, err := os.OpenFile(e.envFile, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		_, err = file.WriteString("\nexport AW_OWNER=" + text.Quote(owner) + "\n")
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("set AW_OWNER for the agent's commands: %w", err)
	}
	return nil
}
