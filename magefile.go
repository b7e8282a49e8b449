//go:build mage

// activework: claims and guarded git worktrees.
package main

import (
	"os"

	"github.com/magefile/mage/sh"

	//mage:import
	"github.com/activework/activework/tasks"
)

func init() { os.Args = tasks.Args(os.Args, "") }

// Test runs this repository's tests.
func Test() error { return sh.RunV("go", "test", "./...") }

// Lint runs this repository's formatting checks and linters.
func Lint() error { return sh.RunV("bash", "scripts/lint.sh") }
