package tasks_test

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/magefile/mage/parse"

	"github.com/activework/activework/tasks"
)

// Magefiles call these functions, so this file stops compiling if a released signature changes.
var (
	_ func(args []string, prefix string) []string = tasks.Args

	_ func(command string) func(context.Context, *string) error = tasks.Wrap

	_ func(ctx context.Context, args ...string) error = tasks.Run

	_ func(context.Context, *string, *string, *string, *bool, *int, *int, *string, *bool, *string) error                    = tasks.Claim
	_ func(context.Context, *bool, *bool, *bool, *bool, *bool, *string, *bool, *bool, *string) error                        = tasks.Cleanup
	_ func(context.Context, *bool, *bool, *string) error                                                                    = tasks.Doctor
	_ func(context.Context, *bool, *bool, *bool, *bool, *string) error                                                      = tasks.Init
	_ func(context.Context, *string, *bool, *bool, *bool, *string, *bool, *string) error                                    = tasks.Merge
	_ func(context.Context, *string, *string, *bool, *bool, *bool, *string) error                                           = tasks.Release
	_ func(context.Context, *string, *string, *bool, *bool, *bool, *bool, *bool, *bool, *bool, *bool, *bool, *string) error = tasks.ReleaseAndCleanup
	_ func(context.Context, *string, *string, *bool, *string) error                                                         = tasks.Restore
	_ func(context.Context, *bool, *bool, *string) error                                                                    = tasks.Status
	_ func(context.Context, *string, *string, *string, *bool, *bool, *string, *int, *string, *string, *bool, *string) error = tasks.Work
	_ func(context.Context, *string, *string, *string, *bool, *string, *bool, *int, *int, *string, *bool, *string) error    = tasks.Worktree
	_ func(context.Context, *string, *bool, *bool, *bool, *bool, *bool, *bool, *bool, *bool, *string) error                 = tasks.WorktreeRemove
)

// releasedTargets has the parameters of each target. Mage turns their names into flags.
var releasedTargets = map[string]string{
	"Claim":             "name *string, feature *string, files *string, force *bool, pid *int, plan *int, task *string, json *bool, owner *string",
	"Cleanup":           "all *bool, dryRun *bool, fetch *bool, force *bool, purge *bool, stale *string, worktrees *bool, json *bool, owner *string",
	"Doctor":            "fix *bool, json *bool, owner *string",
	"Init":              "claude *bool, mage *bool, make *bool, json *bool, owner *string",
	"Merge":             "names *string, dryRun *bool, rebase *bool, squash *bool, verify *string, json *bool, owner *string",
	"Release":           "name *string, commit *string, force *bool, validate *bool, json *bool, owner *string",
	"ReleaseAndCleanup": "name *string, commit *string, deleteBranch *bool, discard *bool, dryRun *bool, fetch *bool, force *bool, ignoreClaim *bool, keepBranch *bool, validate *bool, json *bool, owner *string",
	"Restore":           "name *string, as *string, json *bool, owner *string",
	"Status":            "fetch *bool, json *bool, owner *string",
	"Work":              "specs *string, agent *string, branchPrefix *string, dryRun *bool, merge *bool, onFailure *string, parallel *int, timeout *string, verify *string, json *bool, owner *string",
	"Worktree":          "name *string, base *string, feature *string, fetch *bool, files *string, force *bool, pid *int, plan *int, task *string, json *bool, owner *string",
	"WorktreeRemove":    "name *string, deleteBranch *bool, discard *bool, dryRun *bool, fetch *bool, force *bool, ignoreClaim *bool, keepBranch *bool, json *bool, owner *string",
}

// A further exported function would become a target in every magefile that
// imports the package, and could clash with one of its own.
func TestMageSeesExactlyTheReleasedTargets(t *testing.T) {
	t.Parallel()
	pkg, err := parse.Package(".", sourceFiles(t), false)
	if err != nil {
		t.Fatal(err)
	}

	seen := map[string]bool{}
	for _, target := range pkg.Funcs {
		name := target.TargetName()
		seen[name] = true
		want, released := releasedTargets[name]
		if !released {
			t.Errorf("Mage sees the target %s, which was not released", name)
			continue
		}
		if got := parameters(target); got != want {
			t.Errorf("the parameters of %s\n got: %s\nwant: %s", name, got, want)
		}
	}
	for name := range releasedTargets {
		if !seen[name] {
			t.Errorf("Mage does not see the released target %s", name)
		}
	}
}

// sourceFiles lists the package's Go files, apart from its tests.
func sourceFiles(t *testing.T) []string {
	t.Helper()
	files, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, "_test.go") })
}

// parameters spells a target's parameters as releasedTargets does.
func parameters(target *parse.Function) string {
	var spelled []string
	for _, arg := range target.Args {
		goType := arg.Type
		if arg.Optional {
			goType = "*" + goType
		}
		spelled = append(spelled, arg.Name+" "+goType)
	}
	return strings.Join(spelled, ", ")
}
