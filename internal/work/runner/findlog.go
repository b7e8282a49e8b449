package runner

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/work/task"
)

// Log is the output of one task, or the log of a whole run.
type Log struct {
	// ID is the task's or the run's.
	ID   string
	Path string
	// taskPrefix is set if Path is a whole run's log. Only the lines that contain this text belong to the task.
	taskPrefix string
	// growing reports whether more may be written.
	growing func() bool
}

// FindLog returns a task's log. For the id "" it returns the latest run's log. With wait set,
// it waits for a queued task to start.
func FindLog(ctx context.Context, w *workspace.Workspace, id string, wait bool) (*Log, error) {
	r := newRun(w, Options{}, nil)
	if id == "" {
		return r.latestRunLog()
	}
	for {
		t, err := r.store.Find(id)
		if err != nil {
			return nil, err
		}
		starting := t.Status == task.Pending || t.Status == task.InProgress && t.Log == ""
		if !wait || !starting || !r.hasLiveRun(ctx, id) {
			return r.logOf(ctx, t)
		}
		time.Sleep(followInterval)
	}
}

func (r *run) logOf(ctx context.Context, t task.Task) (*Log, error) {
	log := &Log{ID: t.ID, Path: t.Log, growing: func() bool {
		now, err := r.store.Load(t.ID)
		return err == nil && now.Status == task.InProgress && now.Run == t.Run && r.hasLiveRun(ctx, t.ID)
	}}
	if t.Log == "" && t.Run != "" { // Its agent never started.
		log.Path = r.store.RunLog(t.Run)
		log.taskPrefix = "[" + t.ID + "] "
	}
	switch {
	case log.Path == "":
		return nil, problem.New(problem.Failed, problem.NotFound, "%s has no log, since it has not started: it is %s", t.ID, t.Status)
	case !disk.Exists(log.Path):
		return nil, problem.New(problem.Failed, problem.NotFound, "the log of %s has expired or was purged", t.ID)
	}
	return log, nil
}

func (r *run) latestRunLog() (*Log, error) {
	runs, err := r.store.Runs()
	if err != nil {
		return nil, err
	}
	if len(runs) == 0 {
		return nil, problem.New(problem.Failed, problem.NotFound, "there are no logs: work has not run here, or they have expired")
	}
	id := runs[len(runs)-1]
	return &Log{ID: id, Path: r.store.RunLog(id), growing: func() bool { return r.store.RunLives(id) }}, nil
}

// hasLiveRun reports whether a live run has the task's lease.
func (r *run) hasLiveRun(ctx context.Context, id string) bool {
	turn, err := r.waitForTasksTurn(ctx)
	if err != nil {
		return false
	}
	defer turn.End()
	return ctx.Err() == nil && r.store.HasLiveRun(id)
}

const followInterval = 100 * time.Millisecond

// CopyTo copies the log to out. With follow set, it goes on until nothing more will be written.
func (l *Log) CopyTo(ctx context.Context, out io.Writer, follow bool) error {
	file, err := os.Open(l.Path)
	if err != nil {
		return fmt.Errorf("read the log of %s: %w", l.ID, err)
	}
	defer file.Close()
	if l.taskPrefix != "" {
		return l.copyOwnLines(out, file)
	}
	for {
		more := follow && l.growing()
		if _, err := io.Copy(out, file); err != nil || !more {
			return errors.Join(err, context.Cause(ctx))
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(followInterval):
		}
	}
}

func (l *Log) copyOwnLines(out io.Writer, file io.Reader) error {
	lines := bufio.NewReaderSize(file, 64<<10)
	for {
		line, readErr := lines.ReadSlice('\n') // A longer line comes in pieces.
		if bytes.Contains(line, []byte(l.taskPrefix)) {
			if _, err := out.Write(line); err != nil {
				return err
			}
		}
		if errors.Is(readErr, io.EOF) {
			return nil
		}
		if readErr != nil && !errors.Is(readErr, bufio.ErrBufferFull) {
			return fmt.Errorf("read the log of %s: %w", l.ID, readErr)
		}
	}
}
