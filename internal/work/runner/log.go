package runner

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/activework/activework/internal/agents/feedback"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/lease"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/work/task"
	"github.com/activework/activework/internal/worktree/hook"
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
	// task is here so that openTaskLog can set its Log.
	task *task.Task
	// verifyOutput is the end of what verify last printed.
	verifyOutput text.Tail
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

// pathInRun returns the path of a file for this task, in the folder of this run's logs.
func (l *taskLog) pathInRun(extension string) string {
	return filepath.Join(strings.TrimSuffix(l.run.path, ".log"), l.id+extension)
}

// openTaskLog opens the task's own log, to add to it. An attempt keeps one log, even over several runs.
func (l *taskLog) openTaskLog() (*os.File, error) {
	if !disk.Exists(l.task.Log) && l.run.path != "" {
		l.task.Log = l.pathInRun(".log")
	}
	return disk.OpenFile(l.task.Log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}

// Output takes what verify or a hook prints. It goes to the screen, to the run's log and to the task's.
func (l *taskLog) Output(label string) io.WriteCloser {
	screen := l.run.screen.Output(l.id + " " + label)
	all := &tee{writers: []io.Writer{screen}, closers: []io.Closer{screen}}
	if label == string(hook.Verify) {
		l.verifyOutput = text.Tail{Size: 2 * feedback.MaxText}
		all.writers = append(all.writers, &l.verifyOutput)
	}
	all.add(os.OpenFile(l.run.path, os.O_WRONLY|os.O_APPEND, 0))
	if !l.run.dryRun {
		all.add(l.openTaskLog())
	}
	return all
}

// writeOutput is Output for a text that is already whole.
func (l *taskLog) writeOutput(label, printed string) {
	output := l.Output(label)
	defer output.Close()
	if printed != "" {
		_, _ = fmt.Fprintln(output, strings.TrimSuffix(printed, "\n"))
	}
}

// tee writes to several places. One that fails does not keep the others from being written.
type tee struct {
	writers []io.Writer
	closers []io.Closer
}

// add adds a file, if it could be opened.
func (t *tee) add(file *os.File, err error) {
	if err == nil {
		t.writers = append(t.writers, file)
		t.closers = append(t.closers, file)
	}
}

func (t *tee) Write(data []byte) (int, error) {
	for _, writer := range t.writers {
		_, _ = writer.Write(data)
	}
	return len(data), nil
}

func (t *tee) Close() (err error) {
	for _, closer := range t.closers {
		err = errors.Join(err, closer.Close())
	}
	return err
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
