package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

// pathsUsage ends the usage line of a command that takes paths after "--". Such a command also has pathFlag.
const pathsUsage = " [-- PATH...]"

// pathFlag is another way to give one of those paths. Hints use it, because more flags can follow it.
const pathFlag = "path"

// nameAndPaths accepts an optional name, and passes the words after "--" on to pathFlag.
func nameAndPaths(cmd *cobra.Command, args []string) error {
	names := beforeDash(cmd, args)
	for _, path := range args[len(names):] {
		if err := cmd.Flags().Set(pathFlag, path); err != nil {
			return err
		}
	}
	if len(names) > 1 {
		return fmt.Errorf(`expected at most one name; put paths after "--", as in: aw %s NAME -- FILE`, cmd.Name())
	}
	return nil
}

func beforeDash(cmd *cobra.Command, args []string) []string {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return args[:dash]
	}
	return args
}
