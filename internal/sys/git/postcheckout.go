package git

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// PostCheckout runs the hooks for a new worktree as "git worktree add" does: in that
// worktree, and without GIT_DIR. It cannot use "git hook run", which sets GIT_DIR.
// A hook's git commands in any other folder would then act on our repository.
func (g Git) PostCheckout(ctx context.Context, hooks Hooks, head string, output io.Writer) error {
	const event = "post-checkout"
	programs, err := g.hookPrograms(ctx, hooks, event)
	if err != nil {
		return err
	}
	for _, program := range programs {
		hook := g.start(ctx, call{ // An alias gets the rest of the environment that git gives a hook.
			config: []string{`alias.aw-hook=!unset GIT_DIR GIT_WORK_TREE; exec`},
			args:   slices.Concat([]string{"aw-hook"}, program, []string{strings.Repeat("0", len(head)), head, "1"}),
			writes: true,
		})
		printed, err := hook.text()
		if failure, failed := errors.AsType[*Error](err); failed {
			failure.Command = "hook"
		}
		if err != nil {
			return &HookError{Event: event, Cause: err}
		}
		if _, err := io.WriteString(output, printed+hook.warnings); err != nil {
			return err
		}
	}
	return nil
}

// hookPrograms returns the command line of each hook for an event, in git's order.
func (g Git) hookPrograms(ctx context.Context, hooks Hooks, event string) ([][]string, error) {
	var programs [][]string
	if names := hooks.configuredFor(event); len(names) > 0 {
		settings, err := g.Config(ctx, `^hook\..+\.(command|enabled)$`)
		if err != nil {
			return nil, err
		}
		enabled := func(name string) bool {
			key := "hook." + name + ".enabled"
			return settings.Get(key) == "" || settings.Bool(key)
		}
		for _, name := range names {
			if command := settings.Get("hook." + name + ".command"); enabled(name) && enabled(event) {
				programs = append(programs, []string{"sh", "-c", command + ` "$@"`, command})
			}
		}
	}
	if hooks.hasFile(event) {
		programs = append(programs, []string{filepath.Join(hooks.dir, event)})
	}
	return programs, nil
}

// configuredFor names the hooks that git's configuration gives an event. An empty value clears a hook's events.
func (h Hooks) configuredFor(event string) []string {
	var names []string
	for _, setting := range h.events {
		name := strings.TrimSuffix(strings.TrimPrefix(setting.Key, "hook."), ".event")
		if setting.Value == event || setting.Value == "" {
			names = slices.DeleteFunc(names, func(other string) bool { return other == name })
		}
		if setting.Value == event {
			names = append(names, name)
		}
	}
	return names
}
