package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/text"
)

// Event is what a hook gets on stdin, and what its environment adds.
type Event struct {
	Client *Client `json:"-"`
	Kind   Kind    `json:"-"`
	// Process is the client's, or zero if that is not known.
	Process occupancy.Identity `json:"-"`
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
	// Tool is the tool that is called. Its input has another form for each.
	Tool  string          `json:"tool_name"`
	Input json.RawMessage `json:"tool_input"`
}

// maxEvent bounds an event, which holds the whole of a file that is written.
const maxEvent = 32 << 20

// Read parses one of the client's events.
func (c *Client) Read(stdin io.Reader, getenv Getenv) (Event, error) {
	event := Event{Client: c, ProjectDir: getenv(c.projectVar), envFile: getenv(c.envFileVar)}
	limited := &io.LimitedReader{R: stdin, N: maxEvent}
	err := json.NewDecoder(limited).Decode(&event)
	switch {
	case err != nil && limited.N == 0:
		return event, fmt.Errorf("the event on stdin is over %d MiB", maxEvent>>20)
	case err != nil:
		return event, fmt.Errorf("expected a JSON object on stdin: %w", err)
	case event.SessionID == "" || event.Name == "":
		return event, errors.New("the event has no session_id or no hook_event_name")
	}
	for _, hook := range c.Hooks {
		if hook.Event == event.Name {
			event.Kind = hook.Kind
		}
	}
	event.Process = c.Process(getenv)
	return event, nil
}

// Session is the name under which the agent's commands look for it. It is "" if they have no need to.
func (e Event) Session() string {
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

// Opens reports whether the event shows where the user has started the agent.
func (e Event) Opens() bool { return e.Kind == SessionStart && e.Source != "compact" }

// ReachesModel reports whether what is said of an edit in answer to this event reaches the model.
func (e Event) ReachesModel() bool { return e.Client.tellsAfterEdit == (e.Kind == AfterTool) }

// ExportOwner makes the session's later commands act as an owner, if the client has a way to.
func (e Event) ExportOwner(owner string) error {
	if e.envFile == "" {
		return nil
	}
	file, err := os.OpenFile(e.envFile, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString("\nexport AW_OWNER=" + text.Quote(owner) + "\n")
	return errors.Join(err, file.Close())
}
