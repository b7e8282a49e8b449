// Package claude knows Claude Code's side of its hooks: what they are sent,
// and how one agent is followed from one session id to the next.
package claude

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/occupancy"
	"github.com/activework/activework/internal/record"
	"github.com/activework/activework/internal/state"
	"github.com/activework/activework/internal/text"
)

// The events that we handle.
const (
	WorktreeCreate = "WorktreeCreate"
	WorktreeRemove = "WorktreeRemove"
	SessionStart   = "SessionStart"
	SessionEnd     = "SessionEnd"
)

// Events lists them all.
var Events = []string{WorktreeCreate, WorktreeRemove, SessionStart, SessionEnd}

// Event is what a hook gets on stdin.
type Event struct {
	Name      string `json:"hook_event_name"`
	SessionID string `json:"session_id"`
	Cwd       string `json:"cwd"`
	// Worktree is the name to create, and Path the worktree to remove.
	Worktree string `json:"name"`
	Path     string `json:"worktree_path"`
	// Source is why a session starts, and Reason why it ends.
	Source string `json:"source"`
	Reason string `json:"reason"`
}

// Read parses an event.
func Read(stdin io.Reader) (Event, error) {
	var event Event
	if err := json.NewDecoder(io.LimitReader(stdin, 16<<20)).Decode(&event); err != nil {
		return event, fmt.Errorf("expected a JSON object on stdin: %w", err)
	}
	if event.SessionID == "" || event.Name == "" {
		return event, errors.New("the event has no session_id or no hook_event_name")
	}
	return event, nil
}

var unsafeInOwner = regexp.MustCompile(`[^\w.-]`)

// Owner is who the session claims as.
func (e Event) Owner() string { return "claude-" + unsafeInOwner.ReplaceAllString(e.SessionID, "_") }

// Continues reports whether the same agent goes on under another session id.
func (e Event) Continues() bool {
	why := e.Source
	if e.Name == SessionEnd {
		why = e.Reason
	}
	return why == "clear" || why == "resume"
}

// ExportOwner makes the session's later commands act as its owner, through the
// file that they get their variables from. It does nothing for "".
func (e Event) ExportOwner(path string) error {
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString("\nexport AW_OWNER=" + text.Quote(e.Owner()) + "\n")
	return errors.Join(err, file.Close())
}

// handover says that an owner's claims are waiting for the agent's next session.
type handover struct {
	Owner string             `json:"owner"`
	Cwd   string             `json:"cwd"`
	Agent occupancy.Identity `json:"agent"`
	At    time.Time          `json:"at"`
}

// handoverLife is how long a handover waits. Its claims then simply stay.
const handoverLife = time.Hour

var handoverFormat = record.Format[handover]{Version: 1, Volatile: true}

func handovers(s state.Store) string { return filepath.Join(s.Dir, "handovers") }

// LeaveHandover notes that the ending session's agent lives on.
func (e Event) LeaveHandover(s state.Store) error {
	if err := disk.MkdirAll(handovers(s), 0o777); err != nil {
		return err
	}
	note := handover{e.Owner(), e.Cwd, occupancy.Launcher(), time.Now().UTC()}
	return handoverFormat.Save(filepath.Join(handovers(s), state.NewID()+".json"), note)
}

// TakeHandover returns the owner whose claims pass to the starting session, or
// "". Neither event names the other's id, so they are matched by the agent's
// process, and among several, by the folder.
func (e Event) TakeHandover(s state.Store) string {
	if !e.Continues() {
		return ""
	}
	names, _ := disk.List(handovers(s))
	agent := occupancy.Launcher()
	var best handover
	bestPath, bestFit := "", 1
	for _, name := range names {
		path := filepath.Join(handovers(s), name)
		note, found, _ := handoverFormat.Load(path)
		if !found {
			continue
		}
		if time.Since(note.At) > handoverLife {
			_ = os.Remove(path)
			continue
		}
		if fit := note.fit(agent, e.Cwd); fit >= bestFit {
			best, bestPath, bestFit = note, path, fit
		}
	}
	// Of two sessions that start at once, the one that removes the note gets the claims.
	if bestPath == "" || os.Remove(bestPath) != nil {
		return ""
	}
	return best.Owner
}

// fit is how well the handover matches a starting session. It is 0 if it does not.
func (h handover) fit(agent occupancy.Identity, cwd string) int {
	switch sameFolder := h.Cwd == cwd; {
	case h.Agent == agent && sameFolder:
		return 3
	case h.Agent == agent:
		return 2
	case sameFolder && !h.Agent.Alive():
		return 1
	}
	return 0
}
