//go:build unix

package tests

import (
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"
)

func TestShellIntegration(t *testing.T) {
	t.Parallel()
	for _, shell := range []struct{ name, load, status, complete string }{
		{"bash", `eval "$(aw shell-init bash)"`, "$?", `COMP_WORDS=(aw restore ""); COMP_CWORD=2; COMP_LINE="aw restore "; COMP_POINT=11; __start_aw 2>/dev/null; echo "${COMPREPLY[@]}"`},
		{"zsh", `autoload -Uz compinit; compinit -u; eval "$(aw shell-init zsh)"`, "$?", `[[ $_comps[aw] = _aw ]] && aw __complete restore "" 2>/dev/null | head -n 1`},
		{"fish", "aw shell-init fish | source", "$status", `complete -C "aw restore "`},
	} {
		t.Run(shell.name, func(t *testing.T) {
			if _, err := exec.LookPath(shell.name); err != nil {
				t.Skip(err)
			}
			s := parallel(t)
			s.env = append(s.env, "SCRIPT="+strings.Join([]string{
				shell.load, "aw worktree w >/dev/null", "aw cd w", "pwd", "cd src", "aw worktree-remove", "echo " + shell.status,
				"echo x > new", "aw release-and-cleanup --discard >/dev/null", "pwd", "ls -A worktrees", "aw cd nothing", "echo " + shell.status, shell.complete,
			}, "\n"))
			s.expect(shell.name+` -c "$SCRIPT"`, s.repo+"/worktrees/w\n3\n"+s.repo+"\n1\nw")
			s.expect("aw worktree v >/dev/null; aw __complete release '' 2>/dev/null", "v\n:4")
		})
	}
}

func TestThePromptLeavesAWorktreeThatSomethingElseRemoved(t *testing.T) {
	s := parallel(t)
	s.run(`aw worktree w; printf '%s\n' 'eval "$(aw shell-init bash)"' 'aw cd w' 'command aw release-and-cleanup' 'pwd > $TEST_WORK/where' | bash --norc -i`)
	s.expect("cat ../where; ls -A worktrees", s.repo)
}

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
		{"aw status", "\x1b[1m", true}, {"NO_COLOR=1 aw status", "\x1b", false},
		{"aw cleanup", "Checking worktrees: 2 of 2", true}, {"aw work ../task.md --agent true", "running: task", true},
	} {
		if out := s.onTerminal(c.script); strings.Contains(out, c.text) != c.want {
			t.Errorf("%s: want %q: %t\n%q", c.script, c.text, c.want, out)
		}
	}
}
