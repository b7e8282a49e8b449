package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/yamldoc"
)

// hooksForOneRun returns the hooks to pass on the command line. It leaves out those that
// create and remove worktrees, because they would compete with any that the user has set up.
func (c *Client) hooksForOneRun() []Hook {
	return slices.DeleteFunc(slices.Clone(c.Hooks), func(hook Hook) bool { return hook.Kind == WorktreeCreate || hook.Kind == WorktreeRemove })
}

// settingsForOneRun returns settings, as JSON, that have only our hooks.
func (c *Client) settingsForOneRun() string {
	var events []string
	for _, hook := range c.hooksForOneRun() {
		events = append(events, fmt.Sprintf("%q: [%s]", hook.Event, c.SettingsEntry(hook)))
	}
	return `{"hooks": {` + strings.Join(events, ", ") + "}}"
}

// HookArgs returns the arguments that turn our hooks on for one run. It returns nil if the client takes hooks only from its settings.
func (c *Client) HookArgs() []string {
	if c.settingsFlag != "" {
		return []string{c.settingsFlag, c.settingsForOneRun()}
	}
	if c.configFlag == "" {
		return nil
	}
	var args []string
	for _, hook := range c.hooksForOneRun() {
		matcher := ""
		if hook.Matcher != "" {
			matcher = fmt.Sprintf("matcher=%q, ", hook.Matcher)
		}
		args = append(args, c.configFlag, fmt.Sprintf(`hooks.%s=[{%shooks=[{type="command", command=%q}]}]`, hook.Event, matcher, c.Command()))
	}
	return args
}

// ListsEveryHook reports whether the text of a settings file names our hook, and each event that we need.
func (c *Client) ListsEveryHook(settings string) bool {
	lacks := func(hook Hook) bool { return !strings.Contains(settings, `"`+hook.Event+`"`) }
	return strings.Contains(settings, c.Command()) && !slices.ContainsFunc(c.Hooks, lacks)
}

// IsSetUpIn reports whether the settings of a checkout, or the user's own, have every hook.
func (c *Client) IsSetUpIn(checkout string) bool {
	home, _ := os.UserHomeDir() // Without a home folder there are no settings in it.
	return slices.ContainsFunc([]string{checkout, home}, func(dir string) bool {
		settings, _ := yamldoc.ReadFile(filepath.Join(dir, c.Settings))
		return c.ListsEveryHook(string(settings))
	})
}
