// Package task stores the state of each task that the work command has run. Task is the record, and Store reads
// and writes it. Package flow decides what happens to a task.
package task

import (
	"time"

	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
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

// Stage says what must be done next with a task's attempt. It is stored, so that another
// command can carry on if the run dies.
type Stage string

// The stages of an attempt.
const (
	// Unfinished work is rescued and removed, and the task is run again. A named client goes on with it instead.
	Unfinished Stage = "unfinished"
	// Finished work is committed and kept on its branch.
	Finished Stage = "finished"
	// Revising is finished work that has a round of feedback under way. That round is repeated, in the same worktree.
	Revising Stage = "revising"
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
	// Spec is the path of the task's spec. Hash identifies the version of the spec that was run.
	Spec string `json:"spec"`
	Hash string `json:"hash"`
	// EditedHash identifies the version of the spec that the task's own commits have made, or is "".
	EditedHash string `json:"edited_hash,omitempty"`
	// MarkedDoneHash identifies the version of the spec that was marked done while the task ran, or is "".
	MarkedDoneHash string `json:"marked_done_hash,omitempty"`
	// LandedSpecHashes has the hashes of specs in other folders that had the same id, and whose work has landed.
	LandedSpecHashes []string `json:"landed_spec_hashes,omitempty"`
	Status           Status   `json:"status"`
	// Detail says why it has that status.
	Detail string `json:"detail,omitempty"`
	// MergeErrorCode is the code of the error that kept the task from merging, or "".
	MergeErrorCode problem.Code `json:"cause,omitempty"`
	Stage          Stage        `json:"stage,omitempty"`
	// Run is the run that made the latest attempt.
	Run string `json:"run,omitempty"`
	// Branch is "" for a task that ran in the caller's checkout.
	Branch   string `json:"branch,omitempty"`
	Worktree string `json:"worktree,omitempty"`
	// Checkout is where a task without a branch runs.
	Checkout string `json:"checkout,omitempty"`
	// Tip is the last commit of the finished work. After a merge, it is the commit on trunk that has the work.
	Tip string `json:"tip,omitempty"`
	// LastWork is the latest commit at which the branch had changes of its own, or "". Unlike Tip, it is kept from round to round.
	LastWork string `json:"last_work,omitempty"`
	// UncheckedSince is the branch's tip from before the agent ran. It is "" once git's hooks have passed all later commits.
	UncheckedSince string `json:"unchecked_since,omitempty"`
	// TakenOff is set while those commits are off the branch, for the hooks to judge.
	TakenOff *TakenOff `json:"taken_off,omitempty"`
	// DroppedAt is the commit at which the branch was found to have lost all of that work, or "". Trunk may have this
	// commit, which does not mean that the task has landed.
	DroppedAt string `json:"dropped_at,omitempty"`
	// Merge is set if the work is to be merged into trunk. Merged is set once it has been.
	Merge  bool `json:"merge,omitempty"`
	Merged bool `json:"merged,omitempty"`
	// NeedsCheck is set if the work is not complete until it has passed verify, or has been proposed.
	NeedsCheck bool `json:"to_check,omitempty"`
	// VerifiedKey is a hash of the commit and the command with which verify last passed.
	VerifiedKey string `json:"verified,omitempty"`
	Pull        *Pull  `json:"pull,omitempty"`
	// Message is the commit message for what the agent leaves uncommitted.
	Message string `json:"message,omitempty"`
	// TargetFiles are the spec's target_files.
	TargetFiles []string `json:"target_files,omitempty"`
	// SetUp lists the files that set-up made or changed in the worktree, before the agent started.
	SetUp []SetUpFile `json:"set_up,omitempty"`
	// InPlace is the work of a task that has finished in the caller's checkout.
	InPlace *InPlace `json:"in_place,omitempty"`
	// ChangedInMain lists the uncommitted changes that the main checkout gained while the agent ran in a worktree.
	ChangedInMain []string `json:"changed_in_main,omitempty"`

	// Rounds are those of the latest attempt, which may span several runs.
	Rounds []Round `json:"rounds,omitempty"`
	// Feedback is what the agent has yet to put right, or nil.
	Feedback *Feedback `json:"feedback,omitempty"`
	// Answered has the keys of the feedback and notes for which the agent has finished a round.
	Answered []string `json:"answered,omitempty"`
	// Conversation is nil unless a named client has started on the task.
	Conversation *Conversation `json:"conversation,omitempty"`
	// PausedMerge is the merge that is under way in the task's worktree, or nil.
	PausedMerge *PausedMerge `json:"merging,omitempty"`
	// MergedIn is the last commit that the runner merged into the task's branch, or "".
	MergedIn string `json:"took_in,omitempty"`
	// BlockedBy lists the dependencies that had not completed when the task was blocked.
	BlockedBy []string `json:"blocked_by,omitempty"`
	// SetBackAt is when the task was sent to the back of the queue, or the zero time.
	SetBackAt time.Time `json:"set_back,omitzero"`

	Agent    occupancy.Identity `json:"agent,omitzero"`
	ExitCode *int               `json:"exit_code,omitempty"`
	Log      string             `json:"log,omitempty"`
	Started  time.Time          `json:"started,omitzero"`
	Took     time.Duration      `json:"took,omitempty"`

	// Skipped is set in a run's result if the run had no need to run the task.
	Skipped bool `json:"-"`
	// Elsewhere is set in a run's result if another machine has claimed the task, or has run it.
	Elsewhere bool `json:"-"`
	// BranchTip is the branch's present commit. Lost is set if the work cannot be found. Both are
	// looked up in git, and never stored.
	BranchTip string `json:"-"`
	Lost      bool   `json:"-"`
}

// TakenOff says that a branch was moved from Tip to Base, with the difference left staged.
type TakenOff struct {
	Base string `json:"base"`
	Tip  string `json:"tip"`
}

// SetUpFile is a path that git showed as changed or ignored before the agent started.
type SetUpFile struct {
	// Path is bytes, since a name need not be valid UTF-8. The path of a nested repository ends in a slash.
	Path []byte `json:"path"`
	// Digest changes whenever the file's content does. It is "" if the path was deleted.
	Digest string `json:"digest,omitempty"`
	// Ignored is set if git ignored it, such as a copied secret. It then has no digest, and may be a folder.
	Ignored bool `json:"ignored,omitempty"`
}

// InPlace is the work of a task that ran without a worktree.
type InPlace struct {
	// Checkout is where the task ran. Head is the commit that was checked out when it started.
	Checkout string `json:"checkout"`
	Head     string `json:"head"`
	// Files are the paths that the task had changed when it ended.
	Files []string  `json:"files"`
	Ended time.Time `json:"ended"`
}

// Mark returns the environment variable by which the processes of the task's attempt can be found.
func (t *Task) Mark() string { return "AW_ATTEMPT=" + t.Run + "/" + t.ID }

// MatchesSpec reports whether the task's latest attempt is for the version of its spec that has this hash.
func (t *Task) MatchesSpec(hash string) bool {
	return hash == t.Hash || hash == t.EditedHash || hash == t.MarkedDoneHash
}

// AwaitsRerun reports whether the task is to start afresh. Any branch that it has is from an earlier attempt.
func (t *Task) AwaitsRerun() bool { return t.Stage == "" && t.Status != Completed }
