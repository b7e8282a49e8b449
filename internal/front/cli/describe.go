package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/setup"
)

// Command describes a command that both front ends have.
type Command struct {
	Name    string
	Aliases []string
	// Summary says in one sentence what it does.
	Summary string
	// Operand is what its first argument is, such as "NAME" or "SPEC", or "" for none.
	Operand string
	// Least and Most bound the number of its arguments. With Many it takes any number above Least.
	Least, Most int
	Many        bool
	// TakesPaths is set if all the words after "--" are paths.
	TakesPaths bool
	Flags      []Flag
}

// Flag describes a flag.
type Flag struct {
	Name string
	// Bare is the value that it has when none is given, or "" if it needs one.
	Bare string
	// Check refuses a value that the flag does not take.
	Check func(value string) error
}

// Shared describes the commands that run under Mage too.
func Shared() []Command {
	var commands []Command
	for _, cmd := range commandTree().Commands() {
		if runsUnderMage(cmd) {
			commands = append(commands, describe(cmd))
		}
	}
	return commands
}

func describe(cmd *cobra.Command) Command {
	use, takesPaths := strings.CutSuffix(cmd.Use, pathsUsage)
	operands := strings.Fields(use)[1:]
	command := Command{
		Name:       cmd.Name(),
		Aliases:    slices.DeleteFunc(slices.Clone(cmd.Aliases), func(alias string) bool { return alias == shortNames[cmd.Name()] }),
		Summary:    cmd.Short,
		Operand:    strings.Trim(nameIn(operands), "[]."),
		Most:       len(operands),
		Many:       strings.Contains(use, "..."),
		TakesPaths: takesPaths,
	}
	for _, operand := range operands {
		if operand[0] != '[' {
			command.Least++
		}
	}
	cmd.InitDefaultHelpFlag()
	add := func(flag *pflag.Flag) {
		if flag.Name != "directory" { // Mage has its own -w.
			command.Flags = append(command.Flags, Flag{Name: flag.Name, Bare: flag.NoOptDefVal, Check: flag.Value.Set})
		}
	}
	cmd.LocalFlags().VisitAll(add)
	cmd.InheritedFlags().VisitAll(add)
	return command
}

// Knows reports whether a name stands for something of ours in the repository that env is in.
func Knows(ctx context.Context, env Env, name string) bool {
	session, err := newInvocation(env).open(ctx)
	return err == nil && session.Knows(ctx, name)
}

// Wrappers describes the shared commands, for a magefile's functions that run them.
func Wrappers() []setup.Wrapper {
	var wrappers []setup.Wrapper
	for _, command := range Shared() {
		wrappers = append(wrappers, setup.Wrapper{
			Command:    command.Name,
			Target:     api.TargetName(command.Name),
			Summary:    command.Summary,
			Importable: slices.Contains(api.ReleasedTargets, command.Name),
		})
	}
	return wrappers
}
