package api

import (
	"time"

	"github.com/activework/activework/internal/agents/feedback"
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
	Rounds   []Round     `json:"rounds"`
	// Feedback is what its agent has yet to put right, or nil.
	Feedback *Feedback `json:"feedback"`
	// PullURL is the address of its pull request, or "".
	PullURL string `json:"pull_url"`

	Started time.Time     `json:"-"`
	Took    time.Duration `json:"-"`
	// Unchanged is set if the task completed without changing anything.
	Unchanged bool `json:"-"`
	// HasPausedMerge is set if work has left a conflict in its worktree, for its agent.
	HasPausedMerge bool `json:"-"`
	// Next is what to do about a task that needs attention, or "".
	Next string `json:"-"`
}

// Round is one run of a task's agent.
type Round struct {
	// Round counts from 1.
	Round int `json:"round"`
	// Feedback is nil if the agent had only the spec. Tokens is nil if it reports none.
	Feedback *feedback.Kind `json:"feedback"`
	Seconds  float64        `json:"seconds"`
	Tokens   *int64         `json:"tokens"`
}

// NewTask describes a task.
func NewTask(t task.Task) Task {
	described := Task{
		ID: t.ID, Status: t.Status, Branch: t.Branch, Worktree: t.Worktree, ExitCode: t.ExitCode, Log: t.Log, Detail: t.Detail,
		Merged: t.Merged, Skipped: t.Skipped, Seconds: t.Took.Round(time.Millisecond).Seconds(), Started: t.Started, Took: t.Took,
		Unchanged: t.Stage == task.Unchanged, HasPausedMerge: t.PausedMerge != nil, Rounds: []Round{},
	}
	if described.Unchanged && t.Merge { // Its empty branch has been deleted.
		described.Branch = ""
	}
	for i, round := range t.Rounds {
		each := Round{Round: i + 1, Seconds: round.Took.Round(time.Millisecond).Seconds(), Tokens: round.Tokens}
		if round.Feedback != "" {
			each.Feedback = &round.Feedback
		}
		described.Rounds = append(described.Rounds, each)
	}
	if t.Feedback != nil && t.Status != task.Completed {
		described.Feedback = new(newFeedback(t.Feedback.Feedback))
	}
	if t.Pull != nil {
		described.PullURL = t.Pull.URL
	}
	return described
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
	// Log is the file's path, and Text is its content. If Truncated is set, Text is only the end of that.
	Log       string `json:"log"`
	Text      string `json:"text"`
	Truncated bool   `json:"truncated"`
	Failure
}

// Merge is the answer of merge.
type Merge struct {
	Tasks []Task `json:"tasks"`
	*Outcome
}
