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
	// pushShowsWithin is how long a pull request may show another commit than the one that was pushed. After that,
	// the commit is taken to be someone else's.
	pushShowsWithin = 4 * settlesWithin
)

// Watch is a task that waits for its pull request.
type Watch struct {
	// Pushed is what the task has pushed.
	Pushed task.Pull
	// Waited is the time since the push.
	Waited time.Duration
	// Limit is how long the task may wait.
	Limit time.Duration
	// Parent is the task that must land before this run can merge the pull request, or "".
	Parent string
	// AwaitsParent is set while this run may still land Parent.
	AwaitsParent bool
}

// News returns the event that ends the wait, or false if the task goes on waiting. Remarks holds the failed checks
// and review comments that the agent has not been given yet, or is nil.
func (w Watch) News(pull forge.Pull, remarks *task.Feedback) (Event, bool) {
	verdict := forge.Judge(pull, forge.Terms{Head: w.Pushed.Tip})
	describe := func(reason string) string { return fmt.Sprintf("the pull request %d %s", pull.Number, reason) }
	switch {
	case verdict.Cause == forge.IsMerged:
		return Event{Kind: MergedElsewhere}, true
	case verdict.Cause == forge.IsClosed:
		return Event{Kind: Rejected, Detail: describe(verdict.Reason)}, true
	case pull.Head != w.Pushed.Tip && w.Waited > pushShowsWithin:
		return Event{Kind: Rejected, Detail: describe("has a commit from someone else: sync its branch, and run work again")}, true
	case pull.Head != w.Pushed.Tip:
		return Event{}, false
	case remarks != nil:
		return Event{Kind: Rejected, Detail: remarks.Summary, Feedback: remarks}, true
	case pull.Base != w.Pushed.Base:
		return Event{Kind: FellBehind}, true
	case verdict.Cause == forge.IsBehind && !w.AwaitsParent:
		return Event{Kind: FellBehind}, true
	case verdict.Cause == forge.ChangesAsked || verdict.Cause == forge.ThreadsOpen || verdict.Cause == forge.IsBehind:
		// The agent has answered, and the reviewer may yet agree.
	case verdict.Decision == forge.Refused:
		return Event{Kind: Rejected, Detail: describe(verdict.Reason)}, true
	case verdict.Cause == forge.IsSettling && w.Waited < settlesWithin:
		return Event{}, false
	case verdict.Decision == forge.MustWait:
		// The task waits until its time is up.
	case w.AwaitsParent:
		return Event{}, false
	case pull.Checks == forge.NoChecks && w.Waited < min(w.Limit, checksAppearWithin):
		return Event{}, false
	case w.Parent != "":
		return Event{Kind: WaitedTooLong, Detail: describe("is stacked on " + w.Parent + ", which has not landed")}, true
	default:
		return Event{Kind: PullReady, Detail: describe("is ready to merge: " + pull.URL)}, true
	}
	return w.GiveUp(describe(verdict.Reason))
}

// GiveUp returns the event that ends the wait, or false if there is time left. Why says what the task is waiting for.
func (w Watch) GiveUp(why string) (Event, bool) {
	if w.Waited < w.Limit || w.AwaitsParent {
		return Event{}, false
	}
	if w.Limit > 0 {
		why = fmt.Sprintf("after %s, %s", w.Limit, why)
	}
	return Event{Kind: WaitedTooLong, Detail: why}, true
}
