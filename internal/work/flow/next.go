package flow

import (
	"slices"

	"github.com/activework/activework/internal/agents/feedback"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/work/task"
)

// Next returns the task after an event, and what to do with it.
func Next(t task.Task, rules Rules, event Event) (task.Task, Move) {
	m := &machine{Task: t, rules: rules}
	move := m.on(event)
	return m.Task, move
}

// machine is a copy of a task, which one event changes.
type machine struct {
	task.Task
	rules Rules
}

func do(step Step) Move { return Move{Step: step} }

func end(status task.Status, detail string, fate Fate) Move {
	return Move{Step: End, Status: status, Detail: detail, Fate: fate}
}

func (m *machine) on(event Event) Move {
	switch event.Kind {
	case Started:
		return m.started(event)
	case Interrupted:
		return m.interrupted()
	case Ready:
		return do(RunAgent)
	case NotCreated:
		return end(task.Failed, event.Detail, KeepWorktree)
	case AgentFinished:
		return m.agentFinished(event)
	case AgentFailed, Stopped:
		return m.failed(event)
	case MergedCleanly:
		m.closeRound()
		return do(Commit)
	case Committed:
		return m.committed(event)
	case CommitPostponed:
		return end(task.Pending, event.Detail, KeepWorktree)
	case Verified:
		return m.verified(event)
	case Proposed:
		return m.proposed(event)
	case Rejected:
		return m.rejected(event)
	case PullReady:
		return m.pullReady(event)
	case FellBehind:
		return do(Sync)
	case Synced:
		return do(Commit)
	case MergedElsewhere:
		return do(FinishPull)
	case WaitedTooLong:
		return end(task.Pending, event.Detail, KeepBranch)
	case NoteArrived:
		return m.openRoundForNotes()
	case Landed:
		m.Merged = true
		return end(task.Completed, event.Detail, DropLandedBranch)
	}
	return end(task.NeedsAttention, event.Detail, KeepWorktree)
}

// started continues from what an earlier attempt has left, if that is safe. A finished round never runs again.
func (m *machine) started(event Event) Move {
	switch {
	case m.Merged && m.Pull != nil && m.rules.Propose:
		return do(FinishPull)
	case m.Merged:
		return end(task.Completed, "it has landed", DropLandedBranch)
	case m.Stage == task.Unchanged && !event.HasNotes:
		return m.changedNothing()
	case !event.HasWork:
		return do(Create)
	case m.Stage == task.Revising:
		return m.repeatRound(event)
	case m.Stage == task.Finished && event.HasNotes:
		return m.openRoundForNotes()
	case m.Stage == task.Finished && m.mustGiveWaitingFeedback():
		return do(OpenRound)
	case m.Stage == task.Finished:
		m.Feedback = nil
		return do(Commit)
	}
	if m.canReopen(event) {
		m.Stage = task.Unfinished
		return do(Reopen)
	}
	return do(Create)
}

// canReopen reports whether the agent may continue from the files of a first round that did not finish. A shell
// command may not be safe to repeat on those files, so it continues only if a person has sent a note.
func (m *machine) canReopen(event Event) bool {
	hasFiles := event.HasWorktree && (m.Stage == task.Unfinished || m.Stage == task.FailedKeep)
	isSameClient := m.Conversation != nil && m.Conversation.Client == m.rules.Client
	return hasFiles && (isSameClient || event.HasNotes)
}

// repeatRound repeats a round that failed or was interrupted. The files may be half edited, so they are never
// committed before the agent has run again.
func (m *machine) repeatRound(event Event) Move {
	switch {
	case event.HasNotes || m.Feedback == nil || m.Feedback.Kind == feedback.Note:
		return m.openRoundForNotes()
	case m.rules.RoundsLeft > 0:
		return do(OpenRound)
	}
	return end(task.NeedsAttention, m.Feedback.Summary+"; the round for that did not finish, and this run allows none", KeepWorktree)
}

// mustGiveWaitingFeedback reports whether feedback from an earlier run goes to the agent as it is. If this run would
// find the same fault by itself, it looks again instead, because a person may have put it right.
func (m *machine) mustGiveWaitingFeedback() bool {
	if m.Feedback == nil || m.rules.RoundsLeft == 0 || m.HasAnswered(m.Feedback) {
		return false
	}
	if m.Branch != "" && m.Feedback.Tip != m.BranchTip { // The feedback is not about the branch's present commit.
		return false
	}
	switch m.Feedback.Kind {
	case feedback.Verify:
		return !m.rules.Verify
	case feedback.Conflict:
		return !m.rules.Merge && !m.rules.Follow && m.PausedMerge == nil
	case feedback.Checks, feedback.Review:
		return !m.rules.Follow
	}
	return false
}

// openRoundForNotes starts a round for a person's notes, even if no rounds are left. The runner fills in their text.
func (m *machine) openRoundForNotes() Move {
	if m.Stage == task.Unchanged { // Its branch may be gone.
		return do(Create)
	}
	m.Feedback = &task.Feedback{Feedback: feedback.Feedback{Kind: feedback.Note}, Tip: m.Tip}
	return do(OpenRound)
}

func (m *machine) interrupted() Move {
	if m.Merged {
		return end(task.Completed, "it has landed", DropLandedBranch)
	}
	switch m.Stage {
	case task.Finished:
		return do(Commit)
	case task.Unchanged:
		return m.changedNothing()
	case task.FailedKeep:
		return end(task.Failed, m.Detail, KeepWorktree)
	case task.FailedRemove:
		return end(task.Failed, m.Detail, DiscardWork)
	}
	if m.Stage == task.Revising || m.Conversation != nil {
		return end(task.Pending, "interrupted", KeepWorktree)
	}
	return end(task.Pending, "interrupted", DiscardWork)
}

func (m *machine) agentFinished(event Event) Move {
	given := m.Feedback
	m.closeRound()
	if given == nil || event.Changed {
		return do(Commit)
	}
	m.Feedback = given
	m.Tip = given.Tip
	return end(task.NeedsAttention, given.Summary+"; the agent was told, and changed nothing", KeepWorktree)
}

// closeRound marks the task's feedback as answered, and its work as finished.
func (m *machine) closeRound() {
	if m.Feedback != nil {
		m.Answered = slices.Concat(m.Answered, m.Feedback.Keys)
	}
	m.Feedback = nil
	m.Stage = task.Finished
}

func (m *machine) failed(event Event) Move {
	m.Detail = event.Detail
	if event.BranchIsEmpty {
		m.forgetEmptyBranch()
	}
	// A named client never counts as crashed: it can continue from its files, and one client exits with 144
	// after an ordinary error.
	crashed := event.Crashed && m.Conversation == nil
	switch {
	case m.HasFinishedOnce(): // The work of the earlier rounds stays.
		return end(task.Failed, event.Detail, KeepWorktree)
	case event.Kind != Stopped && (m.rules.RemoveFailed || crashed):
		m.Stage = task.FailedRemove
		return end(task.Failed, event.Detail, DiscardWork)
	}
	m.Stage = task.FailedKeep
	return end(task.Failed, event.Detail, KeepWorktree)
}

const interruptedBeforeChecks = "finished, but interrupted before it had passed its checks"

func (m *machine) committed(event Event) Move {
	inPlace := m.Branch == ""
	switch {
	case event.HasNotes && !m.rules.WindingUp:
		return m.openRoundForNotes()
	case !inPlace && !event.Changed && len(m.ChangedInMain) > 0:
		detail := "it changed nothing in its worktree, but the main checkout gained changes while it ran: " + text.FirstFew(m.ChangedInMain)
		return end(task.NeedsAttention, detail, DropLandedBranch)
	case !inPlace && !event.Changed:
		return m.changedNothing()
	case m.rules.WindingUp && m.Merge:
		return end(task.Pending, "finished, but interrupted before its merge", KeepBranch)
	case m.rules.WindingUp && m.NeedsCheck:
		return end(task.Pending, interruptedBeforeChecks, KeepBranch)
	case m.rules.WindingUp:
		return end(task.Completed, "", KeepBranch)
	case m.rules.Merge && !m.rules.Propose:
		return do(Merge)
	case m.rules.Verify:
		return do(Verify)
	}
	return m.verified(Event{})
}

// changedNothing goes on with a task whose branch has no commits. It must pass verify like any other task.
func (m *machine) changedNothing() Move {
	switch {
	case m.rules.WindingUp && m.NeedsCheck:
		m.forgetEmptyBranch()
		return end(task.Pending, interruptedBeforeChecks, KeepBranch)
	case m.rules.Verify && !m.rules.WindingUp:
		return do(Verify)
	}
	return m.completeUnchanged()
}

func (m *machine) completeUnchanged() Move {
	m.Stage = task.Unchanged
	if m.Merge {
		return end(task.Completed, task.ChangedNothing, DropLandedBranch)
	}
	return end(task.Completed, task.ChangedNothing, KeepBranch)
}

// forgetEmptyBranch clears the tip of a task that has changed nothing and has not completed. That tip may be one of
// trunk's commits, which would look like work that has landed.
func (m *machine) forgetEmptyBranch() {
	m.Tip = ""
	if m.Feedback != nil {
		withoutTip := *m.Feedback
		withoutTip.Tip = ""
		m.Feedback = &withoutTip
	}
	if m.Stage == task.Unchanged { // Its branch may be gone, so the next run starts afresh.
		m.Stage = ""
		m.Feedback = nil
	}
}

func (m *machine) verified(event Event) Move {
	switch {
	case event.HasNotes:
		return m.openRoundForNotes()
	case event.BranchIsEmpty:
		return m.completeUnchanged()
	case m.rules.Propose:
		return do(Propose)
	}
	return end(task.Completed, "", KeepBranch)
}

func (m *machine) proposed(event Event) Move {
	if m.rules.Follow {
		return do(Wait)
	}
	return end(task.Completed, event.Detail, KeepBranch)
}

func (m *machine) pullReady(event Event) Move {
	if m.rules.Merge {
		return do(FinishPull)
	}
	return end(task.Completed, event.Detail, KeepBranch)
}

func (m *machine) rejected(event Event) Move {
	m.Feedback = event.Feedback
	if event.Uncommitted {
		m.Tip = "" // Only a task with a tip counts as ready to merge.
	}
	if event.BranchIsEmpty {
		m.forgetEmptyBranch()
	}
	detail := event.Detail
	switch {
	case m.Feedback == nil || !m.rules.HasRounds:
		// The agent cannot help, so the task needs a person.
	case m.rules.WindingUp:
		return end(task.Pending, "interrupted; "+detail, KeepWorktree)
	case m.HasAnswered(m.Feedback):
		detail += "; the agent has been told of that already"
	case m.rules.RoundsLeft > 0:
		return do(OpenRound)
	default:
		detail += "; no rounds are left"
	}
	if m.rules.HasRounds || event.Uncommitted {
		return end(task.NeedsAttention, detail, KeepWorktree)
	}
	return end(task.NeedsAttention, detail, KeepBranch)
}
