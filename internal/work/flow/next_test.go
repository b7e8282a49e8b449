package flow

import (
	"testing"
	"time"

	"github.com/activework/activework/internal/agents/feedback"
	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/work/task"
)

func feedbackOf(kind feedback.Kind) *task.Feedback {
	return &task.Feedback{Feedback: feedback.Feedback{Kind: kind}, Summary: "bad", Keys: []string{"key"}, Tip: "tip"}
}

func atStage(stage task.Stage) task.Task {
	return task.Task{Stage: stage, Branch: "b", Tip: "tip", BranchTip: "tip"}
}

func with(t task.Task, change func(*task.Task)) task.Task {
	change(&t)
	return t
}

func withFeedback(stage task.Stage, kind feedback.Kind) task.Task {
	return with(atStage(stage), func(t *task.Task) { t.Feedback = feedbackOf(kind) })
}

func answered(t task.Task) task.Task {
	return with(t, func(t *task.Task) { t.Answered = []string{"key"} })
}

func withClient(stage task.Stage) task.Task {
	return with(atStage(stage), func(t *task.Task) { t.Conversation = &task.Conversation{Client: "claude"} })
}

func TestEachEventLeadsToItsMove(t *testing.T) {
	t.Parallel()
	var (
		finished  = atStage(task.Finished)
		toMerge   = with(finished, func(t *task.Task) { t.Merge = true })
		rounds    = Rules{HasRounds: true, RoundsLeft: 1}
		noneLeft  = Rules{HasRounds: true}
		started   = Event{Kind: Started, HasWork: true, HasWorktree: true}
		noted     = Event{Kind: Started, HasWork: true, HasWorktree: true, HasNotes: true}
		committed = Event{Kind: Committed, Changed: true}
		rejected  = Event{Kind: Rejected, Feedback: feedbackOf(feedback.Verify)}
		attention = func(fate Fate) Move { return end(task.NeedsAttention, "", fate) }
	)
	for name, c := range map[string]struct {
		task  task.Task
		rules Rules
		event Event
		want  Move
	}{
		"a new task":                       {task.Task{}, Rules{}, Event{Kind: Started}, do(Create)},
		"a failed command starts afresh":   {atStage(task.FailedKeep), rounds, started, do(Create)},
		"unless it has a note":             {atStage(task.FailedKeep), Rules{}, noted, do(Reopen)},
		"a failed client goes on":          {withClient(task.FailedKeep), Rules{Client: "claude"}, started, do(Reopen)},
		"but not as another client":        {withClient(task.FailedKeep), Rules{Client: "codex"}, started, do(Create)},
		"nor without its files":            {withClient(task.Unfinished), Rules{Client: "claude"}, Event{Kind: Started, HasWork: true}, do(Create)},
		"finished work is not run again":   {finished, rounds, started, do(Commit)},
		"a note needs no rounds":           {finished, Rules{}, noted, do(OpenRound)},
		"waiting feedback is given":        {withFeedback(task.Finished, feedback.Verify), rounds, started, do(OpenRound)},
		"not without rounds":               {withFeedback(task.Finished, feedback.Verify), Rules{}, started, do(Commit)},
		"not twice":                        {answered(withFeedback(task.Finished, feedback.Verify)), rounds, started, do(Commit)},
		"not if this run looks again":      {withFeedback(task.Finished, feedback.Verify), Rules{RoundsLeft: 1, Verify: true}, started, do(Commit)},
		"not after a person's commit":      {with(withFeedback(task.Finished, feedback.Checks), func(t *task.Task) { t.BranchTip = "new" }), rounds, started, do(Commit)},
		"half a round is repeated":         {withFeedback(task.Revising, feedback.Verify), rounds, started, do(OpenRound)},
		"half a round never lands":         {withFeedback(task.Revising, feedback.Verify), Rules{Merge: true}, started, attention(KeepWorktree)},
		"half a note's round is repeated":  {withFeedback(task.Revising, feedback.Note), Rules{}, started, do(OpenRound)},
		"a merged branch is only tidied":   {with(finished, func(t *task.Task) { t.Merged = true }), Rules{}, noted, end(task.Completed, "", DropLandedBranch)},
		"a round that changed something":   {withFeedback(task.Revising, feedback.Verify), rounds, Event{Kind: AgentFinished, Changed: true}, do(Commit)},
		"a round that changed nothing":     {withFeedback(task.Revising, feedback.Verify), rounds, Event{Kind: AgentFinished}, attention(KeepWorktree)},
		"a note that changed nothing":      {withFeedback(task.Revising, feedback.Note), rounds, Event{Kind: AgentFinished}, attention(KeepWorktree)},
		"a command crashes":                {atStage(task.Unfinished), Rules{}, Event{Kind: AgentFailed, Crashed: true}, end(task.Failed, "", DiscardWork)},
		"a client crashes":                 {withClient(task.Unfinished), Rules{}, Event{Kind: AgentFailed, Crashed: true}, end(task.Failed, "", KeepWorktree)},
		"a later round keeps earlier ones": {atStage(task.Revising), Rules{RemoveFailed: true}, Event{Kind: AgentFailed}, end(task.Failed, "", KeepWorktree)},
		"a stop keeps the work":            {atStage(task.Unfinished), Rules{RemoveFailed: true}, Event{Kind: Stopped}, end(task.Failed, "", KeepWorktree)},
		"a command is interrupted":         {atStage(task.Unfinished), Rules{}, Event{Kind: Interrupted}, end(task.Pending, "", DiscardWork)},
		"a client is interrupted":          {withClient(task.Unfinished), Rules{}, Event{Kind: Interrupted}, end(task.Pending, "", KeepWorktree)},
		"a later round is interrupted":     {atStage(task.Revising), Rules{}, Event{Kind: Interrupted}, end(task.Pending, "", KeepWorktree)},
		"no merge after an interrupt":      {toMerge, Rules{Merge: true, WindingUp: true}, committed, end(task.Pending, "", KeepBranch)},
		"unverified work is not complete":  {with(finished, func(t *task.Task) { t.NeedsCheck = true }), Rules{WindingUp: true}, committed, end(task.Pending, "", KeepBranch)},
		"plain work is complete":           {finished, Rules{}, committed, end(task.Completed, "", KeepBranch)},
		"no change is verified too":        {toMerge, Rules{Verify: true, Merge: true}, Event{Kind: Committed}, do(Verify)},
		"and then needs no merge":          {toMerge, Rules{Verify: true, Merge: true}, Event{Kind: Verified, BranchIsEmpty: true}, end(task.Completed, "", DropLandedBranch)},
		"a note during verify is given":    {finished, Rules{Verify: true}, Event{Kind: Verified, HasNotes: true}, do(OpenRound)},
		"a merge verifies by itself":       {finished, Rules{Verify: true, Merge: true}, committed, do(Merge)},
		"a note comes before the merge":    {finished, Rules{Merge: true}, Event{Kind: Committed, Changed: true, HasNotes: true}, do(OpenRound)},
		"verify comes before the push":     {finished, Rules{Verify: true, Merge: true, Propose: true}, committed, do(Verify)},
		"a rejection starts a round":       {finished, rounds, rejected, do(OpenRound)},
		"but not after an interrupt":       {finished, Rules{HasRounds: true, RoundsLeft: 1, WindingUp: true}, rejected, end(task.Pending, "", KeepWorktree)},
		"the rounds have run out":          {finished, noneLeft, rejected, attention(KeepWorktree)},
		"there never were any":             {finished, Rules{}, rejected, attention(KeepBranch)},
		"uncommitted work stays":           {finished, Rules{}, Event{Kind: Rejected, Uncommitted: true}, attention(KeepWorktree)},
		"the same rejection again":         {answered(finished), rounds, rejected, attention(KeepWorktree)},
		"a rejection for a person":         {finished, rounds, Event{Kind: Rejected}, attention(KeepWorktree)},
		"a pull request is enough":         {finished, Rules{Propose: true}, Event{Kind: Proposed}, end(task.Completed, "", KeepBranch)},
		"or is followed":                   {finished, Rules{Propose: true, Follow: true}, Event{Kind: Proposed}, do(Wait)},
		"passing is enough":                {finished, Rules{}, Event{Kind: PullReady}, end(task.Completed, "", KeepBranch)},
		"or leads to the merge":            {finished, Rules{Merge: true}, Event{Kind: PullReady}, do(FinishPull)},
		"the wait is over":                 {finished, Rules{}, Event{Kind: WaitedTooLong}, end(task.Pending, "", KeepBranch)},
		"a step breaks":                    {finished, Rules{}, Event{Kind: StepFailed}, attention(KeepWorktree)},
	} {
		_, got := Next(c.task, c.rules, c.event)
		if got.Detail = ""; got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestFeedbackIsAnsweredOnlyByARoundThatFinishes(t *testing.T) {
	t.Parallel()
	revising := withFeedback(task.Revising, feedback.Review)
	for what, want := range map[EventKind]bool{AgentFinished: true, AgentFailed: false, Stopped: false, Interrupted: false} {
		after, _ := Next(revising, Rules{}, Event{Kind: what, Changed: true})
		if after.HasAnswered(revising.Feedback) != want || (after.Feedback == nil) != want || (after.Stage == task.Finished) != want {
			t.Errorf("after event %d: %+v", what, after)
		}
	}
}

func TestNewsOfAPullRequest(t *testing.T) {
	t.Parallel()
	const waits EventKind = -1
	type change func(*forge.Pull, *Watch)
	for name, c := range map[string]struct {
		change  change
		remarks *task.Feedback
		want    EventKind
	}{
		"all is well":               {func(*forge.Pull, *Watch) {}, nil, PullReady},
		"a new comment":             {func(*forge.Pull, *Watch) {}, feedbackOf(feedback.Review), Rejected},
		"checks are running":        {func(p *forge.Pull, _ *Watch) { p.Checks = forge.Pending }, nil, waits},
		"for too long":              {func(p *forge.Pull, w *Watch) { p.Checks, w.Waited = forge.Pending, time.Hour }, nil, WaitedTooLong},
		"checks may yet appear":     {func(p *forge.Pull, _ *Watch) { p.Checks = forge.NoChecks }, nil, waits},
		"none has":                  {func(p *forge.Pull, w *Watch) { p.Checks, w.Waited = forge.NoChecks, time.Minute }, nil, PullReady},
		"an older commit's failure": {func(p *forge.Pull, _ *Watch) { p.Checks, p.Head = forge.Failing, "old" }, feedbackOf(feedback.Checks), waits},
		"someone else's commit":     {func(p *forge.Pull, w *Watch) { p.Head, w.Waited = "theirs", 2*time.Minute }, nil, Rejected},
		"a failure that was heard":  {func(p *forge.Pull, _ *Watch) { p.Checks = forge.Failing }, nil, Rejected},
		"a review that was heard":   {func(p *forge.Pull, _ *Watch) { p.Review = forge.ChangesRequested }, nil, waits},
		"a conflict":                {func(p *forge.Pull, _ *Watch) { p.NeedsSync = true }, nil, FellBehind},
		"its parent has landed":     {func(_ *forge.Pull, w *Watch) { w.Pushed.Base = "parent" }, nil, FellBehind},
		"its parent may land":       {func(_ *forge.Pull, w *Watch) { w.Parent, w.AwaitsParent, w.Waited = "a", true, time.Hour }, nil, waits},
		"its parent will not":       {func(_ *forge.Pull, w *Watch) { w.Parent = "a" }, nil, WaitedTooLong},
		"merged by a person":        {func(p *forge.Pull, _ *Watch) { p.State = forge.Merged }, nil, MergedElsewhere},
		"closed":                    {func(p *forge.Pull, _ *Watch) { p.State = forge.Closed }, nil, Rejected},
	} {
		pull := forge.Pull{State: forge.Open, Head: "tip", Base: "main", Checks: forge.Passing}
		watch := Watch{Pushed: task.Pull{Tip: "tip", Base: "main"}, Limit: time.Hour}
		c.change(&pull, &watch)
		event, hasNews := watch.News(pull, c.remarks)
		if !hasNews {
			event.Kind = waits
		}
		if event.Kind != c.want {
			t.Errorf("%s: got %+v, want %d", name, event, c.want)
		}
	}
}
