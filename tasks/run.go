package tasks

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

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

func env() cli.Env {
	e := cli.Process()
	e.Mage, e.Prefix = true, os.Getenv(prefixVar)
	return e
}

// run runs a command as aw would, with the flags that were given.
func run(ctx context.Context, command string, operands *string, flags ...string) error {
	args := append([]string{command}, slices.DeleteFunc(flags, func(flag string) bool { return flag == "" })...)
	if operands != nil {
		args = append(append(args, "--"), strings.Split(*operands, mageargs.Separator)...)
	}
	return cli.Run(ctx, args, env())
}

// flag spells a flag, or is "" if it was not given.
func flag[T string | int | bool](name string, value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprintf("--%s=%v", name, *value)
}
