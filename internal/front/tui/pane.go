package tui

import (
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
)

// tab is one of the things that the pane can show.
type tab string

const (
	diffTab        tab = "diff"
	logTab         tab = "log"
	checkpointsTab tab = "checkpoints"
	outputTab      tab = "output"
)

// tabs lists what there is to show of a row.
func (r row) tabs() []tab {
	var tabs []tab
	if r.worktree != nil {
		tabs = append(tabs, diffTab, logTab, checkpointsTab)
	}
	if r.task != nil {
		tabs = append(tabs, outputTab)
	}
	return tabs
}

// subject is one tab of one row. Its tab is "" if there is nothing to show.
type subject struct {
	row rowID
	tab tab
}

// pane shows more of the selected row.
type pane struct {
	// preferred is the tab that the user last switched to.
	preferred tab
	subject   subject
	lines     []line
	// scrolled counts the lines that are skipped: from the end of a task's output, and otherwise from the start.
	scrolled int
	// loading is set while a request runs. Only one request runs at a time, however fast the cursor moves.
	loading bool
	due     time.Time
}

// paneMsg is the content of a pane, and the processor time that it took.
type paneMsg struct {
	subject subject
	lines   []line
	cost    time.Duration
}

// take shows what was loaded, unless the selection has moved on. The next load is due after pause.
func (p *pane) take(msg paneMsg, pause time.Duration) {
	p.loading = false
	if msg.subject == p.subject {
		p.lines = msg.lines
		p.due = time.Now().Add(pause)
	}
}

func (m *model) wantedSubject() subject {
	r := m.selected()
	if r == nil || len(r.tabs()) == 0 {
		return subject{}
	}
	if slices.Contains(r.tabs(), m.pane.preferred) {
		return subject{r.id(), m.pane.preferred}
	}
	return subject{r.id(), r.tabs()[0]}
}

func (m *model) loadPaneIfDue() tea.Cmd {
	p := &m.pane
	wanted := m.wantedSubject()
	if wanted != p.subject {
		*p = pane{preferred: p.preferred, loading: p.loading, subject: wanted}
	}
	if wanted.tab == "" || p.loading || time.Now().Before(p.due) {
		return nil
	}
	p.loading = true
	selected := *m.selected()
	remarks := m.newReport()
	return m.jobs.start(func(ctx context.Context) tea.Msg {
		began := time.Now()
		usedBefore := processorTime()
		lines, err := loadTab(ctx, remarks.session, selected, wanted.tab)
		if err != nil {
			remarks.addFailure(err)
			lines = remarks.lines()
		}
		// A survey that runs meanwhile is in the processor time too.
		return paneMsg{subject: wanted, lines: lines, cost: min(processorTime()-usedBefore, time.Since(began))}
	})
}

func (m *model) switchTab(by int) {
	if m.pane.subject.tab == "" {
		return
	}
	tabs := m.selected().tabs()
	index := slices.Index(tabs, m.pane.subject.tab)
	m.pane.preferred = tabs[(index+by+len(tabs))%len(tabs)]
}

func (m *model) scrollPane(pages int) {
	if m.selected() == nil {
		return
	}
	_, size := m.layout()
	room := size.height - len(m.paneHead(size))
	if m.pane.subject.tab == outputTab {
		pages = -pages
	}
	m.pane.scrolled = max(0, min(m.pane.scrolled+pages*room, len(m.pane.lines)-room))
}

// paneHead is the title with the tabs, and the row's facts. If the row has tabs, the head takes at most half of the pane.
func (m *model) paneHead(size area) []line {
	r := m.selected()
	title := "── " + r.name + " "
	for _, t := range r.tabs() {
		if t == m.pane.subject.tab {
			title += "[" + string(t) + "]"
		} else {
			title += " " + string(t) + " "
		}
	}
	title += strings.Repeat("─", max(0, size.width-line{text: title}.width()))
	head := append([]line{{title, bold}}, wrap(r.facts(), size.width)...)
	if len(r.tabs()) == 0 {
		return head
	}
	return head[:min(len(head), size.height/2)]
}

func (m *model) paintPane(size area) []string {
	if m.selected() == nil {
		return m.painter.block(nil, size)
	}
	head := m.paneHead(size)
	room := max(0, size.height-len(head))
	hidden := max(0, len(m.pane.lines)-room)
	first := min(m.pane.scrolled, hidden)
	if m.pane.subject.tab == outputTab {
		first = hidden - first
	}
	shown := m.pane.lines[first:min(first+room, len(m.pane.lines))]
	return m.painter.block(slices.Concat(head, shown), size)
}
