//go:build unix

package tests

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/activework/activework/internal/dev/repotest"
)

const (
	enterAltScreen = "\x1b[?1049h"
	leaveAltScreen = "\x1b[?1049l"
	hideCursor     = "\x1b[?25l"
	showCursor     = "\x1b[?25h"
)

// seat is a script that runs on a terminal of 80 by 24, with someone at the keyboard.
type seat struct {
	t        *testing.T
	cmd      *exec.Cmd
	terminal *os.File
	shown    repotest.Log
	closed   chan struct{}
}

func (s *sandbox) sitAt(t *testing.T, script string) *seat {
	t.Helper()
	at := &seat{t: t, cmd: exec.Command("sh", "-c", script), closed: make(chan struct{})}
	at.cmd.Dir = s.repo
	at.cmd.Env = append(s.env, "TERM=xterm")
	var err error
	at.terminal, err = pty.StartWithSize(at.cmd, &pty.Winsize{Rows: 24, Cols: 80})
	repotest.Must(t, err)
	t.Cleanup(func() { at.terminal.Close() })
	go func() {
		defer close(at.closed)
		_, _ = io.Copy(&at.shown, at.terminal)
	}()
	return at
}

// typeAfter waits for a text to be shown, and then types.
func (at *seat) typeAfter(text, keys string) {
	at.t.Helper()
	if err := await(text, func() bool { return strings.Contains(at.shown.String(), text) }); err != nil {
		at.t.Fatalf("%v: %q", err, at.shown.String())
	}
	_, err := at.terminal.WriteString(keys)
	repotest.Must(at.t, err)
}

// end waits for the script, and returns all that was shown.
func (at *seat) end() string {
	at.t.Helper()
	if err := at.cmd.Wait(); err != nil {
		at.t.Fatalf("%v: %q", err, at.shown.String())
	}
	<-at.closed
	return at.shown.String()
}

// uiBetweenModes runs the view, and notes its pid, its exit code and the terminal's modes around it.
const uiBetweenModes = `stty -g > ../before; sh -c 'echo $$ > ../pid; exec aw ui'; echo $? > ../code; stty -g > ../after`

func TestUIGivesTheTerminalBackOnEveryExit(t *testing.T) {
	t.Parallel()
	press := func(keys string) func(*sandbox, *seat) {
		return func(_ *sandbox, at *seat) { at.typeAfter("[diff]", keys) }
	}
	send := func(sent syscall.Signal) func(*sandbox, *seat) {
		return func(s *sandbox, at *seat) {
			if signal.Ignored(sent) {
				s.t.Skip("the tests were started with this signal ignored, as under nohup, and aw keeps ignoring it")
			}
			at.typeAfter("[diff]", "")
			s.run(fmt.Sprintf(`kill -%d "$(cat ../pid)"`, sent))
		}
	}
	release := func(_ *sandbox, at *seat) {
		at.typeAfter("[diff]", "\x12")
		at.typeAfter("claim w?", "y")
	}
	for _, c := range []struct {
		name, setUp string
		leave       func(*sandbox, *seat)
		code, says  string
	}{
		{"escape", "", press("\x1b"), "0", ""},
		{"control-c", "", press("\x03"), "0", ""},
		{"enter", "", press("\r"), "0", "/worktrees/w\r\n"},
		{"SIGINT", "", send(syscall.SIGINT), "130", "signal"},
		{"SIGTERM", "", send(syscall.SIGTERM), "143", "signal"},
		{"SIGHUP", "", send(syscall.SIGHUP), "129", "signal"},
		{"SIGQUIT", "", send(syscall.SIGQUIT), "131", "signal"},
		{"panic", "export TEST_AT='claims saved:panic';", release, "1", "a test asked for this"},
		{"error", "echo 'unknown: 1' > .activework.yaml;", func(*sandbox, *seat) {}, "1", "unknown"},
		{"a signal during a change", `export TEST_AT='claims saved:kill $(cat ../pid); sleep 1';`, release, "143", "Released claim w"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := parallel(t)
			s.run("aw worktree w")
			at := s.sitAt(t, c.setUp+uiBetweenModes)
			c.leave(s, at)
			shown := at.end()
			s.expect("cmp ../before ../after; cat ../code", c.code)
			last := func(code string) int { return strings.LastIndex(shown, code) }
			if last(enterAltScreen) > last(leaveAltScreen) || last(hideCursor) > last(showCursor) {
				t.Errorf("the screen or the cursor was not given back: %q", shown)
			}
			if after := shown[max(0, last(leaveAltScreen)):]; !strings.Contains(after, c.says) {
				t.Errorf("want %q after the view, got %q", c.says, after)
			}
		})
	}
}

func TestUIWithoutATerminalPointsToStatus(t *testing.T) {
	s := parallel(t)
	if r := s.exits(2, "aw ui"); !strings.Contains(r.stderr, "aw status") {
		t.Errorf("got %s", r)
	}
	for _, script := range []string{"aw ui < /dev/null", "TERM=dumb aw ui", "aw ui --json"} {
		if shown := s.sitAt(t, script+"; test $? = 2").end(); !strings.Contains(shown, "aw status") {
			t.Errorf("%s: got %q", script, shown)
		}
	}
}

func TestUIHasColourUnlessToldOtherwise(t *testing.T) {
	s := parallel(t)
	s.run("aw worktree w; echo idea > worktrees/w/notes")
	styled := regexp.MustCompile(`\x1b\[[0-9;]*[1-9][0-9;]*m`)
	for setting, want := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=yes": false} {
		at := s.sitAt(t, setting+" aw ui")
		at.typeAfter("idea", "\x03")
		if shown := at.end(); styled.MatchString(shown) != want {
			t.Errorf("%s: got %q", setting, shown)
		}
	}
}

func TestUITakesTheShellToTheChosenWorktree(t *testing.T) {
	t.Parallel()
	for _, shell := range []struct{ name, load string }{
		{"bash", `eval "$(aw shell-init bash)"`},
		{"zsh", `eval "$(aw shell-init zsh)"`},
		{"fish", "aw shell-init fish | source"},
	} {
		t.Run(shell.name, func(t *testing.T) {
			if _, err := exec.LookPath(shell.name); err != nil {
				t.Skip(err)
			}
			s := parallel(t)
			s.run("aw worktree w")
			for _, c := range []struct{ command, key, want string }{
				{"aw ui", "\r", "/worktrees/w"},
				{"aw -C src ui", "\r", "/worktrees/w"},
				{"aw ui", "\x03", ""},
			} {
				at := s.sitAt(t, shell.name+` -c '`+shell.load+"; "+c.command+` && pwd > "$TEST_WORK/where"'`)
				at.typeAfter("[diff]", c.key)
				at.end()
				s.expect("cat ../where", s.repo+c.want)
			}
		})
	}
}
