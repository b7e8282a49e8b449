package setup

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/yamldoc"
)

// addAgents plans the settings of the clients that were chosen.
// The settings get committed, so it writes only the names of variables, and never their values.
func (p *plan) addAgents(opts Options) error {
	chosen := map[*agent.Client]bool{agent.Claude: opts.Claude, agent.Codex: opts.Codex, agent.Gemini: opts.Gemini}
	for _, client := range agent.Clients {
		if !chosen[client] {
			continue
		}
		err := p.editJSON(client.Settings, func(settings jsonNode) error {
			if err := addHooks(settings, client); err != nil {
				return err
			}
			if client == agent.Gemini && opts.MCP {
				return addGeminiServer(settings)
			}
			return nil
		})
		if err != nil {
			return err
		}
		if slices.Contains(p.Created, client.Settings) || slices.Contains(p.Updated, client.Settings) {
			p.Next = append(p.Next, problem.Shell("commit it, so that every worktree has the hooks", "git", "add", client.Settings))
		}
		p.warnOfHookSettings(client)
	}
	if opts.Codex {
		p.warnIfCodexHooksOff()
		p.Next = append(p.Next, problem.Shell("trust the hooks, with /hooks in", "codex"))
	}
	if !opts.MCP {
		return nil
	}
	// A client that lists our server already is brought up to date, even if it was not chosen.
	if !opts.Gemini && p.geminiHasServer() {
		if err := p.editJSON(agent.Gemini.Settings, addGeminiServer); err != nil {
			return err
		}
	}
	if opts.Codex || p.codexHasServer() {
		if err := p.addCodexServer(); err != nil {
			return err
		}
	}
	return p.editJSON(".mcp.json", addServer)
}

// editJSON plans a change to a settings file. What the change leaves alone stays byte for byte.
func (p *plan) editJSON(rel string, change func(settings jsonNode) error) error {
	before, err := p.read(rel)
	if err != nil {
		return badSettings(rel, err)
	}
	file, err := parseJSONFile(before, jsonOptions{allowComments: rel == agent.Gemini.Settings})
	if err != nil {
		return badSettings(rel, err)
	}
	unchanged := file.encode()
	if err := change(file.root()); err != nil {
		return badSettings(rel, err)
	}
	after := file.encode()
	if bytes.Equal(after, unchanged) {
		after = before
	}
	p.update(rel, before, after)
	return nil
}

func badSettings(rel string, err error) error {
	return problem.New(problem.Failed, problem.BadSettings, "cannot add hooks to %s, so nothing was changed: %v", rel, err)
}

// addHooks puts our hook on each of the client's events that lacks it.
func addHooks(settings jsonNode, client *agent.Client) error {
	hooks, err := settings.member("hooks")
	if err != nil {
		return err
	}
	for _, hook := range client.Hooks {
		eventHooks, err := hooks.member(hook.Event)
		if err != nil {
			return err
		}
		list, ok := eventHooks.asList()
		if !ok {
			return fmt.Errorf("hooks.%s is not a list", hook.Event)
		}
		if bytes.Contains(eventHooks.value.Pack(), []byte(client.Command())) {
			widenMatcher(list, client, hook)
			continue
		}
		if err := eventHooks.appendTo(list, client.SettingsEntry(hook)); err != nil {
			return fmt.Errorf("add the %s hook: %w", hook.Event, err)
		}
	}
	return nil
}

// widenMatcher makes our hook run for every tool, if it still has the matcher that a release gave it.
// An entry that someone has changed, or added a hook to, stays as it is.
func widenMatcher(list *hujson.Array, client *agent.Client, hook agent.Hook) {
	for i := range list.Elements {
		entry := &list.Elements[i]
		matcher, command := entry.Find("/matcher"), entry.Find("/hooks/0/command")
		if hook.OldMatcher != "" && isString(matcher, hook.OldMatcher) && isString(command, client.Command()) && entry.Find("/hooks/1") == nil {
			matcher.Value = hujson.String(".*")
		}
	}
}

func isString(value *hujson.Value, want string) bool {
	if value == nil {
		return false
	}
	literal, _ := value.Value.(hujson.Literal)
	return literal.Kind() == '"' && literal.String() == want
}

// hookSettings has the keys of a client's settings that can turn our hooks off, or compete with them.
type hookSettings struct {
	Hooks struct {
		WorktreeCreate, WorktreeRemove []hookGroup
	}
	DisableAllHooks bool
	HooksConfig     struct{ Enabled *bool }
}

type hookGroup struct{ Hooks []hookCommand }

type hookCommand struct{ Command string }

// warnOfHookSettings warns if the project's or the user's settings turn our hooks off, or compete with them.
func (p *plan) warnOfHookSettings(client *agent.Client) {
	files := []string{client.Settings, "~/" + client.Settings}
	if client == agent.Claude {
		files = append(files, agent.ClaudeLocalSettings)
	}
	for _, file := range files {
		var settings hookSettings
		data, _ := yamldoc.ReadFile(disk.Expand(p.root, file)) // The client ignores what it cannot read.
		data, _ = yamldoc.Decode(data)
		data, _ = hujson.Standardize(data)
		_ = json.Unmarshal(data, &settings)

		if hasOtherHook(settings.Hooks.WorktreeCreate, client) {
			p.warn("%s has another WorktreeCreate hook; keep only one, or two worktrees are made", file)
		}
		if hasOtherHook(settings.Hooks.WorktreeRemove, client) {
			p.warn("%s has another WorktreeRemove hook, which runs too and may delete a worktree that the guards keep; make it a pre_remove hook", file)
		}
		if enabled := settings.HooksConfig.Enabled; settings.DisableAllHooks || enabled != nil && !*enabled {
			p.warn("%s turns all hooks off, so ours will not run", file)
		}
	}
}

func hasOtherHook(groups []hookGroup, client *agent.Client) bool {
	return slices.ContainsFunc(groups, func(group hookGroup) bool {
		return slices.ContainsFunc(group.Hooks, func(hook hookCommand) bool { return !strings.Contains(hook.Command, client.Command()) })
	})
}
