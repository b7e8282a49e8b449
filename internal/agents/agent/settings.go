package agent

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/activework/activework/internal/sys/yamldoc"
)

// hooksForOneRun returns the hooks to pass on the command line. It leaves out those that
// create and remove worktrees, because they would compete with any that the user has set up.
func (c *Client) hooksForOneRun() []Hook {
	return slices.DeleteFunc(slices.Clone(c.Hooks), func(hook Hook) bool { return hook.Kind == WorktreeCreate || hook.Kind == WorktreeRemove })
}

// SettingsWith returns settings, as one line of JSON, that have these hooks and nothing else.
func (c *Client) SettingsWith(hooks []Hook) string {
	var events []string
	for _, hook := range hooks {
		events = append(events, fmt.Sprintf("%q: [%s]", hook.Event, c.SettingsEntry(hook)))
	}
	return `{"hooks": {` + strings.Join(events, ", ") + "}}"
}

// HookArgs returns the arguments that turn our hooks on for one run. It returns nil if the client takes hooks only from its settings.
func (c *Client) HookArgs() []string {
	if c.settingsFlag != "" {
		return []string{c.settingsFlag, c.SettingsWith(c.hooksForOneRun())}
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

// hookEntry is one entry under an event in a client's settings.
type hookEntry struct {
	Hooks []struct{ Command string }
}

// ListsEveryHook reports whether the text of a settings file has our hook under each event that we need.
func (c *Client) ListsEveryHook(settings string) bool {
	var parsed struct{ Hooks map[string]json.RawMessage }
	plain, err := hujson.Standardize([]byte(settings)) // Gemini allows comments.
	if err != nil || json.Unmarshal(plain, &parsed) != nil {
		return false
	}
	for _, hook := range c.Hooks {
		var entries []hookEntry
		_ = json.Unmarshal(parsed.Hooks[hook.Event], &entries) // What cannot be read does not count.
		if !slices.ContainsFunc(entries, c.isOurEntry) {
			return false
		}
	}
	return true
}

func (c *Client) isOurEntry(entry hookEntry) bool {
	for _, hook := range entry.Hooks {
		if strings.Contains(hook.Command, c.Command()) { // The command may have a path, or a wrapper.
			return true
		}
	}
	return false
}

// NeedsTrustForHooks reports whether the client skips each hook until a person has trusted it.
// Such a client may not run a hook that its settings list.
func (c *Client) NeedsTrustForHooks() bool { return c.needsTrustForHooks }

// IsSetUpIn reports whether the settings of a checkout, or the user's own, have every hook.
func (c *Client) IsSetUpIn(checkout string) bool {
	home, _ := os.UserHomeDir() // Without a home folder there are no settings in it.
	return slices.ContainsFunc([]string{checkout, home}, func(dir string) bool {
		settings, _ := yamldoc.ReadFile(filepath.Join(dir, c.Settings))
		return c.ListsEveryHook(string(settings))
	})
}
