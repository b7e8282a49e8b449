package tasks

import (
	"context"
	"os"

	"github.com/activework/activework/internal/front/cli"
	"github.com/activework/activework/internal/front/mageargs"
)

// Args sets these once, before any target runs.
var (
	isMagefile   bool
	importPrefix string
)

// Args lets the targets take aw's spelling: "--force", "--task text", an
// optional name, and "worktree-remove". It also brings the commands and flags
// that are not in the targets' signatures. Call it from the magefile, with the
// prefix that the package is imported under, or "":
//
//	func init() { os.Args = tasks.Args(os.Args, "") }
//
// The arguments of other targets are left alone. On bad usage it prints the
// cause and exits with 2, before any target has run.
func Args(args []string, prefix string) []string {
	if mageOnlyPrints() {
		return args
	}
	isMagefile = true
	importPrefix = prefix
	translated, err := magefile().Translate(args[1:])
	if err != nil {
		os.Exit(cli.Exit(mageEnv(), cli.Reject(args, mageEnv(), err)))
	}
	return append([]string{args[0]}, translated...)
}

// magefile describes the magefile that this program was compiled from.
func magefile() mageargs.Magefile {
	return mageargs.Magefile{
		Commands: cli.Shared(),
		Prefix:   importPrefix,
		Target:   usersTarget,
		Alias:    usersAlias,
		Exists:   func(word string) bool { return cli.Knows(context.Background(), mageEnv(), word) },
	}
}
