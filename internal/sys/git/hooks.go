package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// noHooks, among a call's settings, keeps it from running any of the user's hooks.
var noHooks = "core.hooksPath=" + os.DevNull

// configuredHooks caches, for one operation, the hooks that are defined in git's
// configuration. Setting core.hooksPath does not turn these hooks off.
type configuredHooks struct {
	once   sync.Once
	events Settings
}

// hookEvents returns the hook.NAME.event settings.
func (g Git) hookEvents(ctx context.Context) Settings {
	if !g.version.atLeast(version{2, 54}) {
		return nil
	}
	g.hooks.once.Do(func() {
		// A configuration that cannot be read fails the command itself.
		g.hooks.events, _ = g.Config(context.WithoutCancel(ctx), `^hook\..+\.event$`)
	})
	return g.hooks.events
}

// configuredHooksOff returns the settings that turn off every hook that is defined in git's configuration.
func (g Git) configuredHooksOff(ctx context.Context) []string {
	var settings []string
	for _, event := range g.hookEvents(ctx) {
		settings = append(settings, strings.TrimSuffix(event.Key, "event")+"enabled=false")
	}
	return settings
}

// WithoutHooks returns a Git that runs none of the user's hooks.
func (g Git) WithoutHooks() Git { return g.configured(noHooks) }

// Hooks are the hooks that one checkout has.
type Hooks struct {
	dir    string
	events Settings
}

// Hooks finds the hooks that a command would run here.
func (g Git) Hooks(ctx context.Context) (Hooks, error) {
	dir, err := g.read(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
	return Hooks{dir: dir, events: g.hookEvents(ctx)}, err
}

// Has reports whether there is a hook for any of the events.
func (h Hooks) Has(events ...string) bool {
	return slices.ContainsFunc(events, func(event string) bool { return h.hasFile(event) || len(h.configuredFor(event)) > 0 })
}

func (h Hooks) hasFile(event string) bool {
	info, err := os.Stat(filepath.Join(h.dir, event))
	return err == nil && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows")
}

// Dir is the folder that git looks for hooks in.
func (h Hooks) Dir() string { return h.dir }

// WithHooksOf returns a Git that runs another checkout's hooks. A relative
// core.hooksPath often leads to files that only the main checkout has.
func (g Git) WithHooksOf(hooks Hooks) Git { return g.configured("core.hooksPath=" + hooks.dir) }

// HookError is a hook that failed.
type HookError struct {
	Event string
	Cause error
}

func (e *HookError) Error() string { return fmt.Sprintf("the %s hook failed: %v", e.Event, e.Cause) }
func (e *HookError) Unwrap() error { return e.Cause }

// RunHook runs the hooks for an event, if there are any.
func (g Git) RunHook(ctx context.Context, event string, args ...string) error {
	if err := g.write(ctx, append([]string{"hook", "run", "--ignore-missing", event, "--"}, args...)...); err != nil {
		return &HookError{Event: event, Cause: err}
	}
	return nil
}

// RunCommitHook runs the hooks for one of a commit's events. Like git commit, it tells them that no editor will open.
func (g Git) RunCommitHook(ctx context.Context, event string, args ...string) error {
	return g.WithEnv("GIT_EDITOR=:").RunHook(ctx, event, args...)
}
