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

// Process identifies the running client that has started this process. In doubt it returns
// the zero Identity, because a claim that is tied to a wrapper's process would end with the hook.
func (c *Client) Process(getenv Getenv) occupancy.Identity {
	pid, err := strconv.Atoi(getenv(c.pidVar))
	if err != nil {
		pid = c.findAmongAncestors()
	}
	process, _ := occupancy.Identify(pid)
	return process
}

// findAmongAncestors returns the nearest ancestor that runs the client's program, or 0.
// A server that runs many agents does not count: they would all be one owner,
// and the first agent to end would release everyone's claims.
func (c *Client) findAmongAncestors() int {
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

// StartedThisProcess reports whether an agent has started this process, as far as its environment shows.
func StartedThisProcess(getenv Getenv) bool {
	return slices.ContainsFunc(Clients, func(c *Client) bool { return getenv(c.markVar) != "" })
}

// SessionOfCommand returns the Event.SessionKey of the agent that has started this process, or "".
func SessionOfCommand(getenv Getenv) string {
	for _, client := range Clients {
		if id := getenv(client.sessionVar); id != "" {
			return client.OwnerFor(id)
		}
	}
	return ""
}

// OfServer returns the client that has started this process as its MCP server, and the
// owner to use if the client's hooks have recorded none. The process is zero for an unknown client.
func OfServer(getenv Getenv) (process occupancy.Identity, owner string) {
	parent := occupancy.Launcher()
	if session := getenv(Claude.markVar); session != "" {
		if named, err := occupancy.Identify(Claude.findAmongAncestors()); err == nil {
			return named, Claude.OwnerFor(session)
		}
		return occupancy.Identity{}, Claude.OwnerFor(session)
	}
	return occupancy.Identity{}, fmt.Sprintf("mcp-%d", parent.PID)
}
