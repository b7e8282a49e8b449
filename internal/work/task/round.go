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
	// Keys identify the things that it says. Each goes to Task.Answered once a round has dealt with it.
	Keys []string `json:"keys,omitempty"`
	// Tip is the task's Tip when the feedback arose.
	Tip string `json:"tip,omitempty"`
	// Onto is the branch that a conflict is with, or "" for trunk.
	Onto string `json:"onto,omitempty"`
	// Before is a digest of the work when its round first began, or "". It outlasts a round that is cut short.
	Before string `json:"before,omitempty"`
}

// Conversation is a named client's conversation about a task.
type Conversation struct {
	Client string `json:"client"`
	// ID is "" until the client has said it.
	ID string `json:"id,omitempty"`
	// Tokens is the sum over its rounds.
	Tokens int64 `json:"tokens,omitempty"`
}

// PausedMerge is a merge that work has started in a task's worktree, for the agent to resolve.
type PausedMerge struct {
	// Commit is the commit of Branch that is being merged.
	Branch string `json:"branch"`
	Commit string `json:"commit"`
	// Conflicts are the files in conflict, as git left them.
	Conflicts []SetUpFile `json:"conflicts,omitempty"`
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

// HasAnswered reports whether the agent has already had a round for all that some feedback says.
func (t *Task) HasAnswered(f *Feedback) bool {
	isNew := func(key string) bool { return !slices.Contains(t.Answered, key) }
	return len(f.Keys) > 0 && !slices.ContainsFunc(f.Keys, isNew)
}

// HasFinishedOnce reports whether the agent has finished the task's first round, and changed something or may have.
func (t *Task) HasFinishedOnce() bool { return t.Stage == Finished || t.Stage == Revising }
