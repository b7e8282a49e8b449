package agent

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/activework/activework/internal/sys/occupancy"
)

// Getenv reads the environment.
type Getenv func(name string) string

// Process identifies the running client that has started this process. It is the
// zero Identity in doubt, since a claim on a wrapper's process would end with the hook.
func (c *Client) Process(getenv Getenv) occupancy.Identity {
	pid, err := strconv.Atoi(getenv(c.pidVar))
	if err != nil {
		pid = c.amongAncestors()
	}
	process, _ := occupancy.Identify(pid)
	return process
}

// amongAncestors returns the nearest ancestor that runs the client's program, or 0.
// A server that agents share is none of them: they would be one owner, and the first to end would release all.
func (c *Client) amongAncestors() int {
	for _, pid := range occupancy.Ancestors() {
		words := occupancy.CommandLine(pid)
		if programOf(words) != c.Name {
			continue
		}
		if c.sharedServer != "" && slices.Contains(words, c.sharedServer) {
			return 0
		}
		return pid
	}
	return 0
}

// programOf names the program of a command line. Under Node.js that is the script.
func programOf(words []string) string {
	for _, word := range words {
		name := filepath.Base(word)
		if name != "node" && !strings.HasPrefix(word, "-") {
			return strings.TrimSuffix(name, filepath.Ext(name))
		}
	}
	return ""
}

// RunsThis reports whether an agent has started this process, as far as its environment shows.
func RunsThis(getenv Getenv) bool {
	return slices.ContainsFunc(Clients, func(c *Client) bool { return getenv(c.markVar) != "" })
}

// SessionOfCommand names the agent's session that has started this process, as Event.Session does, or is "".
func SessionOfCommand(getenv Getenv) string {
	for _, client := range Clients {
		if id := getenv(client.sessionVar); id != "" {
			return client.OwnerFor(id)
		}
	}
	return ""
}

// OfServer returns the client that has started this process as its MCP server, and
// the owner for it if its hooks have not named one. The process is zero for an unknown client.
func OfServer(getenv Getenv) (process occupancy.Identity, owner string) {
	parent := occupancy.Launcher()
	if session := getenv(Claude.markVar); session != "" {
		if named, err := occupancy.Identify(Claude.amongAncestors()); err == nil {
			return named, Claude.OwnerFor(session)
		}
		return occupancy.Identity{}, Claude.OwnerFor(session)
	}
	return occupancy.Identity{}, fmt.Sprintf("mcp-%d", parent.PID)
}
