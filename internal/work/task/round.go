package task

import (
	"slices"
	"time"

	"github.com/activework/activework/internal/agents/feedback"
)

// Round is one run of a task's agent that has come to its end.
type Round struct {
	// Feedback is the kind that the agent was given, or "" if it had only the spec.
	Feedback feedback.Kind `json:"feedback,omitempty"`
	Took     time.Duration `json:"took"`
	// Tokens is nil if the agent reports none.
	Tokens *int64 `json:"tokens,omitempty"`
}

// Feedback is what a task's agent has yet to put right.
type Feedback struct {
	feedback.Feedback
	// Summary says in one line what is wrong.
	Summary string `json:"summary,omitempty"`
	// Keys has a key for each failure, comment or note. They are added to Task.Answered when the round finishes.
	Keys []string `json:"keys,omitempty"`
	// Tip is the task's Tip when the feedback arose.
	Tip string `json:"tip,omitempty"`
	// Onto is the branch that a conflict is with, or "" for trunk.
	Onto string `json:"onto,omitempty"`
	// DigestBefore is a digest of the work when the round first began, or "". A repeat of the round keeps it.
	DigestBefore string `json:"before,omitempty"`
}

// Conversation is a named client's conversation about a task.
type Conversation struct {
	Client string `json:"client"`
	// ID is "" until the client has reported it.
	ID string `json:"id,omitempty"`
	// Tokens is the sum over its rounds.
	Tokens int64 `json:"tokens,omitempty"`
}

// PausedMerge is a merge that the runner has started in a task's worktree, for the agent to resolve.
type PausedMerge struct {
	// Commit is the commit of Branch that is being merged.
	Branch string `json:"branch"`
	Commit string `json:"commit"`
	// Conflicts are the files in conflict, as git left them.
	Conflicts []ConflictFile `json:"conflicts,omitempty"`
}

// ConflictFile is a file in which a merge left a conflict.
type ConflictFile struct {
	// Path is bytes, since a name need not be valid UTF-8.
	Path []byte `json:"path"`
	// Digest shows whether the agent has changed the file since. It is "" if the file was absent.
	Digest string `json:"digest,omitempty"`
}

// Pull is a task's pull request.
type Pull struct {
	// Number is 0 if the branch was pushed, and no forge could be asked.
	Number int    `json:"number,omitempty"`
	URL    string `json:"url,omitempty"`
	// Tip is the commit that was pushed, to be merged into Base.
	Tip  string `json:"tip"`
	Base string `json:"base"`
}

// HasAnswered reports whether the agent has already had a round for every key of the feedback.
func (t *Task) HasAnswered(f *Feedback) bool {
	isNew := func(key string) bool { return !slices.Contains(t.Answered, key) }
	return len(f.Keys) > 0 && !slices.ContainsFunc(f.Keys, isNew)
}

// HasFinishedOnce reports whether the agent has finished the task's first round. It is false for a task that is
// known to have changed nothing.
func (t *Task) HasFinishedOnce() bool { return t.Stage == Finished || t.Stage == Revising }
