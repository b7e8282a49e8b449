package headless

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/shell"
)

// Guard is what makes a client run our hooks for one run, in a project that does not list them.
type Guard struct{ Args, Env []string }

// geminiDefaults names the file of Gemini's lowest layer of settings, whose hooks it adds to all others.
const geminiDefaults = "GEMINI_CLI_SYSTEM_DEFAULTS_PATH"

// Guard returns what to add to a run in a checkout. Extra are the user's arguments, and dir is a folder for a settings
// file. It is empty if the project has our hooks already, and for Codex, which runs only hooks that a person has trusted.
func (c *Client) Guard(checkout, dir string, extra []string) (Guard, error) {
	listed, _ := disk.ReadRegular(filepath.Join(checkout, c.Settings)) // The client ignores what it cannot read.
	if bytes.Contains(listed, []byte(c.Client.Command())) || !shell.Installed("aw") {
		return Guard{}, nil
	}
	switch {
	case c.Client == agent.Claude && !hasFlag(extra, "--settings"):
		return Guard{Args: []string{"--settings=" + c.hookSettings()}}, nil
	case c.Client == agent.Gemini && !geminiHasDefaults():
		path := filepath.Join(dir, "gemini-hooks.json")
		if err := disk.Write(path, []byte(c.hookSettings()), disk.WriteOptions{}); err != nil {
			return Guard{}, fmt.Errorf("write the hooks for Gemini: %w", err)
		}
		return Guard{Env: []string{geminiDefaults + "=" + path}}, nil
	}
	return Guard{}, nil
}

// geminiHasDefaults reports whether an administrator has given Gemini defaults, which ours must not replace.
func geminiHasDefaults() bool {
	usual := []string{"/etc/gemini-cli/system-defaults.json", "/Library/Application Support/GeminiCli/system-defaults.json"}
	return os.Getenv(geminiDefaults) != "" || os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH") != "" || slices.ContainsFunc(usual, disk.Exists)
}

// hookSettings returns settings, as JSON, that have only our hooks.
func (c *Client) hookSettings() string {
	var events []string
	for _, hook := range c.Hooks {
		events = append(events, fmt.Sprintf("%q: [%s]", hook.Event, c.SettingsEntry(hook)))
	}
	return `{"hooks": {` + strings.Join(events, ", ") + `}}`
}
