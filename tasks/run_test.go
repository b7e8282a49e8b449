package tasks_test

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/tasks"
)

// exitStatus returns the code that aw would exit with after a target's error.
func exitStatus(err error) int {
	var status interface{ ExitStatus() int }
	if errors.As(err, &status) {
		return status.ExitStatus()
	}
	return 0
}

func TestRunTakesAwsArgumentsAndGivesItsExitCode(t *testing.T) {
	repo := repotest.New(t)
	repotest.Must(t, tasks.Run(t.Context(), "-C", repo.Dir, "worktree", "w", "--task", "Some work"))
	repo.Expect("grep -c 'task: Some work' active-work.yaml", "1")
	if err := tasks.Run(t.Context(), "-C", repo.Dir, "worktree-remove", "w"); exitStatus(err) != 3 {
		t.Errorf("removing a claimed worktree gave %v", err)
	}
}

func TestAGoCallersParametersReachTheCommand(t *testing.T) {
	repo := repotest.New(t)
	t.Chdir(repo.Dir)
	repotest.Must(t, tasks.Claim(t.Context(), new("w"), new("quotas"), new("src/**"), nil, nil, new(7), new("Some work"), nil, new("ann")))
	repo.Expect(`grep -cE '^ +(- cc_id: w|task: Some work|plan: 7|feature: quotas|files: \[src/\*\*\]|owner: ann)$' active-work.yaml`, "6")
	if err := tasks.Release(t.Context(), new("w"), nil, nil, nil, nil, new("bob")); exitStatus(err) != 3 {
		t.Errorf("releasing another's claim gave %v", err)
	}
	repotest.Must(t, tasks.Release(t.Context(), new("w"), nil, new(true), nil, nil, new("bob")))
}

// Each parameter is a flag, but for the context, the arguments and the owner.
func TestEveryParameterOfATargetIsPassedOn(t *testing.T) {
	source, err := os.ReadFile("targets.go")
	repotest.Must(t, err)
	targets := strings.Split(string(source), "\nfunc ")[1:]
	if len(targets) != len(api.ReleasedTargets) {
		t.Fatalf("found %d targets", len(targets))
	}
	parameter := regexp.MustCompile(`(?m)^\t(\w+) \*\w+, // (.*)`)
	flag := regexp.MustCompile(`flag\("([\w-]+)", (\w+)\)`)
	for _, target := range targets {
		passed := []string{"owner"}
		for _, match := range flag.FindAllStringSubmatch(target, -1) {
			if api.TargetName(match[1]) == match[2] {
				passed = append(passed, match[2])
			}
		}
		for _, match := range parameter.FindAllStringSubmatch(target, -1) {
			if !slices.Contains(passed, match[1]) && !strings.Contains(match[2], "also taken as") {
				t.Errorf("%.20s does not pass %s on", target, match[1])
			}
		}
	}
}
