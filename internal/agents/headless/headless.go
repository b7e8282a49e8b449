// Package headless knows how to run the named clients without a terminal: the arguments that start or resume a
// conversation, and how to read the result. It starts no process itself.
//
// Start at Named, and then Client.Command and Reader. The prompt always goes to the client's stdin.
package headless

import (
	"slices"
	"strings"

	"github.com/activework/activework/internal/agents/agent"
)

// Client is a named client, as it runs without a terminal.
type Client struct {
	*agent.Client
	// jsonArgs make the client print one JSON event on each line.
	jsonArgs []string
	// editArgs let the client edit files in its folder.
	editArgs []string
	// permissionFlags are the flags with which the user can choose other permissions. Any of them replaces editArgs.
	permissionFlags []string
	// lastArgs come after all other arguments.
	lastArgs []string
	// readEvent handles one line of the client's output.
	readEvent func(*Reader, []byte) error
	// addsUpTokens is set if it reports the tokens of the whole conversation, and not of one run.
	addsUpTokens bool
}

var clients = []*Client{
	{
		Client:          agent.Claude,
		jsonArgs:        []string{"--print", "--output-format=stream-json", "--verbose"},
		editArgs:        []string{"--permission-mode=acceptEdits"},
		permissionFlags: []string{"--permission-mode", "--dangerously-skip-permissions"},
		readEvent:       (*Reader).readClaude,
	},
	{
		Client:          agent.Codex,
		jsonArgs:        []string{"exec", "--json"},
		editArgs:        []string{"--sandbox=workspace-write"},
		permissionFlags: []string{"--sandbox", "-s", "--full-auto", "--yolo", "--dangerously-bypass-approvals-and-sandbox"},
		lastArgs:        []string{"-"},
		readEvent:       (*Reader).readCodex,
		addsUpTokens:    true,
	},
	{
		Client:          agent.Gemini,
		jsonArgs:        []string{"--output-format=stream-json"},
		editArgs:        []string{"--approval-mode=auto_edit"},
		permissionFlags: []string{"--approval-mode", "--yolo", "-y"},
		readEvent:       (*Reader).readGemini,
	},
}

// Named returns the client whose name is exactly this agent, or nil for a shell command.
func Named(name string) *Client {
	for _, client := range clients {
		if client.Name == name {
			return client
		}
	}
	return nil
}

// Command returns the program and its arguments. Extra are further arguments. Conversation is the id of the
// conversation to resume, or "" for a new one.
func (c *Client) Command(extra []string, conversation string) []string {
	args := append([]string{c.Name}, c.jsonArgs...)
	if !hasFlag(extra, c.permissionFlags...) {
		args = append(args, c.editArgs...)
	}
	args = append(args, extra...)
	if conversation != "" {
		args = append(args, c.ResumeArg, conversation)
	}
	return append(args, c.lastArgs...)
}

func hasFlag(args []string, flags ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(flags, name)
	})
}
