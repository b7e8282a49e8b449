package runner

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/occupancy"
	workspace "github.com/activework/activework/internal/operations"
	"github.com/activework/activework/internal/record"
)

// Status is a task's state.
type Status string

// The states of a task.
const (
	Pending        Status = "pending"
	InProgress     Status = "in_progress"
	Completed      Status = "completed"
	Failed         Status = "failed"
	NeedsAttention Status = "needs_attention"
	Blocked        Status = "blocked"
	// Cancelled comes only from a spec's front matter, and is never stored.
	Cancelled Status = "cancelled"
)

// stage says what must be done with a task's attempt next, whoever does it.
type stage string

const (
	// unfinished work is rescued and removed, and the task is run again.
	unfinished stage = "unfinished"
	// finished work is committed and kept on its branch.
	finished stage = "finished"
	// failedKeep leaves the worktree for debugging; failedRemove rescues it.
	failedKeep   stage = "failed_keep"
	failedRemove stage = "failed_remove"
)

// Task is the stored state of one task.
type Task struct {
	ID     string `json:"id"`
	Spec   string `json:"spec"`
	Hash   string `json:"hash"`
	Status Status `json:"status"`
	// Detail says why it has that status.
	Detail string `json:"detail,omitempty"`
	Stage  stage  `json:"stage,omitempty"`
	Run    string `json:"run,omitempty"`
	// Branch is "" for a task that ran in the caller's checkout.
	Branch   string `json:"branch,omitempty"`
	Worktree string `json:"worktree,omitempty"`
	// Tip is the commit that the finished work ends in. Merge says that it is to
	// go to trunk, and Merged that it has.
	Tip     string `json:"tip,omitempty"`
	Merge   bool   `json:"merge,omitempty"`
	Merged  bool   `json:"merged,omitempty"`
	Message string `json:"message,omitempty"`

	Agent    occupancy.Identity `json:"agent,omitzero"`
	ExitCode *int               `json:"exit_code,omitempty"`
	Log      string             `json:"log,omitempty"`
	Started  time.Time          `json:"started,omitzero"`
	Took     time.Duration      `json:"took,omitempty"`

	// Skipped is set in a run's result for a task that it had no need to run.
	Skipped bool `json:"-"`
}

func (t *Task) attempt() workspace.Attempt {
	return workspace.Attempt{Task: t.ID, Branch: t.Branch, Run: t.Run, Finished: t.Tip}
}

// mark is in the environment of every process that the attempt starts.
func (t *Task) mark() string { return "AW_ATTEMPT=" + t.Run + "/" + t.ID }

// store keeps a file for each task. Only the holder of a task's lock writes
// it, so a task in progress whose lock is free belongs to a dead run.
type store struct{ dir, logs string }

var taskFormat = record.Format[Task]{Version: 1}

func storeOf(w *workspace.Workspace) store {
	return store{filepath.Join(w.State().Dir, "tasks"), filepath.Join(w.State().Dir, "logs")}
}

func (s store) path(id, extension string) string { return filepath.Join(s.dir, id+extension) }

// load returns a task's state. A damaged file counts as none: the task runs
// again, and its old branch is then refused, not replaced.
func (s store) load(id string) (Task, error) {
	task, _, err := taskFormat.Load(s.path(id, ".json"))
	if record.IsDamaged(err) {
		task, err = Task{}, nil
	}
	task.ID = id
	return task, err
}

func (s store) save(task Task) error {
	return taskFormat.Save(s.path(task.ID, ".json"), task)
}

// lock returns nil if a live run has the task.
func (s store) lock(id string) (*disk.Lock, error) {
	if err := os.MkdirAll(s.dir, 0o777); err != nil {
		return nil, err
	}
	return disk.TryLock(s.path(id, ".lock"))
}

// Tasks returns the state of every task that has been part of a run.
func Tasks(w *workspace.Workspace) ([]Task, error) {
	s := storeOf(w)
	names, err := disk.List(s.dir)
	var tasks []Task
	for _, name := range names {
		if id, ok := strings.CutSuffix(name, ".json"); ok {
			task, loadErr := s.load(id)
			if err = errors.Join(err, loadErr); task.Status != "" {
				tasks = append(tasks, task)
			}
		}
	}
	return tasks, err
}
