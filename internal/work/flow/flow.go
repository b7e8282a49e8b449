// Package flow is the state machine of a task. Next takes a task and what has just happened to it, and returns the
// task as it is now, with the step to take next. It reads and changes nothing: package runner takes the steps.
//
// The usual steps are Create, RunAgent, Commit, Verify, and then Merge or Propose. If a step rejects the work and
// the task has a round left, the next steps are OpenRound and RunAgent.
package flow

import "github.com/activework/activework/internal/work/task"

// Step is one thing that the runner does to a task.
type Step string

// The steps. Each value is shown as what the task is doing.
const (
	// Create starts the task afresh.
	Create Step = "setting up"
	// Reopen continues a first round that did not finish.
	Reopen Step = "resuming"
	// OpenRound makes the worktree ready for a round with the task's Feedback.
	OpenRound Step = "revising"
	RunAgent  Step = "running"
	Commit    Step = "committing"
	Verify    Step = "verifying"
	// Merge lands the branch on the local trunk. It runs verify itself.
	Merge Step = "merging"
	// Propose pushes the branch, and opens or updates its pull request.
	Propose Step = "pushing"
	// Wait gives up the task's slot until there is news of its pull request.
	Wait Step = "waiting"
	// Sync moves the branch onto the base of its pull request.
	Sync Step = "syncing"
	// FinishPull merges the pull request and removes its branches, as the finish command does.
	FinishPull Step = "finishing"
	End        Step = "ending"
)

// Fate is what becomes of a task's worktree when the task ends.
type Fate int

// The fates.
const (
	// KeepWorktree only releases the claim.
	KeepWorktree Fate = iota
	// KeepBranch removes the worktree if it is clean.
	KeepBranch
	// DropLandedBranch also deletes a branch that has landed, or has no commits.
	DropLandedBranch
	// DiscardWork rescues and removes everything, the branch included.
	DiscardWork
)

// Move is what the runner must do next.
type Move struct {
	Step Step
	// Status, Detail and Fate say how the task ends. They are set only if Step is End.
	Status task.Status
	Detail string
	Fate   Fate
}

// Rules are what a run asks of its tasks.
type Rules struct {
	// Client is the agent's name if it is a named client, and otherwise "".
	Client string
	// HasRounds is set if the run allows any rounds.
	HasRounds bool
	// RoundsLeft is how many more rounds this task may get.
	RoundsLeft int
	// Verify is set if the run has a verify command.
	Verify bool
	// Merge lands the work. With Propose, it does so by merging the pull request.
	Merge bool
	// Propose opens a pull request.
	Propose bool
	// Follow waits for the pull request's checks and reviews.
	Follow bool
	// RemoveFailed discards the work of a task whose first round fails.
	RemoveFailed bool
	// WindingUp is set once the task has been interrupted. No slow step is started then.
	WindingUp bool
}

// EventKind says what has happened to a task.
type EventKind int

// The kinds of event.
const (
	// Started means that a run has picked up the task.
	Started EventKind = iota
	// Interrupted means that the task's run got a signal, or has died.
	Interrupted
	// Ready means that the agent can start.
	Ready
	// NotCreated means that the task could not be given a worktree.
	NotCreated
	AgentFinished
	// AgentFailed includes a failure of the worktree's set-up.
	AgentFailed
	// MergedCleanly means that a conflict has gone away, and needs no round.
	MergedCleanly
	Committed
	// CommitPostponed means that a signal left no time for git's commit hooks, so the next run commits.
	CommitPostponed
	Verified
	Proposed
	// Rejected means that the work cannot go on as it is. It has Feedback if the agent may be able to help.
	Rejected
	// PullReady means that the pull request is ready to merge.
	PullReady
	// FellBehind means that the branch must be synced with the base of its pull request.
	FellBehind
	// MergedElsewhere means that the forge shows the pull request as merged.
	MergedElsewhere
	// WaitedTooLong means that this run gives up waiting for the pull request.
	WaitedTooLong
	Synced
	Landed
	// NoteArrived means that a person has sent a note since the work was committed.
	NoteArrived
	// Stopped means that the user has stopped this one task.
	Stopped
	// StepFailed is any other failure of a step.
	StepFailed
)

// Event is what has happened to a task, with the facts that decide what follows.
type Event struct {
	Kind EventKind
	// Detail says what went wrong, or how the work landed.
	Detail   string
	Feedback *task.Feedback
	// Changed is set if the round has changed anything or, for Committed, if the task has.
	Changed bool
	// BranchIsEmpty is set, for any event that the step Verify returns, if the task's branch has no commits.
	BranchIsEmpty bool
	// Uncommitted is set, for Rejected, if the work is only in the worktree.
	Uncommitted bool
	// Crashed is set if a signal ended the agent.
	Crashed bool
	// HasNotes is set, for Started, Committed and Verified, if a person's note is waiting.
	HasNotes bool
	// HasWork is set, for Started, if an earlier attempt has left work to continue from.
	HasWork bool
	// HasWorktree is set, for Started, if the earlier attempt's worktree is still usable.
	HasWorktree bool
}
