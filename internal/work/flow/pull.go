package flow

import (
	"fmt"
	"time"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/work/task"
)

const (
	// checksAppearWithin is how long a first check has to show up, where there is no sign of CI.
	checksAppearWithin = 15 * time.Second
	// settlesWithin is how long a forge has to notice a push, however short the wait.
	settlesWithin = 15 * time.Second
)

// Watch is a task that waits for its pull request.
type Watch struct {
	// Pushed is what the task has pushed.
	Pushed task.Pull
	// Waited is the time since then. Limit is how long the task may wait.
	Waited, Limit time.Duration
	// Parent is the task that must land before this run can merge the pull request, or "". AwaitsParent is set while it may yet do so.
	Parent       string
	AwaitsParent bool
}

// News returns what a pull request means for its task, or false if the task goes on waiting. Remarks is what its
// checks and reviewers say that the agent has not heard, or nil.
func (w Watch) News(pull forge.Pull, remarks *task.Feedback) (Event, bool) {
	verdict := forge.Judge(pull, forge.Terms{Head: w.Pushed.Tip})
	says := func(reason string) string { return fmt.Sprintf("the pull request %d %s", pull.Number, reason) }
	switch {
	case verdict.Cause == forge.IsMerged:
		return Event{What: MergedElsewhere}, true
	case verdict.Cause == forge.IsClosed:
		return Event{What: Rejected, Detail: says(verdict.Reason)}, true
	case pull.Head != w.Pushed.Tip && w.Waited > 4*settlesWithin:
		return Event{What: Rejected, Detail: says("has a commit from someone else: sync its branch, and run work again")}, true
	case pull.Head != w.Pushed.Tip:
		return Event{}, false
	case remarks != nil:
		return Event{What: Rejected, Detail: remarks.Summary, Feedback: remarks}, true
	case pull.Base != w.Pushed.Base:
		return Event{What: FellBehind}, true
	case verdict.Cause == forge.IsBehind && !w.AwaitsParent:
		return Event{What: FellBehind}, true
	case verdict.Cause == forge.ChangesAsked || verdict.Cause == forge.ThreadsOpen || verdict.Cause == forge.IsBehind:
		// The agent has answered, and the reviewer may yet agree.
	case verdict.Decision == forge.Refused:
		return Event{What: Rejected, Detail: says(verdict.Reason)}, true
	case verdict.Cause == forge.IsSettling && w.Waited < settlesWithin:
		return Event{}, false
	case verdict.Decision == forge.MustWait:
	case w.AwaitsParent || pull.Checks == forge.NoChecks && w.Waited < min(w.Limit, checksAppearWithin):
		return Event{}, false
	case w.Parent != "":
		return Event{What: WaitedTooLong, Detail: says("is stacked on " + w.Parent + ", which has not landed")}, true
	default:
		return Event{What: Passed, Detail: says("is ready to merge: " + pull.URL)}, true
	}
	return w.GiveUp(says(verdict.Reason))
}

// GiveUp ends the wait if its time is up. Why says what the task is waiting for.
func (w Watch) GiveUp(why string) (Event, bool) {
	if w.Waited < w.Limit || w.AwaitsParent {
		return Event{}, false
	}
	if w.Limit > 0 {
		why = fmt.Sprintf("after %s, %s", w.Limit, why)
	}
	return Event{What: WaitedTooLong, Detail: why}, true
}
