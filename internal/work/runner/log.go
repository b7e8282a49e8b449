package runner

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/lease"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// runLog is what a run says, on screen and in its log file.
type runLog struct {
	screen     workspace.Log
	root       string
	formatHint FormatHint
	// path is the log file, or "" if there is none. The lease on that file shows that the run is alive.
	path  string
	lease *lease.Lease
	// quiet keeps removals off the screen. The caller then shows them from collected.
	quiet  bool
	dryRun bool

	mu        sync.Mutex
	collected result.Outcome
}

func (l *runLog) open(logs, run string) (err error) {
	// An agent's output may hold secrets.
	if err := state.MakeDir(filepath.Join(logs, run), 0o700); err != nil {
		return fmt.Errorf("make the folder for logs: %w", err)
	}
	l.path = filepath.Join(logs, run+".log")
	l.lease, err = lease.Try(l.path)
	return err
}

func (l *runLog) close() { l.lease.Release() }

// taskLog is the run's log as one task sees it.
type taskLog struct {
	run *runLog
	id  string
	// deadRunsLog is the log of the dead run that the task belonged to, or "".
	deadRunsLog string
}

// write adds a line to the log files. It ignores a file that cannot be written.
func (l *taskLog) write(message string) {
	for _, path := range []string{l.run.path, l.deadRunsLog} {
		if file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0); err == nil {
			_, _ = fmt.Fprintf(file, "%s [%s] %s\n", time.Now().UTC().Format(time.RFC3339), l.id, text.Printable(message))
			_ = file.Close()
		}
	}
}

func (l *taskLog) Info(message string, hints ...problem.Hint) {
	l.write(message)
	l.run.screen.Info("["+l.id+"] "+message, hints...)
}

func (l *taskLog) Warn(message string, hints ...problem.Hint) {
	l.write("warning: " + message)
	l.run.screen.Warn("["+l.id+"] "+message, hints...)
}

// Progress does nothing, because the scheduler shows the progress of all tasks.
func (l *taskLog) Progress(string) {}

func (l *taskLog) Output(label string) io.WriteCloser {
	screen := l.run.screen.Output(l.id + " " + label)
	file, err := os.OpenFile(l.run.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return screen
	}
	return tee{Writer: io.MultiWriter(screen, bestEffort{file}), screen: screen, file: file}
}

// tee writes to the screen and to a file.
type tee struct {
	io.Writer
	screen, file io.Closer
}

func (t tee) Close() error {
	_ = t.file.Close()
	return t.screen.Close()
}

// outcome logs every action of a removal.
func (l *taskLog) outcome(outcome result.Outcome) {
	for _, line := range outcome.Describe(l.run.root, l.run.dryRun) {
		if len(line.Hints) > 0 {
			line.Text += " (" + line.Hints[0].Label + ": " + l.run.formatHint(line.Hints[0]) + ")"
		}
		if l.run.quiet {
			l.write(line.Text)
		} else {
			l.Info(line.Text)
		}
	}
	l.run.mu.Lock()
	defer l.run.mu.Unlock()
	l.run.collected.Add(outcome)
}
