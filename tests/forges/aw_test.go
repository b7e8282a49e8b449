//go:build clients && unix

package forges

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/sys/problem"
)

// result is how a run of aw has ended. The code is -1 after a signal.
type result struct {
	code           int
	stdout, stderr string
}

// try runs aw in the clone, with the stand-in free to answer.
func (s *sandbox) try(args ...string) result { return s.run("aw", args...) }

func (s *sandbox) run(program string, args ...string) result {
	var stdout, stderr strings.Builder
	cmd := s.command(s.clone, program, args...)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	repotest.Must(s.t, cmd.Start())
	if s.paused != nil {
		s.paused.Unlock()
		defer s.paused.Lock()
	}
	_ = cmd.Wait() // The exit code says it all.
	return result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// aw runs a command that must succeed.
func (s *sandbox) aw(args ...string) result {
	s.t.Helper()
	ended := s.try(args...)
	if ended.code != 0 {
		s.t.Fatalf("aw %q exited %d:\n%s%s", args, ended.code, ended.stdout, ended.stderr)
	}
	return ended
}

// fails runs a command that must fail with a code, and returns its error.
func (s *sandbox) fails(code problem.Code, args ...string) *api.Error {
	s.t.Helper()
	ended := s.try(append(args, "--json")...)
	var answer api.Failure
	repotest.Must(s.t, json.Unmarshal([]byte(ended.stdout), &answer))
	if ended.code == 0 || answer.Error == nil || answer.Error.Code != code {
		s.t.Fatalf("aw %q exited %d, and not with %q:\n%s%s", args, ended.code, code, ended.stdout, ended.stderr)
	}
	return answer.Error
}

// status returns what status says of one worktree.
func (s *sandbox) status(name string, flags ...string) api.WorktreeStatus {
	s.t.Helper()
	var status api.Status
	repotest.Must(s.t, json.Unmarshal([]byte(s.aw(append([]string{"status", "--json"}, flags...)...).stdout), &status))
	for _, worktree := range status.Worktrees {
		if worktree.Name == name {
			return worktree
		}
	}
	s.t.Fatalf("status has no %s", name)
	return api.WorktreeStatus{}
}

// start makes a worktree with one commit, of NAME.txt, and returns its folder.
func (s *sandbox) start(name string, flags ...string) string {
	s.t.Helper()
	dir := strings.TrimSpace(s.aw(append([]string{"worktree", name}, flags...)...).stdout)
	s.commit(dir, name+".txt", "The work of "+name)
	return dir
}

// wantGone checks that the worktree, the claim and the local branch are gone.
func (s *sandbox) wantGone(dir, name string) {
	s.t.Helper()
	if _, err := os.Stat(dir); !os.IsNotExist(err) {
		s.t.Errorf("%s is still there: %v", dir, err)
	}
	repotest.Equal(s.t, "local branch", s.git(s.clone, "branch", "--list", name), "")
	var status api.Status
	repotest.Must(s.t, json.Unmarshal([]byte(s.aw("status", "--json").stdout), &status))
	for _, claim := range status.Claims {
		if claim.ID == name {
			s.t.Errorf("%s is still claimed", name)
		}
	}
}

// killedAt runs aw, and returns what it said as it was killed at a step. That is "" if it had no such step, and succeeded.
func (s *sandbox) killedAt(step string, args ...string) string {
	s.t.Helper()
	s.setenv("TEST_KILL_AT", step)
	ended := s.try(args...)
	s.setenv("TEST_KILL_AT", "")
	switch ended.code {
	case -1:
		return ended.stderr
	case 0:
		return ""
	}
	s.t.Fatalf("aw %q exited %d:\n%s", args, ended.code, ended.stderr)
	return ""
}

// feedback returns what pr --feedback says.
func (s *sandbox) feedback(name string) api.FeedbackReport {
	s.t.Helper()
	var report api.FeedbackReport
	repotest.Must(s.t, json.Unmarshal([]byte(s.aw("pr", name, "--feedback", "--json").stdout), &report))
	return report
}

// wantNone checks that a text has none of some parts.
func wantNone(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}
