package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/yamldoc"
)

// Interactive describes a conversation to open in a terminal.
type Interactive struct {
	// Prompt is the first message, or "".
	Prompt string
	// Resume is the session to go on with, or "".
	Resume string
	// Extra are further arguments, such as HookArgs and the user's own.
	Extra []string
}

// InteractiveArgs returns the command line that opens a conversation. The prompt is never read as an option or a subcommand.
func (c *Client) InteractiveArgs(talk Interactive) []string {
	args := []string{c.Name}
	if talk.Resume != "" {
		args = append(args, c.resumeArg, talk.Resume)
	}
	args = slices.Concat(args, c.interactiveArgs, talk.Extra)
	switch {
	case talk.Prompt == "":
		return args
	case c.promptFlag != "":
		return append(args, c.promptFlag+"="+talk.Prompt)
	case !strings.Contains(talk.Prompt, " "): // Even after "--", a word such as "update" is a subcommand.
		return append(args, "--", talk.Prompt+" ")
	}
	return append(args, "--", talk.Prompt)
}

// TakesPromptOnResume reports whether Interactive may have both Prompt and Resume.
func (c *Client) TakesPromptOnResume() bool { return !c.promptRacesResume }

// hooksForOneRun leaves out the hooks for worktrees, which would compete with the user's own.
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

// HookArgs returns the arguments that turn our hooks on for one run. There are none if only its settings can do that.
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

// HasEveryHook reports whether the text of a settings file names our hook, and each event that we need.
func (c *Client) HasEveryHook(settings string) bool {
	lacks := func(hook Hook) bool { return !strings.Contains(settings, `"`+hook.Event+`"`) }
	return strings.Contains(settings, c.Command()) && !slices.ContainsFunc(c.Hooks, lacks)
}

// IsSetUpIn reports whether the settings of a checkout, or the user's own, have every hook.
func (c *Client) IsSetUpIn(checkout string) bool {
	home, _ := os.UserHomeDir() // Without a home folder there are no settings in it.
	return slices.ContainsFunc([]string{checkout, home}, func(dir string) bool {
		settings, _ := yamldoc.ReadFile(filepath.Join(dir, c.Settings))
		return c.HasEveryHook(string(settings))
	})
}

// SessionVariables lists the variables by which a process counts as part of an agent's session.
// An agent that another agent starts must not inherit them.
func SessionVariables() []string {
	names := []string{"CLAUDECODE"}
	for _, c := range Clients {
		names = append(names, c.projectVar, c.pidVar, c.envFileVar, c.markVar, c.sessionVar)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
