// Package flow is the state machine of a task. Next takes a task and what has just happened to it, and returns the
// task as it is now, with the step to take next. It reads and changes nothing: package runner takes the steps.
//
// The usual way is Create, RunAgent, Commit, Verify, and then Merge or Propose. Whatever rejects the work on that way
// leads to OpenRound, and from there to RunAgent again.
package flow

import "github.com/activework/activework/internal/work/task"

// Step is one thing that the runner does to a task.
type Step string

// The steps. Each value is shown as what the task is doing.
const (
	// Create starts the task afresh. Reopen takes up its unfinished first round.
	Create Step = "setting up"
	Reopen Step = "resuming"
	// OpenRound makes the worktree ready for a round with the task's Feedback.
	OpenRound Step = "revising"
	RunAgent  Step = "running"
	Commit    Step = "committing"
	Verify    Step = "verifying"
	// Merge lands the branch here. It verifies the result itself.
	Merge   Step = "merging"
	Propose Step = "pushing"
	// Wait gives up the task's slot until there is news of its pull request.
	Wait Step = "waiting"
	// Sync moves the branch onto the base of its pull request. Finish merges the pull request.
	Sync   Step = "syncing"
	Finish Step = "finishing"
	End    Step = "ending"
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

// Move is the next step. The other fields are for End.
type Move struct {
	Step   Step
	Status task.Status
	Detail string
	Fate   Fate
}

// Rules are what a run asks of its tasks.
type Rules struct {
	// Client is the agent's name if it is a named client, and otherwise "".
	Client string
	// HasRounds is set if the run allows any rounds. RoundsLeft is how many this task may still get.
	HasRounds  bool
	RoundsLeft int
	Verify     bool
	// With Propose, Follow waits for the checks and reviews, and Merge lands the pull request.
	Merge, Propose, Follow bool
	RemoveFailed           bool
	// WindingUp is set once the task has been interrupted. No slow step is started then.
	WindingUp bool
}

// Happening is a kind of event.
type Happening int

// What can happen to a task.
const (
	// Started is a run's taking up the task. Interrupted is a signal, or the death of its run.
	Started Happening = iota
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
	// CommitPutOff means that there was no time for git's commit hooks.
	CommitPutOff
	Verified
	Proposed
	// Rejected means that the work cannot go on as it is. It has Feedback if the agent may be able to help.
	Rejected
	// Passed, FellBehind, MergedElsewhere and WaitedTooLong are news of a pull request.
	Passed
	FellBehind
	MergedElsewhere
	WaitedTooLong
	Synced
	Landed
	// NoteArrived wakes a task that is waiting.
	NoteArrived
	// Stopped is the user's stopping this one task.
	Stopped
	// Broke is any other failure of a step.
	Broke
)

// Event is what has happened to a task, with the facts that decide what follows.
type Event struct {
	What Happening
	// Detail says what went wrong, or how the work landed.
	Detail   string
	Feedback *task.Feedback
	// Changed is set if the round has changed anything or, for Committed, if the task has.
	Changed bool
	// Uncommitted is set, for Rejected, if the work is only in the worktree.
	Uncommitted bool
	// Crashed is set if a signal ended the agent.
	Crashed bool
	// HasNotes is set, for Started and Committed, if a person's note is waiting.
	HasNotes bool
	// HasWork and HasWorktree say, for Started, what is left of an earlier attempt.
	HasWork, HasWorktree bool
}
