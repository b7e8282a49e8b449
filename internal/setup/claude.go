package setup

import (
	"bytes"
	"fmt"

	"github.com/activework/activework/internal/claude"
	"github.com/activework/activework/internal/problem"
)

const (
	claudeSettings = ".claude/settings.json"
	claudeCommand  = "aw hook claude"
	// claudeHook is what we add to the list of each event.
	claudeHook = `{"hooks": [{"type": "command", "command": "` + claudeCommand + `"}]}`
)

// addClaude plans our hooks into Claude Code's settings.
func (p *plan) addClaude() error {
	before, err := p.read(claudeSettings)
	if err != nil {
		return badSettings(err)
	}
	after, err := p.withHooks(before)
	if err != nil {
		return badSettings(err)
	}
	p.update(claudeSettings, before, after)
	return nil
}

func badSettings(err error) error {
	return problem.New(problem.Failed, problem.BadSettings, "cannot add hooks to %s, so nothing was changed: %v", claudeSettings, err)
}

// withHooks returns the settings with our hook on each event that lacks it.
func (p *plan) withHooks(original []byte) ([]byte, error) {
	settings, err := parseJSONFile(original)
	if err != nil {
		return nil, err
	}
	hooks, err := settings.root().member("hooks")
	if err != nil {
		return nil, err
	}
	added := false
	for _, event := range claude.Events {
		eventHooks, err := hooks.member(event)
		if err != nil {
			return nil, err
		}
		list, ok := eventHooks.asList()
		if !ok {
			return nil, fmt.Errorf("hooks.%s is not a list", event)
		}
		if bytes.Contains(eventHooks.value.Pack(), []byte(claudeCommand)) {
			continue
		}
		if event == claude.WorktreeCreate && len(list.Elements) > 0 {
			p.warn("%s has another %s hook; keep only one, or two worktrees are made", claudeSettings, event)
		}
		if err := eventHooks.appendTo(list, claudeHook); err != nil {
			return nil, fmt.Errorf("add the %s hook: %w", event, err)
		}
		added = true
	}
	if !added {
		return original, nil
	}
	return settings.encode(), nil
}
