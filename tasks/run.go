package tasks

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/activework/activework/internal/api"
	"github.com/activework/activework/internal/cli"
	"github.com/activework/activework/internal/mageargs"
)

// A removal starts this same program again to delete files in the background.
// That must be caught before the magefile's own code runs.
func init() {
	if len(os.Args) > 1 && os.Args[1] == cli.ReapCommand {
		os.Exit(cli.Main(os.Args[1:], cli.Process()))
	}
}

// Run runs any of aw's commands, with the arguments that aw would be given:
//
//	err := tasks.Run(ctx, "worktree", "plan-29", "--task", "Install libraries")
//
// Its error has an ExitStatus method, which returns the code that aw would exit with.
func Run(ctx context.Context, args ...string) error {
	// An empty list, unlike nil, is not taken for the process's own arguments.
	return cli.Run(ctx, append([]string{}, args...), env())
}

func env() cli.Env {
	ours := sync.OnceValue(magefile)
	mage := &api.Mage{
		Program: []string{"mage"},
		Prefix:  os.Getenv(prefixVar),
		IsTarget: func(word string) bool {
			return ours().Spells(word) || slices.Contains(targetNames(), strings.ToLower(word))
		},
	}
	if _, err := exec.LookPath("mage"); err != nil {
		mage.Program = []string{"go", "tool", "mage"}
	}
	env := cli.Process()
	env.Mage = mage
	return env
}

// runTarget runs a command with a target's parameters, or else the command line that Args has put into owner.
func runTarget(ctx context.Context, command string, operands, owner *string, flags ...string) error {
	if owner != nil {
		if args, packed := mageargs.Unpack(*owner); packed {
			return Run(ctx, args...)
		}
	}
	args := slices.Concat([]string{command, flag("owner", owner)}, flags)
	args = slices.DeleteFunc(args, func(arg string) bool { return arg == "" })
	if operands != nil {
		args = slices.Concat(args, []string{"--"}, strings.Split(*operands, "\n"))
	}
	return Run(ctx, args...)
}

// flag spells a flag, or is "" if it was not given.
func flag[T string | int | bool](name string, value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprintf("--%s=%v", name, *value)
}
