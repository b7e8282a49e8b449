package state

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/record"
)

// Agent is a coding agent's client, for as long as its process lives. The client's
// session id may change during that time, but its owner stays the same.
type Agent struct {
	Owner   string             `json:"owner"`
	Process occupancy.Identity `json:"process"`
	// Dir is the working directory that the agent last reported.
	Dir string `json:"dir,omitempty"`
}

var agentFormat = record.Format[Agent]{Version: 1, Volatile: true}

func (s Store) agentsDir() string { return filepath.Join(s.Dir, "agents") }

func (s Store) agentPath(process occupancy.Identity) string {
	rest := crc32.ChecksumIEEE([]byte(process.Host + " " + process.Started))
	return filepath.Join(s.agentsDir(), fmt.Sprintf("%d-%x.json", process.PID, rest))
}

// AgentOf returns the agent that is this process. A record that cannot be read
// counts as none: the agent then gets a new owner, which has fewer rights, not more.
func (s Store) AgentOf(process occupancy.Identity) (Agent, bool) {
	ids, _ := record.IDs(s.agentsDir())
	for _, id := range ids {
		// The rest of the file's name depends on the host name, which may have changed.
		if !strings.HasPrefix(id, strconv.Itoa(process.PID)+"-") {
			continue
		}
		if agent, found, _ := agentFormat.Load(filepath.Join(s.agentsDir(), id+".json")); found && agent.Process.Is(process) {
			return agent, true
		}
	}
	return Agent{}, false
}

// AgentAbove returns the nearest agent among the ancestors of this process.
func (s Store) AgentAbove() (Agent, bool) {
	if !disk.Exists(s.agentsDir()) {
		return Agent{}, false
	}
	for _, pid := range occupancy.Ancestors() {
		process, _ := occupancy.Identify(pid)
		if agent, found := s.AgentOf(process); found {
			return agent, true
		}
	}
	return Agent{}, false
}

// SaveAgent records an agent.
func (s Store) SaveAgent(agent Agent) error {
	if err := MakeDir(s.agentsDir(), 0o777); err != nil {
		return err
	}
	return agentFormat.Save(s.agentPath(agent.Process), agent)
}

// noticeLife is how long we remember what an agent was told, and which agent a session has.
const noticeLife = 7 * 24 * time.Hour

// ForgetEndedAgents deletes what is stored about the agents that have ended. After a failure, the next call tries again.
func (s Store) ForgetEndedAgents() {
	hosts := s.Hosts()
	ids, _ := record.IDs(s.agentsDir())
	for _, id := range ids {
		path := filepath.Join(s.agentsDir(), id+".json")
		if agent, _, _ := agentFormat.Load(path); agent.Process.Dead(hosts.IsThisHost) {
			_ = os.Remove(path)
		}
	}
	owners, _ := disk.List(s.noticesDir())
	for _, owner := range owners {
		path := filepath.Join(s.noticesDir(), owner)
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > noticeLife {
			_ = os.RemoveAll(path)
		}
	}
}

func (s Store) noticesDir() string { return filepath.Join(s.agentsDir(), "told") }

// ToldAbout returns the mark that an owner has been told who else has changed a file.
func (s Store) ToldAbout(owner, file string) Mark {
	return Mark{filepath.Join(s.noticesDir(), fileNameFor(owner), fileNameFor(file))}
}

// fileNameFor returns a file name that stands for any text.
func fileNameFor(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}
