//go:build unix

package tests

import (
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// onTerminal runs a script with a terminal for its output.
func (s *sandbox) onTerminal(script string) string {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = s.repo, append(s.env, "TERM=xterm")
	terminal, err := pty.Start(cmd)
	if err != nil {
		s.t.Fatalf("%v", err)
	}
	defer terminal.Close()
	out, _ := io.ReadAll(terminal)
	if err := cmd.Wait(); err != nil {
		s.t.Fatalf("%v: %s", err, out)
	}
	return string(out)
}

func TestATerminalGetsColourAndProgress(t *testing.T) {
	s := parallel(t)
	s.run("for w in a b; do aw worktree $w; aw release $w; done; touch ../task.md")
	for _, c := range []struct {
		script, text string
		want         bool
	}{
		{"aw status", "\x1b[1m", true},
		{"NO_COLOR=1 aw status", "NAME", true},
		{"NO_COLOR=1 aw status", "\x1b", false},
		{"aw cleanup", "Checking worktrees: 2 of 2", true},
		{"aw work ../task.md --agent true", "0 queued, 1 running", true},
	} {
		if out := s.onTerminal(c.script); strings.Contains(out, c.text) != c.want {
			t.Errorf("%s: want %q: %t\n%q", c.script, c.text, c.want, out)
		}
	}
}
