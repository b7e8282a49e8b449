package runner

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/activework/activework/internal/disk"
	workspace "github.com/activework/activework/internal/operations"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/text"
)

// journal is what a run says, on screen and in its log.
type journal struct {
	Reporter
	// path is the log, or "" if there is none. Its lock shows that the run lives.
	path string
	lock *disk.Lock
	// collect gathers clean-ups in outcome, for the caller to show.
	collect bool
	mu      sync.Mutex
	outcome workspace.Outcome
}

func (j *journal) open(logs, run string) (err error) {
	// An agent's output may hold secrets.
	if err := os.MkdirAll(filepath.Join(logs, run), 0o700); err != nil {
		return err
	}
	j.path = filepath.Join(logs, run+".log")
	j.lock, err = disk.TryLock(j.path)
	return err
}

func (j *journal) close() {
	if j.lock != nil {
		j.lock.Unlock()
	}
}

// taskLog is the journal as one task sees it.
type taskLog struct {
	journal *journal
	id      string
	// also is the log of the dead run that the task belonged to.
	also string
}

func (l *taskLog) write(message string) {
	for _, path := range []string{l.journal.path, l.also} {
		if file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0); err == nil {
			_, _ = fmt.Fprintf(file, "%s [%s] %s\n", time.Now().UTC().Format(time.RFC3339), l.id, text.Printable(message))
			_ = file.Close()
		}
	}
}

func (l *taskLog) Info(message string, hints ...problem.Hint) {
	l.write(message)
	l.journal.Info("["+l.id+"] "+message, hints...)
}

func (l *taskLog) Warn(message string, hints ...problem.Hint) {
	l.write("warning: " + message)
	l.journal.Warn("["+l.id+"] "+message, hints...)
}

// Progress is the scheduler's to show.
func (l *taskLog) Progress(string) {}

func (l *taskLog) Output(label string) io.WriteCloser {
	screen := l.journal.Output(l.id + " " + label)
	file, err := os.OpenFile(l.journal.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return screen
	}
	return tee{io.MultiWriter(screen, bestEffort{file}), screen, file}
}

type tee struct {
	io.Writer
	screen, file io.Closer
}

func (t tee) Close() error {
	_ = t.file.Close()
	return t.screen.Close()
}

// outcome logs every action of a clean-up.
func (l *taskLog) outcome(o workspace.Outcome) {
	j := l.journal
	for _, line := range j.Lines(o) {
		if j.collect {
			l.write(line)
		} else {
			l.Info(line)
		}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.outcome.Add(o)
}
