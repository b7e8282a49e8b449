package runner

import (
	"strings"

	"github.com/activework/activework/internal/agents/feedback"
	"github.com/activework/activework/internal/work/task"
)

// Each prompt starts with words of ours, so that a client never takes a spec's first line for one of its own commands.
const (
	firstPrompt    = "Do the task below, in the current folder. Nobody is there to answer questions. You need not commit.\n\n"
	continuePrompt = "Your last run on the task below did not finish. Its files are still in the current folder. Go on from there.\n\n"
	feedbackPrompt = "There is feedback on your task.\n\n"
)

// instructions say what the agent is to do about each kind of feedback.
var instructions = map[feedback.Kind]string{
	feedback.Verify:     "Your work on this task did not pass its check. Fix the cause.",
	feedback.CommitHook: "A commit hook refused your work on this task. Fix the cause, and do not bypass the hook.",
	feedback.Conflict:   "Your work on this task has conflicts, and a merge is paused in this folder. Resolve the conflicts in the files, keeping the intent of both sides. The merge will be committed for you.",
	feedback.Checks:     "The checks of your pull request have failed. Fix the cause. Your changes will be pushed for you.",
	feedback.Review:     "Reviewers have commented on your pull request. Change the work as they ask. Your changes will be pushed for you.",
}

// promptWithSpec returns the prompt that tells a named client the whole task.
func (a *attempt) promptWithSpec() string {
	isReopened := a.Stage == task.Unfinished && a.digestBefore != "" && a.Conversation != nil
	if isReopened {
		return continuePrompt + a.specAndFeedback()
	}
	return firstPrompt + a.specAndFeedback()
}

func (a *attempt) specAndFeedback() string {
	spec := string(a.job.spec.Content)
	if a.Feedback == nil {
		return spec
	}
	return strings.TrimSuffix(spec, "\n") + "\n\n" + a.feedbackText()
}

// feedbackText is the task's feedback as the agent reads it.
func (a *attempt) feedbackText() string {
	given := a.Feedback
	parts := []string{instructions[given.Kind], given.Text}
	if given.Rest != "" {
		parts = append(parts, "The rest is at "+given.Rest)
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n")) + "\n"
}
