package api

import (
	"time"

	"github.com/activework/activework/internal/work/task"
)

// Task is the state of one task, or of one branch that merge was given.
type Task struct {
	ID       string      `json:"id"`
	Status   task.Status `json:"status"`
	Branch   string      `json:"branch"`
	Worktree string      `json:"worktree"`
	ExitCode *int        `json:"exit_code"`
	Log      string      `json:"log"`
	Detail   string      `json:"detail"`
	Merged   bool        `json:"merged"`
	Skipped  bool        `json:"skipped"`
	Seconds  float64     `json:"seconds"`

	Started time.Time     `json:"-"`
	Took    time.Duration `json:"-"`
	// Unchanged is set if the task completed without changing anything.
	Unchanged bool `json:"-"`
	// Next is what to do about a task that needs attention, or "".
	Next string `json:"-"`
}

// NewTask describes a task.
func NewTask(t task.Task) Task {
	return Task{
		ID: t.ID, Status: t.Status, Branch: t.Branch, Worktree: t.Worktree, ExitCode: t.ExitCode, Log: t.Log, Detail: t.Detail,
		Merged: t.Merged, Skipped: t.Skipped, Seconds: t.Took.Round(time.Millisecond).Seconds(), Started: t.Started, Took: t.Took,
		Unchanged: t.Stage == task.Unchanged,
	}
}

// IsOldAndCompleted reports whether the task is completed and over a day old. The lists for people leave such a task out.
func (t Task) IsOldAndCompleted() bool {
	return t.Status == task.Completed && time.Since(t.Started) > 24*time.Hour
}

// Work is the answer of work.
type Work struct {
	Tasks []Task `json:"tasks"`
	// Log is the run's own log.
	Log string `json:"log,omitempty"`
	Failure
}

// Log is the answer of logs.
type Log struct {
	ID string `json:"id"`
	// Log is the file's path, and Text is its content.
	Log  string `json:"log"`
	Text string `json:"text"`
	Failure
}

// Merge is the answer of merge.
type Merge struct {
	Tasks []Task `json:"tasks"`
	*Outcome
}
