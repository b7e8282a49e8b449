package bench

import (
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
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
}
