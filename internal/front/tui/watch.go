package tui

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
)

// A survey reads the status, and then takes the checkpoints and the forecast that are due.

// forecastLife limits how long edits in the main checkout, which status does not read, go unnoticed.
const forecastLife = 5 * time.Minute

// watch is what the surveys have found, and when.
type watch struct {
	pace pace
	// status is nil until it has been read, at the time readAt.
	status *api.Status
	readAt time.Time
	// agents has the records of the agents that the last tick saw.
	agents []string
	// conflicts were forecast at forecastAt, for the work in forecastFor.
	conflicts   []api.Pair
	forecastAt  time.Time
	forecastFor []workState
	// savedAt is when the last round of checkpoints looked at the worktrees.
	savedAt         time.Time
	checkpointEvery time.Duration
	// statusTrouble, checkpointTrouble and forecastTrouble are what went wrong in each step's last run.
	statusTrouble, checkpointTrouble, forecastTrouble string
	// remark is any warning that status gave.
	remark string

	// running is set during a survey, and wanted is set if another survey must follow at once.
	running, wanted bool
	// began and ended are the times of the last survey. stamps and usedBefore are from its beginning.
	began, ended     time.Time
	stamps           []disk.Stamp
	usedBefore, cost time.Duration
}

// workState changes whenever a forecast for a worktree might.
type workState struct {
	name                   string
	changes, ahead, behind int
	lastActive             int64
}

func workStates(status *api.Status) []workState {
	return api.Each(status.Worktrees, func(w api.WorktreeStatus) workState {
		return workState{w.Name, w.Changes, w.Ahead, w.Behind, w.LastActive.UnixNano()}
	})
}

func (w *watch) checkpointsDue() bool { return time.Since(w.savedAt) >= w.checkpointEvery }

func (w *watch) surveyDue(stamps []disk.Stamp) bool {
	rested := time.Since(w.ended)
	switch {
	case w.wanted || w.checkpointsDue() && w.statusTrouble == "":
		return true
	case !slices.Equal(stamps, w.stamps):
		return rested >= w.pace.activePause(w.cost)
	}
	return rested >= w.pace.idlePause(w.cost)
}

// changedWorktrees lists the paths of the worktrees with uncommitted work, or with activity since the last checkpoints.
func (w *watch) changedWorktrees() []string {
	since := w.savedAt.Truncate(time.Second) // A reflog has whole seconds.
	var paths []string
	for _, worktree := range w.status.Worktrees {
		if worktree.Dirty || !worktree.LastActive.Before(since) {
			paths = append(paths, worktree.Path)
		}
	}
	return paths
}

func (w *watch) endSurvey() {
	w.running = false
	w.ended = time.Now()
	w.cost = processorTime() - w.usedBefore
}

// statusMsg is the first part of a survey.
type statusMsg struct {
	status *api.Status
	err    error
	// remarks is what was said on the way, such as a warning.
	remarks *report
}

// followUpMsg is the rest of a survey.
type followUpMsg struct {
	triedCheckpoints, triedForecast bool
	conflicts                       []api.Pair
	checkpointErr, forecastErr      error
}

func (m *model) surveyNow() tea.Cmd {
	m.watch.wanted = true
	m.pane.due = time.Time{}
	return m.surveyIfDue()
}

func (m *model) surveyIfDue() tea.Cmd {
	w := &m.watch
	stamps := m.session.Stamps()
	if w.running || !w.surveyDue(stamps) {
		return nil
	}
	w.running = true
	w.wanted = false
	w.began = time.Now()
	w.stamps = stamps
	w.usedBefore = processorTime()
	remarks := m.newReport()
	return m.jobs.start(func(ctx context.Context) tea.Msg {
		status, err := remarks.session.Local().Status(ctx, app.StatusRequest{})
		return statusMsg{status: status, err: err, remarks: remarks}
	})
}

// takeStatus shows a status, and starts the rest of the survey. A failure closes the screen only if no status was ever read.
func (m *model) takeStatus(msg statusMsg) tea.Cmd {
	w := &m.watch
	if msg.err != nil && w.status == nil {
		m.failure = msg.err
		return tea.Quit
	}
	if msg.err != nil {
		w.statusTrouble = "out of date: " + problem.Summary(msg.err)
		w.endSurvey()
		return nil
	}
	w.status = msg.status
	w.readAt = w.began
	w.statusTrouble = ""
	w.remark = msg.remarks.oneLine()
	m.refreshAgents() // A slow survey may be older than what the screen shows.
	m.updateRows()
	return m.followUp()
}

// followUp takes the checkpoints and the forecast, as far as they are due.
func (m *model) followUp() tea.Cmd {
	w := &m.watch
	var msg followUpMsg
	var changed []string
	if w.checkpointsDue() {
		msg.triedCheckpoints = true
		changed = w.changedWorktrees()
		w.savedAt = w.began
	}
	if work := workStates(w.status); !slices.Equal(work, w.forecastFor) || time.Since(w.forecastAt) > forecastLife {
		msg.triedForecast = true
		w.forecastFor = work
		w.forecastAt = w.began
	}
	hasWorktrees := len(w.status.Worktrees) > 0
	session := m.newReport().session
	return m.jobs.start(func(ctx context.Context) tea.Msg {
		if len(changed) > 0 {
			msg.checkpointErr = session.AutoCheckpoint(ctx, changed, "ui")
		}
		if msg.triedForecast && hasWorktrees {
			msg.conflicts, msg.forecastErr = forecast(ctx, session)
		}
		return msg
	})
}

// forecast returns the pairs that would not merge. A conflict is not an error here.
func forecast(ctx context.Context, session *app.Session) ([]api.Pair, error) {
	found, err := session.Local().Conflicts(ctx, app.ConflictsRequest{})
	if found == nil {
		return nil, err
	}
	if problem.Is(err, problem.Conflict) {
		return found.Conflicts, nil
	}
	return found.Conflicts, err
}

func (m *model) takeFollowUp(msg followUpMsg) {
	w := &m.watch
	if msg.triedCheckpoints {
		w.checkpointTrouble = trouble("checkpoints", msg.checkpointErr)
	}
	if msg.triedForecast {
		w.conflicts = msg.conflicts
		w.forecastTrouble = trouble("conflicts", msg.forecastErr)
		m.updateRows()
	}
	w.endSurvey()
}

func trouble(step string, err error) string {
	if err == nil {
		return ""
	}
	return step + ": " + problem.Summary(err)
}
