package tui

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/front/cli"
	"github.com/activework/activework/internal/sys/tmux"
)

// model is the state of the screen. Only Update changes it.
type model struct {
	session *app.Session
	jobs    *jobs
	painter painter
	// here is the pane of tmux that the screen is in, or zero.
	here tmux.Pane
	// history collects the reports of the actions, to print on leaving.
	history *report

	width, height int
	watch         watch
	// rows are the rows that match the filter, and cursor is the index of the selected row.
	filter string
	rows   []row
	cursor int
	pane   pane
	// dialog, if set, covers the list and takes the keys.
	dialog *dialog

	// chosen or failure is what Show returns.
	chosen  *api.Location
	failure error
}

func newModel(ctx context.Context, screen cli.Screen) *model {
	return &model{
		session: screen.Session,
		jobs:    newJobs(ctx),
		painter: painter{colour: screen.Colour},
		here:    screen.Pane,
		history: new(report),
		watch:   watch{pace: usualPace, checkpointEvery: screen.CheckpointEvery, savedAt: time.Now()},
	}
}

// tickMsg is the time to see whether anything is due.
type tickMsg struct{}

func (m *model) tick() tea.Cmd {
	return tea.Tick(m.watch.pace.tick, func(time.Time) tea.Msg { return tickMsg{} })
}

// Init implements tea.Model.
func (m *model) Init() tea.Cmd { return tea.Batch(m.surveyIfDue(), m.tick()) }

// Update implements tea.Model.
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width = msg.Width
		m.height = msg.Height
	case tea.KeyPressMsg:
		cmd = m.press(msg)
	case tea.PasteMsg:
		if m.dialog == nil {
			m.setFilter(m.filter + msg.Content)
		} else if m.dialog.draft != nil {
			m.dialog.draft.paste(msg.Content)
		}
	case tickMsg:
		m.refreshAgents()
		cmd = tea.Batch(m.surveyIfDue(), m.tick())
	case statusMsg:
		cmd = m.takeStatus(msg)
	case followUpMsg:
		m.takeFollowUp(msg)
	case paneMsg:
		m.pane.take(msg, m.watch.pace.panePause(msg.cost))
	case *dialog:
		m.dialog = msg
		cmd = m.surveyNow()
	case attachMsg:
		m.dialog = nil
		cmd = m.attach(msg)
	case closeMsg:
		m.dialog = nil
	case crashMsg:
		m.failure = msg.err
		cmd = tea.Quit
	case chosenMsg:
		m.chosen = msg.location
		cmd = tea.Quit
	}
	return m, tea.Batch(cmd, m.loadPaneIfDue())
}

// selected returns the row under the cursor, or nil.
func (m *model) selected() *row {
	if len(m.rows) == 0 {
		return nil
	}
	return &m.rows[m.cursor]
}

func (m *model) moveCursor(by int) { m.cursor = max(0, min(m.cursor+by, len(m.rows)-1)) }

// updateRows makes the rows anew. The cursor stays with its row, wherever that has moved.
func (m *model) updateRows() {
	before := m.selected()
	m.rows = slices.DeleteFunc(newRows(m.watch.status, m.watch.conflicts), func(r row) bool { return !r.matches(m.filter) })
	if before != nil {
		if index := slices.IndexFunc(m.rows, func(r row) bool { return r.id() == before.id() }); index >= 0 {
			m.cursor = index
		}
	}
	m.moveCursor(0)
}
