package bench

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/creack/pty"
)

// watchFor is long enough for two rounds of checkpoints.
const watchFor = 130 * time.Second

// ui leaves the live view open on 40 idle worktrees. The baseline is the time that passes, so the ratio is its share of a core.
func (l *lab) ui() {
	repo := l.repository("ui", "src/crypto")
	l.sh(repo, fleetScript+"sleep 2;"+refreshIndexes)
	l.waitUntilIdle(repo)
	if l.err != nil {
		return
	}
	cmd := exec.Command(filepath.Join(l.dir, "aw"), "ui")
	cmd.Dir = repo
	cmd.Env = append(l.env, "TERM=xterm")
	forgetOwnPeak()
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	if err != nil {
		l.err = fmt.Errorf("start aw ui: %w", err)
		return
	}
	defer terminal.Close()
	quit := time.AfterFunc(watchFor, func() { _, _ = terminal.WriteString("\x03") })
	defer quit.Stop()
	shown, _ := io.ReadAll(terminal) // It fails when the program has ended.
	if err := cmd.Wait(); err != nil || !strings.Contains(string(shown), "unclaimed") {
		l.err = fmt.Errorf("aw ui did not list the worktrees (%s): %q", cmd.ProcessState, shown)
		return
	}
	used := sample{took: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), peak: peakOf(cmd.ProcessState)}
	l.printRow("`ui` on 40 idle worktrees: processor time, against the time it is open", used, sample{took: watchFor}, 0.05)
	l.uiShowsState(repo)
}

// uiShowsState times how long the live view takes to show an agent's new state.
func (l *lab) uiShowsState(repo string) {
	own := l.sh(repo, "aw worktree agent")
	l.env = append(l.env, "CLAUDE_PID="+strconv.Itoa(os.Getpid()))
	hook := func(name string) {
		event := fmt.Sprintf(`{"session_id": "s", "cwd": %q, "hook_event_name": %q}`, own, name)
		l.runWith(strings.NewReader(event), 0, own, "aw", "hook", "claude")
	}
	hook("UserPromptSubmit")
	cmd := exec.Command(filepath.Join(l.dir, "aw"), "ui")
	cmd.Dir = repo
	cmd.Env = append(l.env, "TERM=xterm")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	if err != nil {
		l.err = fmt.Errorf("start aw ui: %w", err)
		return
	}
	defer terminal.Close()
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()

	screen := bufio.NewReader(terminal)
	await := func(word string) {
		var shown []byte
		for l.err == nil && !bytes.HasSuffix(shown, []byte(word)) {
			next, err := screen.ReadByte()
			if err != nil {
				l.err = fmt.Errorf("aw ui did not show %q: %w", word, err)
			}
			shown = append(shown, next)
		}
	}
	await("working")
	changed := time.Now()
	hook("StopFailure")
	await("idle")
	l.printRow("From a change of state to `ui` showing it, against a second", sample{took: time.Since(changed)}, sample{took: time.Second}, 1)
	_, _ = terminal.WriteString("\x03")
	_, _ = io.Copy(io.Discard, screen) // It fails when the program has ended.
	l.err = errors.Join(l.err, cmd.Wait())
}
