package tasks

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/activework/activework/internal/cli"
	"github.com/activework/activework/internal/mageargs"
)

// prefixVar passes the import prefix from Args to the targets, for their hints.
const prefixVar = "AW_MAGE_PREFIX"

// Args lets the targets take aw's spelling: "--force", "--task text", an
// optional name, and "worktree-remove". Call it from the magefile, with the
// prefix that the package is imported under, or "":
//
//	func init() { os.Args = tasks.Args(os.Args, "") }
//
// The arguments of other targets are left alone. On bad usage it prints the
// cause and exits with 2, before any target has run.
func Args(args []string, prefix string) []string {
	if os.Getenv(helpMode) == "1" || os.Getenv(listMode) == "1" {
		return args
	}
	_ = os.Setenv(prefixVar, prefix)
	translated, err := mageargs.Magefile{
		Prefix: prefix, Target: ownTarget, Alias: ownAlias,
		Exists: func(word string) bool { return cli.Exists(context.Background(), word) },
	}.Translate(args[1:])
	if err != nil {
		os.Exit(cli.Exit(env(), cli.Reject(args, env(), err)))
	}
	return append(args[:1:1], translated...)
}

// ask runs the compiled magefile, which is this program, in one of Mage's
// modes that only print. It returns "" if that fails.
func ask(mode string, args ...string) string {
	self, err := os.Executable()
	if err != nil {
		return ""
	}
	cmd := exec.Command(self, args...)
	cmd.Env = append(os.Environ(), mode+"=1", "MAGEFILE_ENABLE_COLOR=0")
	out, _ := cmd.Output()
	return string(out)
}

const helpMode, listMode = "MAGEFILE_HELP", "MAGEFILE_LIST"

func ownTarget(word string) (arguments int, isTarget bool) {
	_, usage, isTarget := strings.Cut(ask(helpMode, "--", word), "Usage:\n\n\t")
	usage, _, _ = strings.Cut(usage, "\n")
	return strings.Count(usage, " <"), isTarget
}

// ownAlias reads every target's help, which is the only place where Mage shows aliases.
func ownAlias(word string) bool {
	_, targets, _ := strings.Cut(ask(listMode), "Targets:\n")
	for line := range strings.Lines(targets) {
		name, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		_, aliases, _ := strings.Cut(ask(helpMode, "--", strings.TrimSuffix(name, "*")), "\nAliases: ")
		if slices.Contains(strings.Split(strings.ToLower(strings.TrimSpace(aliases)), ", "), strings.ToLower(word)) {
			return true
		}
	}
	return false
}
