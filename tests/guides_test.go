//go:build unix

package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"
)

// tell runs the commands of a guide. Before a command that is a key of meanwhile,
// it runs that key's function, which does what the guide only tells of.
// failures are the exit codes, in order, of the commands that the guide shows to fail.
func (s *sandbox) tell(t *testing.T, guide string, meanwhile map[string]func(), failures ...int) {
	t.Helper()
	var failed []int
	for _, shown := range exchangesIn(t, "../docs/guides/"+guide) {
		if happen, ok := meanwhile[shown.command]; ok {
			happen()
			delete(meanwhile, shown.command)
		}
		if code := s.replay(t, shown); code != 0 {
			failed = append(failed, code)
		}
	}
	if !slices.Equal(failed, failures) {
		t.Errorf("commands failed with the exit codes %v, want %v", failed, failures)
	}
	for command := range meanwhile {
		t.Errorf("the guide does not show %q", command)
	}
}

// does returns a function that runs a script.
func (s *sandbox) does(script string) func() { return func() { s.run(script) } }

func TestTheGuideToWorkingAlone(t *testing.T) {
	s := newStory(t, "alone")
	s.run(`printf 'test:\n\ttrue\nworktree:\n\t./scripts/new-worktree.sh\n' > Makefile
		git add Makefile
		git commit -qm 'Add a Makefile'`)
	s.tell(t, "alone.md", map[string]func(){
		"aw ls":                    s.does("seq 24 > worktrees/login/login.go"),
		"aw new typo --carry":      s.does("echo Welcome > welcome.txt"),
		"aw merge login --release": s.does("cd worktrees/login; git add .; git commit -qm 'Fix the login form'"),
		`make worktree BRANCH=search TASK="Add a search box"`: s.does(
			`grep -v 'worktree\|AW_SKIP' Makefile > ../edited; mv ../edited Makefile`),
	}, 3)
	s.expect("git log -1 --format=%s; cat worktrees/welcome/welcome.txt", "Fix the login form\nWelcome")
	s.expect("git -C worktrees/search branch --show-current", "search")
}

func TestTheGuideToADayWithAgents(t *testing.T) {
	s := newStory(t, "agents")
	s.tell(t, "agents.md", map[string]func(){
		"aw wait": s.does("until [ -e ../login-1 ] && [ -e ../search-1 ]; do sleep 0.05; done"),
		`aw send login "Check the password too, and commit"`: func() { s.ageCheckpoints(t, 12*time.Minute) },
	})
	s.expect("git show main:login.go | tail -1; git show main:login_test.go | tail -1", "30\n12")
	s.expect("git branch --format='%(refname:short)'; git worktree list | wc -l | tr -d ' '", "main\n1")
	s.expect("aw restore search >/dev/null; tail -1 worktrees/search/search.go", "30")
}

func TestTheGuideToABatchOvernight(t *testing.T) {
	s := newStory(t, "overnight")
	s.run(`cp -R "$STORY/repository/." .; git add .; git commit -qm 'Add specs'`)
	s.tell(t, "overnight.md", nil, 1)
	s.expect("cat schema.sql quota.go export.go; git branch --format='%(refname:short)'", "done\ndone\ndone\nmain")
}

var checkpointTime = regexp.MustCompile(`"(at|seen)":"[^"]+"`)

// ageCheckpoints makes every checkpoint so far look that old.
func (s *sandbox) ageCheckpoints(t *testing.T, age time.Duration) {
	t.Helper()
	records, _ := filepath.Glob(s.repo + "/.git/activework/private/*/checkpoints/*/2*.json")
	if len(records) == 0 {
		t.Fatal("there is no checkpoint")
	}
	earlier := fmt.Sprintf(`"$1":%q`, time.Now().Add(-age).UTC().Format(time.RFC3339))
	for _, path := range records {
		record, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, checkpointTime.ReplaceAll(record, []byte(earlier)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
