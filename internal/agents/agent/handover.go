package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/record"
)

// An agent gets a new session id when it is cleared, resumed or forked. If the client's process is
// not known, the ending session leaves a note, so that the next session can take over the claims.

// handover says that an owner's claims are waiting for the agent's next session.
type handover struct {
	Owner string             `json:"owner"`
	Cwd   string             `json:"cwd"`
	Agent occupancy.Identity `json:"agent"`
	At    time.Time          `json:"at"`
}

// handoverLife is how long a handover waits. After that, the claims stay with the old owner.
const handoverLife = time.Hour

var handoverFormat = record.Format[handover]{Version: 1, Volatile: true}

func handovers(s state.Store) string { return filepath.Join(s.Dir, "handovers") }

// LeaveHandover notes that the ending session's agent lives on.
func (e Event) LeaveHandover(s state.Store, owner string) error {
	if err := state.MakeDir(handovers(s), 0o777); err != nil {
		return fmt.Errorf("keep the claims for the agent's next session: %w", err)
	}
	note := handover{owner, e.Cwd, occupancy.Launcher(), time.Now().UTC()}
	return handoverFormat.Save(filepath.Join(handovers(s), state.NewID()+".json"), note)
}

// TakeHandover returns the owner whose claims pass to the starting session, or
// "". The two sessions do not know each other's ids, so they are matched by
// the process that launched the hook, and then by the folder.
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
	case h.Agent.Is(agent) && sameFolder:
		return 3
	case h.Agent.Is(agent):
		return 2
	case sameFolder && !h.Agent.Alive():
		return 1
	}
	return 0
}
