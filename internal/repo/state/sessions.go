package state

import (
	"os"
	"path/filepath"
	"time"

	"github.com/activework/activework/internal/sys/record"
)

// A command cannot always find its agent among its ancestors: a sandbox hides them, and
// one process may run many agents. So the hooks also note an agent under its session.

func (s Store) sessionsDir() string { return filepath.Join(s.agentsDir(), "sessions") }

func (s Store) sessionPath(session string) string {
	return filepath.Join(s.sessionsDir(), fileNameFor(session)+".json")
}

// CallingAgent returns the agent that has started this process. That is the nearest agent among
// the ancestors, or else the agent of the session. The session may be "".
func (s Store) CallingAgent(session string) (Agent, bool) {
	if agent, found := s.AgentAbove(); found || session == "" {
		return agent, found
	}
	agent, found, _ := agentFormat.Load(s.sessionPath(session)) // A record that cannot be read counts as none.
	return agent, found
}

// SaveSession records the agent of a session.
func (s Store) SaveSession(session string, agent Agent) error {
	known, found, _ := agentFormat.Load(s.sessionPath(session))
	if known == agent {
		return nil
	}
	if !found {
		s.forgetEndedSessions()
	}
	if err := MakeDir(s.sessionsDir(), 0o777); err != nil {
		return err
	}
	return agentFormat.Save(s.sessionPath(session), agent)
}

// forgetEndedSessions deletes the sessions whose agent has ended, and the sessions that are
// very old. If such an agent still runs, its next hook saves the session again.
func (s Store) forgetEndedSessions() {
	hosts := s.Hosts()
	ids, _ := record.IDs(s.sessionsDir())
	for _, id := range ids {
		path := filepath.Join(s.sessionsDir(), id+".json")
		agent, _, _ := agentFormat.Load(path)
		info, err := os.Stat(path)
		if agent.Process.Dead(hosts.IsThisHost) || err == nil && time.Since(info.ModTime()) > noticeLife {
			_ = os.Remove(path)
		}
	}
}
