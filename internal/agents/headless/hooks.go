package headless

import (
	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/sys/shell"
)

// HookArgs returns the arguments that make the client run our hooks in a checkout whose settings do not list them.
// Extra are the user's arguments. Only Claude Code allows that: Codex runs only hooks that a person has trusted, and
// Gemini takes further settings only from an administrator's folder.
func (c *Client) HookArgs(checkout string, extra []string) []string {
	if c.Client != agent.Claude || hasFlag(extra, "--settings") || !shell.Installed("aw") || c.IsSetUpIn(checkout) {
		return nil
	}
	return c.Client.HookArgs()
}
