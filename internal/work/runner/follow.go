package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/activework/activework/internal/agents/feedback"
	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/publish"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/work/flow"
	"github.com/activework/activework/internal/work/task"
)

// A task that waits for its pull request has no slot and no goroutine. The scheduler asks the forge about all such
// tasks at once, and starts a task again when there is news for it.

// The pause between two polls of the forge starts at firstForgePause, and doubles up to longestForgePause.
const (
	firstForgePause   = 500 * time.Millisecond
	longestForgePause = 30 * time.Second
)

// watch is one task in a poll. It has copies of what the poll needs, because the poll runs in the background.
type watch struct {
	flow.Watch
	job      *job
	branch   string
	answered []string
	// wakeEvent is the poll's result. It is nil if the task goes on waiting.
	wakeEvent *flow.Event
}

// forgePoll asks the forge once about all the tasks that wait.
type forgePoll struct {
	watches []*watch
	// alwaysRead is the one task whose checks and reviews are read even if its pull request has no other news.
	// The tasks take turns.
	alwaysRead *watch
	// retryAt is when a rate limit ends.
	retryAt time.Time
	err     error
}

// follower is the scheduler's state for the tasks that wait.
type follower struct {
	forgePolled   chan *forgePoll
	pollingForge  bool
	forgePolls    int
	nextForgePoll time.Time
	forgePause    time.Duration
	// limitedUntil is when the forge's rate limit ends.
	limitedUntil time.Time
	// lastWarning keeps an outage from being reported at every poll.
	lastWarning string
}

// startFollowing makes a job wait, without a slot, until there is news of its pull request.
func (s *scheduler) startFollowing(j *job) {
	j.following = true
	if j.awaitedTip != j.Pull.Tip {
		j.awaitedTip = j.Pull.Tip
		j.pushedAt = time.Now()
		s.forgePause = 0
		s.nextForgePoll = time.Now().Add(firstForgePause)
	}
}

// startForgePoll starts a poll in the background, if one is due.
func (s *scheduler) startForgePoll(ctx context.Context) {
	if s.pollingForge || time.Now().Before(s.nextForgePoll) || ctx.Err() != nil {
		return
	}
	poll := &forgePoll{retryAt: s.limitedUntil}
	for _, j := range view.Select(s.jobs, (*job).awaitsNews) {
		if hasNotes, _ := s.hasNotes(j.Task); hasNotes { // The task's next step reports the error.
			j.wakeEvent = &flow.Event{Kind: flow.NoteArrived}
			continue
		}
		watched := flow.Watch{Pushed: *j.Pull, Waited: time.Since(j.pushedAt), Limit: s.Wait}
		if s.Merge {
			watched.Parent, watched.AwaitsParent = s.unlandedParent(j)
		}
		poll.watches = append(poll.watches, &watch{Watch: watched, job: j, branch: j.Branch, answered: j.Answered})
	}
	if len(poll.watches) == 0 {
		return
	}
	poll.alwaysRead = poll.watches[s.forgePolls%len(poll.watches)]
	s.forgePolls++
	s.pollingForge = true
	go func() {
		s.runPoll(ctx, poll)
		s.forgePolled <- poll
	}()
}

// unlandedParent returns the id of the task that a job is stacked on, or "", and whether this run may yet land it.
func (s *scheduler) unlandedParent(j *job) (id string, mayLand bool) {
	for _, need := range j.needs {
		if need.running || need.following || need.mayYetComplete() && !s.halted {
			return need.spec.ID, true
		}
		if need.Branch != "" && need.HasFinishedOnce() && !need.Merged {
			id = need.spec.ID
		}
	}
	return id, false
}

func (j *job) awaitsNews() bool { return j.following && j.wakeEvent == nil }

// runPoll sets the wakeEvent of each watch that has news. During an outage or a rate limit, the tasks keep waiting
// until their time is up.
func (r *run) runPoll(ctx context.Context, poll *forgePoll) {
	isTemporary := true
	if time.Now().After(poll.retryAt) {
		poll.err = r.readPulls(ctx, poll)
		if poll.err == nil || ctx.Err() != nil {
			return
		}
		poll.retryAt, isTemporary = forge.MayPass(poll.err)
	} else {
		poll.err = errors.New("its rate limit lasts until " + poll.retryAt.Local().Format(time.TimeOnly))
	}
	why := "the forge could not be asked about its pull request: " + problem.Summary(poll.err)
	for _, w := range view.Select(poll.watches, func(w *watch) bool { return w.wakeEvent == nil }) {
		if !isTemporary {
			w.wakeEvent = &flow.Event{Kind: flow.Rejected, Detail: why}
		} else if event, givesUp := w.GiveUp(why); givesUp {
			w.wakeEvent = &event
		}
	}
}

func (r *run) readPulls(ctx context.Context, poll *forgePoll) error {
	v, err := view.Load(ctx, r.w)
	if err != nil {
		return err
	}
	branches, err := trunk.List(ctx, r.w)
	if err != nil {
		return err
	}
	var names []string
	for _, w := range poll.watches {
		names = append(names, w.branch)
	}
	pulls, err := lineage.New(v, branches).FindPulls(ctx, r.hub, names)
	if err != nil {
		return err
	}
	for _, w := range poll.watches {
		pull, found := pulls[w.branch]
		if !found { // A list may lack a new pull request, or an old one.
			numbered := func(ctx context.Context) (forge.Pull, error) { return r.hub.Numbered(ctx, w.Pushed.Number) }
			if pull, err = lineage.AskForge(ctx, r.w, numbered); err != nil {
				return err
			}
		}
		if err := r.judgePull(ctx, w, pull, w == poll.alwaysRead); err != nil {
			return err
		}
	}
	return nil
}

// judgePull sets a watch's wakeEvent. Reading the checks and reviews takes further requests, so it reads them only if
// the wait would otherwise end, or with alwaysRead.
func (r *run) judgePull(ctx context.Context, w *watch, pull forge.Pull, alwaysRead bool) error {
	event, hasNews := w.News(pull, nil)
	if (hasNews || alwaysRead) && pull.IsOpen() && pull.Head == w.Pushed.Tip {
		unheard, keys, err := publish.ReadUnheard(ctx, r.w, r.hub, pull, w.answered)
		if err != nil {
			return err
		}
		if unheard.Text != "" {
			summary := fmt.Sprintf("the pull request %d has new review comments", pull.Number)
			if unheard.Kind == feedback.Checks {
				summary = fmt.Sprintf("the pull request %d has checks that fail: %s", pull.Number, cmp.Or(text.FirstFew(pull.Unpassed), pull.URL))
			}
			remarks := &task.Feedback{Feedback: unheard, Summary: text.Printable(summary), Keys: keys, Tip: w.Pushed.Tip}
			event, hasNews = w.News(pull, remarks)
		}
	}
	if hasNews {
		w.wakeEvent = &event
	}
	return nil
}

// handleForgePoll gives the jobs the events that a poll has found, and plans the next poll.
func (s *scheduler) handleForgePoll(ctx context.Context, poll *forgePoll) {
	s.pollingForge = false
	s.limitedUntil = poll.retryAt
	s.forgePause = min(max(2*s.forgePause, firstForgePause), longestForgePause)
	pause := s.forgePause
	for _, w := range poll.watches {
		if w.wakeEvent != nil && w.job.awaitsNews() && w.job.Pull.Tip == w.Pushed.Tip {
			w.job.wakeEvent = w.wakeEvent
		}
		if left := w.Limit - w.Waited; left > 0 {
			pause = min(pause, left)
		}
	}
	s.nextForgePoll = time.Now().Add(pause)
	if poll.err != nil && ctx.Err() == nil && poll.err.Error() != s.lastWarning {
		s.lastWarning = poll.err.Error()
		s.w.Log.Warn("the forge could not be asked about the pull requests: " + problem.Summary(poll.err))
	}
}
