package headless

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/shell"
)

// HookArgs returns the arguments that make the client run our hooks in a checkout whose settings do not list them.
// Extra are the user's arguments. Only Claude Code allows that: Codex runs only hooks that a person has trusted, and
// Gemini takes further settings only from an administrator's folder.
func (c *Client) HookArgs(checkout string, extra []string) []string {
	if c.Client != agent.Claude || hasFlag(extra, "--settings") || !shell.Installed("aw") {
		return nil
	}
	listed, _ := disk.ReadRegular(filepath.Join(checkout, c.Settings)) // The client ignores what it cannot read.
	if bytes.Contains(listed, []byte(c.Client.Command())) {
		return nil
	}
	return []string{"--settings=" + c.hookSettings()}
}

// hookSettings returns settings, as JSON, that have only our hooks.
func (c *Client) hookSettings() string {
	var events []string
	for _, hook := range c.Hooks {
		events = append(events, fmt.Sprintf("%q: [%s]", hook.Event, c.SettingsEntry(hook)))
	}
	return `{"hooks": {` + strings.Join(events, ", ") + `}}`
}
