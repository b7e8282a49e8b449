package tasks

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/cli"
	"github.com/activework/activework/internal/front/mageargs"
)

// This same program is started again to delete files in the background, and to run an agent in tmux.
// That must be caught before the magefile's own code runs.
func init() {
	if len(os.Args) > 1 && (os.Args[1] == cli.ReapCommand || os.Args[1] == cli.LaunchCommand) {
		os.Exit(cli.Main(os.Args[1:], cli.Process()))
	}
}

// Run runs any of aw's commands, with the arguments that aw would be given:
//
//	err := tasks.Run(ctx, "worktree", "plan-29", "--task", "Install libraries")
//
// Its error has an ExitStatus method, which returns the code that aw would exit
// with. In a program that has not called Args, it behaves as aw does: hints are
// aw's, and configured commands need trust.
func Run(ctx context.Context, args ...string) error {
	env := cli.Process()
	if isMagefile {
		env = mageEnv()
	}
	env.Embedded = true
	// Cobra would read os.Args if the list were nil.
	return cli.Run(ctx, append([]string{}, args...), env)
}

// Wrap runs one of this package's targets for a magefile that cannot use
// mage:import, and so declares the target itself. Such a target must take owner,
// through which [Args] passes the command line:
//
//	func Worktree(ctx context.Context, owner *string) error {
//		return tasks.Wrap("worktree")(ctx, owner)
//	}
func Wrap(command string) func(ctx context.Context, owner *string) error {
	return func(ctx context.Context, owner *string) error { return runTarget(ctx, command, nil, owner) }
}

func mageEnv() cli.Env {
	ours := sync.OnceValue(magefile)
	isTarget := func(word string) bool {
		_, isAlias := usersAlias(word)
		return ours().Spells(word) || slices.Contains(targetNames(), strings.ToLower(word)) || isAlias
	}
	env := cli.Process()
	env.Embedded = true
	env.Mage = &api.Mage{Program: mageProgram(), Prefix: importPrefix, IsTarget: isTarget}
	return env
}

// runTarget runs a command with a target's parameters, or else the command line that Args has put into owner.
func runTarget(ctx context.Context, command string, operands, owner *string, flags ...string) error {
	if owner != nil {
		if args, packed := mageargs.Unpack(*owner); packed {
			return cli.Run(ctx, args, mageEnv())
		}
	}
	args := slices.Concat([]string{command, flag("owner", owner)}, flags)
	args = slices.DeleteFunc(args, func(arg string) bool { return arg == "" })
	if operands != nil {
		args = slices.Concat(args, []string{"--"}, strings.Split(*operands, "\n"))
	}
	return cli.Run(ctx, args, mageEnv())
}

// flag spells a flag, or is "" if it was not given.
func flag[T string | int | bool](name string, value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprintf("--%s=%v", name, *value)
}
