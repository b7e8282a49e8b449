package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Command describes a command that both front ends have.
type Command struct {
	Name    string
	Aliases []string
	// Operand is what its arguments are: "NAME", "SPEC", or "" for none.
	Operand string
	// Required is set if it needs an argument, and Many if it takes several.
	Required, Many bool
	Flags          []Flag
}

// Flag describes a flag.
type Flag struct {
	Name, Usage string
	// Type is "bool", "int", "string", "strings" or "duration".
	Type string
	// Bare is the value that it has when none is given, or "" if it needs one.
	Bare  string
	value pflag.Value
}

// Parse checks a value for the flag, and returns it in its plain form.
func (f Flag) Parse(value string) (string, error) {
	err := f.value.Set(value)
	return f.value.String(), err
}

// Shared describes the commands that are Mage targets too.
func Shared() []Command {
	var commands []Command
	for _, cmd := range newApp(Env{}).root().Commands() {
		if cmd.GroupID == sharedGroup {
			commands = append(commands, describe(cmd))
		}
	}
	return commands
}

func describe(cmd *cobra.Command) Command {
	_, operand, _ := strings.Cut(cmd.Use, " ")
	c := Command{
		Name: cmd.Name(), Aliases: cmd.Aliases, Operand: strings.Trim(operand, "[]."),
		Required: operand != "" && operand[0] != '[', Many: strings.HasSuffix(operand, "..."),
	}
	for _, flags := range []*pflag.FlagSet{cmd.LocalFlags(), cmd.InheritedFlags()} {
		flags.VisitAll(func(flag *pflag.Flag) {
			if _, usage := pflag.UnquoteUsage(flag); flag.Shorthand == "" { // -C is Mage's own -w.
				c.Flags = append(c.Flags, Flag{flag.Name, usage, flag.Value.Type(), flag.NoOptDefVal, flag.Value})
			}
		})
	}
	return c
}

// Exists reports whether a name stands for a worktree, claim or rescue here.
func Exists(ctx context.Context, name string) bool {
	w, err := newApp(Env{}).open(ctx)
	if err != nil {
		return false
	}
	names, _ := w.Names(ctx)
	return slices.Contains(names, name) || slices.Contains(w.RescueNames(), name)
}
