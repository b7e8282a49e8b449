// Package task stores the state of the tasks that work has run.
package task

import (
	"time"

	"github.com/activework/activework/internal/sys/occupancy"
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

// Stage says what must be done with a task's attempt next, whoever does it.
type Stage string

// The stages of an attempt.
const (
	// Unfinished work is rescued and removed, and the task is run again.
	Unfinished Stage = "unfinished"
	// Finished work is committed and kept on its branch.
	Finished Stage = "finished"
	// Unchanged is finished work that has changed nothing.
	Unchanged Stage = "unchanged"
	// FailedKeep leaves the worktree for debugging.
	FailedKeep Stage = "failed_keep"
	// FailedRemove rescues and removes the worktree.
	FailedRemove Stage = "failed_remove"
)

// ChangedNothing is the Detail of a task at the stage Unchanged.
const ChangedNothing = "it changed nothing"

// Task is the stored state of one task.
type Task struct {
	ID string `json:"id"`
	// Spec is the path of its spec, and Hash that of the content that was run.
	Spec   string `json:"spec"`
	Hash   string `json:"hash"`
	Status Status `json:"status"`
	// Detail says why it has that status.
	Detail string `json:"detail,omitempty"`
	Stage  Stage  `json:"stage,omitempty"`
	// Run is the run that made the latest attempt.
	Run string `json:"run,omitempty"`
	// Branch is "" for a task that ran in the caller's checkout.
	Branch   string `json:"branch,omitempty"`
	Worktree string `json:"worktree,omitempty"`
	// Tip is the commit that the finished work ends in. Once it is merged, that is one of trunk's.
	Tip string `json:"tip,omitempty"`
	// Merge says that the work is to go to trunk, and Merged that it has.
	Merge  bool `json:"merge,omitempty"`
	Merged bool `json:"merged,omitempty"`
	// Message is for the commit of what the agent leaves.
	Message string `json:"message,omitempty"`
	// TargetFiles are those of its spec.
	TargetFiles []string `json:"target_files,omitempty"`
	// SetUp lists what its worktree had before the agent started, apart from its commit: what hooks made or changed.
	SetUp []SetUpFile `json:"set_up,omitempty"`
	// InPlace is the work of a task that has finished in the caller's checkout.
	InPlace *InPlace `json:"in_place,omitempty"`
	// ChangedInMain lists the uncommitted changes that the main checkout gained while the agent ran in a worktree.
	ChangedInMain []string `json:"changed_in_main,omitempty"`

	Agent    occupancy.Identity `json:"agent,omitzero"`
	ExitCode *int               `json:"exit_code,omitempty"`
	Log      string             `json:"log,omitempty"`
	Started  time.Time          `json:"started,omitzero"`
	Took     time.Duration      `json:"took,omitempty"`

	// Skipped is set in a run's result for a task that it had no need to run.
	Skipped bool `json:"-"`
	// Elsewhere is set there for one that another machine has, or has run.
	Elsewhere bool `json:"-"`
	// BranchTip is where its branch is now, and Lost is set if its work cannot be found. Both are looked up, not stored.
	BranchTip string `json:"-"`
	Lost      bool   `json:"-"`
}

// SetUpFile is a path that git showed as changed or ignored before the agent started.
type SetUpFile struct {
	// Path is bytes, since a name need not be valid UTF-8. A repository's ends in a slash.
	Path []byte `json:"path"`
	// Digest tells its content from any other. It is "" if the path was deleted.
	Digest string `json:"digest,omitempty"`
	// Ignored is set if git ignored it, such as a copied secret. It then has no digest, and may be a folder.
	Ignored bool `json:"ignored,omitempty"`
}

// InPlace is the work of a task that ran without a worktree.
type InPlace struct {
	// Checkout is where it ran, and Head the commit that was there when it started.
	Checkout string `json:"checkout"`
	Head     string `json:"head"`
	// Files are the paths that it had changed by the time Ended.
	Files []string  `json:"files"`
	Ended time.Time `json:"ended"`
}

// Mark is in the environment of every process that the task's attempt starts.
func (t *Task) Mark() string { return "AW_ATTEMPT=" + t.Run + "/" + t.ID }

// AwaitsRerun reports whether the task's branch, if it has one, is for an earlier version of its spec.
func (t *Task) AwaitsRerun() bool { return t.Stage == "" && t.Status != Completed }
