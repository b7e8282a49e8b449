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

// The pause between two looks at the forge starts at firstLook, and doubles up to longestLook.
const (
	firstLook   = 500 * time.Millisecond
	longestLook = 30 * time.Second
)

// watch is a copy of what a look at the forge needs to know of one task, and what the look found.
type watch struct {
	flow.Watch
	job      *job
	branch   string
	answered []string
	// news is nil if the task goes on waiting.
	news *flow.Event
}

// look is one round of questions to the forge.
type look struct {
	watches []*watch
	// curious is the one task whose review is read even though its pull request is not ready. The tasks take turns.
	curious *watch
	// retryAt is when a rate limit ends.
	retryAt time.Time
	err     error
}

// follower is the scheduler's state for the tasks that wait.
type follower struct {
	looked    chan *look
	looking   bool
	looks     int
	nextLook  time.Time
	lookPause time.Duration
	// limitedUntil is when the forge's rate limit ends.
	limitedUntil time.Time
	// lastWarning keeps an outage from being reported at every look.
	lastWarning string
}

// startWaiting parks a job until there is news of its pull request.
func (s *scheduler) startWaiting(j *job) {
	j.following = true
	if j.awaitedTip != j.Pull.Tip {
		j.awaitedTip, j.pushedAt = j.Pull.Tip, time.Now()
		s.lookPause = 0
		s.nextLook = time.Now().Add(firstLook)
	}
}

// lookAtForge starts a look in the background, if one is due.
func (s *scheduler) lookAtForge(ctx context.Context) {
	if s.looking || time.Now().Before(s.nextLook) || ctx.Err() != nil {
		return
	}
	l := &look{retryAt: s.limitedUntil}
	for _, j := range view.Select(s.jobs, (*job).awaitsNews) {
		if hasNotes, _ := s.hasNotes(j.Task); hasNotes { // The task's next step reports the error.
			j.news = &flow.Event{What: flow.NoteArrived}
			continue
		}
		watched := flow.Watch{Pushed: *j.Pull, Waited: time.Since(j.pushedAt), Limit: s.Wait}
		if s.Merge {
			watched.Parent, watched.AwaitsParent = s.unlandedParent(j)
		}
		l.watches = append(l.watches, &watch{Watch: watched, job: j, branch: j.Branch, answered: j.Answered})
	}
	if len(l.watches) == 0 {
		return
	}
	l.curious = l.watches[s.looks%len(l.watches)]
	s.looks++
	s.looking = true
	go func() {
		s.ask(ctx, l)
		s.looked <- l
	}()
}

// unlandedParent returns the id of the task that a job is stacked on, or "", and whether this run may yet land it.
func (s *scheduler) unlandedParent(j *job) (id string, mayLand bool) {
	for _, need := range j.needs {
		if need.running || need.following || need.unfinished() && !s.halted {
			return need.spec.ID, true
		}
		if need.Branch != "" && need.HasFinishedOnce() && !need.Merged {
			id = need.spec.ID
		}
	}
	return id, false
}

func (j *job) awaitsNews() bool { return j.following && j.news == nil }

// ask fills in the news of each watch. While the forge is down or limits us, the tasks wait on until their time is up.
func (r *run) ask(ctx context.Context, l *look) {
	l.err = errors.New("its rate limit lasts until " + l.retryAt.Local().Format(time.TimeOnly))
	mayPass := true
	if time.Now().After(l.retryAt) {
		if l.err = r.askForNews(ctx, l); l.err == nil || ctx.Err() != nil {
			return
		}
		l.retryAt, mayPass = forge.MayPass(l.err)
	}
	why := "the forge could not be asked about its pull request: " + problem.Summary(l.err)
	for _, w := range view.Select(l.watches, func(w *watch) bool { return w.news == nil }) {
		if !mayPass {
			w.news = &flow.Event{What: flow.Rejected, Detail: why}
		} else if event, givesUp := w.GiveUp(why); givesUp {
			w.news = &event
		}
	}
}

func (r *run) askForNews(ctx context.Context, l *look) error {
	v, err := view.Load(ctx, r.w)
	if err != nil {
		return err
	}
	branches, err := trunk.List(ctx, r.w)
	if err != nil {
		return err
	}
	var names []string
	for _, w := range l.watches {
		names = append(names, w.branch)
	}
	pulls, err := lineage.New(v, branches).FindPulls(ctx, r.hub, names)
	if err != nil {
		return err
	}
	for _, w := range l.watches {
		pull, found := pulls[w.branch]
		if !found { // A list may lack a new pull request, or an old one.
			numbered := func(ctx context.Context) (forge.Pull, error) { return r.hub.Numbered(ctx, w.Pushed.Number) }
			if pull, err = lineage.AskForge(ctx, r.w, numbered); err != nil {
				return err
			}
		}
		if err := r.judgePull(ctx, w, pull, w == l.curious); err != nil {
			return err
		}
	}
	return nil
}

// judgePull sets a watch's news. The remarks cost requests of their own, so it reads them only when they may decide something.
func (r *run) judgePull(ctx context.Context, w *watch, pull forge.Pull, isCurious bool) error {
	event, hasNews := w.News(pull, nil)
	if (hasNews || isCurious) && pull.IsOpen() && pull.Head == w.Pushed.Tip {
		said, keys, err := publish.ReadUnheard(ctx, r.w, r.hub, pull, w.answered)
		if err != nil {
			return err
		}
		if said.Text != "" {
			summary := fmt.Sprintf("the pull request %d has new review comments", pull.Number)
			if said.Kind == feedback.Checks {
				summary = fmt.Sprintf("the pull request %d has checks that fail: %s", pull.Number, cmp.Or(text.FirstFew(pull.Unpassed), pull.URL))
			}
			event, hasNews = w.News(pull, &task.Feedback{Feedback: said, Summary: text.Printable(summary), Keys: keys, Tip: w.Pushed.Tip})
		}
	}
	if hasNews {
		w.news = &event
	}
	return nil
}

// noteLook hands the news to the jobs, and plans the next look.
func (s *scheduler) noteLook(ctx context.Context, l *look) {
	s.looking = false
	s.limitedUntil = l.retryAt
	s.lookPause = min(max(2*s.lookPause, firstLook), longestLook)
	pause := s.lookPause
	for _, w := range l.watches {
		if w.news != nil && w.job.awaitsNews() && w.job.Pull.Tip == w.Pushed.Tip {
			w.job.news = w.news
		}
		if left := w.Limit - w.Waited; left > 0 {
			pause = min(pause, left)
		}
	}
	s.nextLook = time.Now().Add(pause)
	if l.err != nil && ctx.Err() == nil && l.err.Error() != s.lastWarning {
		s.lastWarning = l.err.Error()
		s.w.Log.Warn("the forge could not be asked about the pull requests: " + problem.Summary(l.err))
	}
}
