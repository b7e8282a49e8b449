//go:build mage

// activework: claims and guarded git worktrees.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/magefile/mage/sh"

	"github.com/activework/activework/internal/dev/bench"
	"github.com/activework/activework/internal/dev/dist"
	"github.com/activework/activework/internal/front/cli"

	//mage:import
	"github.com/activework/activework/tasks"
)

func init() { os.Args = tasks.Args(os.Args, "") }

// Test runs this repository's tests.
func Test() error { return sh.RunV("go", "test", "./...") }

// Clients runs the tests that need others' real programs, which it installs in the user's cache.
func Clients() error {
	return sh.RunV("bash", "tests/clients/run.sh")
}

// Lint runs this repository's formatting checks and linters.
func Lint() error { return sh.RunV("bash", "scripts/lint.sh") }

// Docs regenerates the command reference, and the wrappers of the later commands.
func Docs() error {
	return errors.Join(
		os.WriteFile("docs/commands.md", []byte(cli.Reference()), 0o666),
		os.WriteFile("magefile_commands.go", []byte(cli.WrapperFile()), 0o666))
}

// Picture records docs/demo.svg and docs/ui.svg again, in repositories that it makes. It needs tmux.
func Picture() error {
	return sh.RunV("go", "test", "./tests", "./internal/front/tui", "-count=1", "-run", "Picture", "-redraw")
}

// Dist builds static archives of aw, with checksums, in dist/.
func Dist() error {
	names, err := dist.Build(".", "dist", dist.Platforms)
	for _, name := range names {
		fmt.Println("dist/" + name)
	}
	return err
}

// Bench times aw against plain git, and prints a Markdown table.
func Bench(
	only *string, // a comma-separated choice of: tree, spares, npm, checkpoint, fleet, ui, claims, work, batch, agents, sync, stack, merges, shared, landed, scale, mage
	rounds *int, // the turns that each side gets (default 5)
) error {
	var opts bench.Options
	if only != nil {
		opts.Only = *only
	}
	if rounds != nil {
		opts.Rounds = max(*rounds, 1)
	}
	return bench.Run(".", opts, os.Stdout)
}
