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
	// start are the arguments that make it print one JSON event on each line.
	start []string
	// mayEdit are the arguments that let it edit files in its folder. They are left out if the user gives one of overrides.
	mayEdit, overrides []string
	// resume comes before a conversation's id. last ends the arguments.
	resume string
	last   []string
	// read takes in one event.
	read func(*Reader, []byte) error
	// addsUpTokens is set if it reports the tokens of the whole conversation, and not of one run.
	addsUpTokens bool
}

var clients = []*Client{
	{
		Client:    agent.Claude,
		start:     []string{"--print", "--output-format=stream-json", "--verbose"},
		mayEdit:   []string{"--permission-mode=acceptEdits"},
		overrides: []string{"--permission-mode", "--dangerously-skip-permissions"},
		resume:    "--resume",
		read:      (*Reader).readClaude,
	},
	{
		Client:       agent.Codex,
		start:        []string{"exec", "--json"},
		mayEdit:      []string{"--sandbox=workspace-write"},
		overrides:    []string{"--sandbox", "-s", "--full-auto", "--yolo", "--dangerously-bypass-approvals-and-sandbox"},
		resume:       "resume",
		last:         []string{"-"},
		read:         (*Reader).readCodex,
		addsUpTokens: true,
	},
	{
		Client:    agent.Gemini,
		start:     []string{"--output-format=stream-json"},
		mayEdit:   []string{"--approval-mode=auto_edit"},
		overrides: []string{"--approval-mode", "--yolo", "-y"},
		resume:    "--resume",
		read:      (*Reader).readGemini,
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
	args := append([]string{c.Name}, c.start...)
	if !hasFlag(extra, c.overrides...) {
		args = append(args, c.mayEdit...)
	}
	args = append(args, extra...)
	if conversation != "" {
		args = append(args, c.resume, conversation)
	}
	return append(args, c.last...)
}

func hasFlag(args []string, flags ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(flags, name)
	})
}
