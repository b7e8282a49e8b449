// Package tui is aw ui: a live screen of every worktree, task and claim.
//
// It reads and changes the repository only through the package app. Every
// command pays for this package's start, so it does no work at import.
//
// It is a Bubble Tea program. Start at model.Update. watch.go keeps the data
// fresh, keys.go handles the keys, and screen.go draws.
package tui

import (
	"context"
	"fmt"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/cli"
)

// Show shows the screen until the user leaves it. It returns the worktree that they chose to go to, or nil.
func Show(ctx context.Context, screen cli.Screen) (*api.Location, error) {
	m := newModel(ctx, screen)
	program := tea.NewProgram(m,
		tea.WithContext(ctx),
		tea.WithInput(screen.Keyboard),
		tea.WithOutput(screen.Display),
		tea.WithColorProfile(colorprofile.ANSI), // Without colour, the screen has no styles to begin with.
		tea.WithoutSignalHandler(),
		tea.WithFPS(20), // The renderer wakes this often, even when nothing changes.
	)
	_, err := program.Run()
	m.jobs.stop()
	for _, done := range m.history.lines() {
		screen.Log.Info(done.text)
	}
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, fmt.Errorf("show the view: %w", err)
	}
	return m.chosen, m.failure
}
