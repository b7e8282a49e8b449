package tui

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/sys/problem"
)

// dialog is a question, a report, or a request that is still running. It is also the message that opens it.
type dialog struct {
	title string
	lines []line
	// asked is the action that a yes carries out. It is nil unless the dialog is a question.
	asked *plan
	// draft is the message that is being typed. It is nil for any other dialog.
	draft *draft
	// waiting is set until a request answers with the next dialog.
	waiting  bool
	scrolled int
}

// chosenMsg closes the screen with a worktree to go to.
type chosenMsg struct{ location *api.Location }

// await starts a request, and shows a dialog that ignores the keys until the request has answered.
func (m *model) await(start func(job) tea.Cmd, request func(context.Context, *report) tea.Msg) tea.Cmd {
	m.dialog = &dialog{title: "Working…", waiting: true}
	out := m.newReport()
	return start(func(ctx context.Context) tea.Msg { return request(ctx, out) })
}

func failureDialog(out *report, err error) *dialog {
	out.addFailure(err)
	if problem.IsRefusal(err) {
		return &dialog{title: "Refused", lines: out.lines()}
	}
	return &dialog{title: "Not done", lines: out.lines()}
}

// goThere closes the screen, if the selected row has a worktree that can still be entered.
func (m *model) goThere() tea.Cmd {
	if m.selected() == nil {
		return nil
	}
	selected := *m.selected()
	return m.await(m.jobs.start, func(ctx context.Context, out *report) tea.Msg {
		if selected.claim != nil && selected.claim.OnMain {
			return chosenMsg{&api.Location{Path: out.session.Root()}}
		}
		if selected.worktree == nil {
			return failureDialog(out, lacks(selected, "worktree"))
		}
		location, err := out.session.Path(ctx, selected.name, "cd")
		if err != nil {
			return failureDialog(out, err)
		}
		return chosenMsg{location}
	})
}

// offer plans an action on the selected row, and asks. The answer is about that row, wherever the cursor is by then.
func (m *model) offer(action planner) tea.Cmd {
	if m.selected() == nil {
		return nil
	}
	selected := *m.selected()
	return m.await(m.jobs.startAlone, func(ctx context.Context, out *report) tea.Msg {
		planned, err := action(ctx, out, selected)
		if err != nil {
			return failureDialog(out, err)
		}
		return &dialog{title: planned.question, lines: out.lines(), asked: planned}
	})
}

func (m *model) carryOut(planned *plan) tea.Cmd {
	return m.await(m.jobs.startAlone, func(ctx context.Context, out *report) tea.Msg {
		err := planned.do(ctx, out)
		answer := &dialog{title: "Done", lines: out.lines()}
		if err != nil {
			answer = failureDialog(out, err)
		}
		m.history.add(answer.lines...)
		return answer
	})
}

func (m *model) pressInDialog(key tea.KeyPressMsg) tea.Cmd {
	d := m.dialog
	switch name := key.String(); {
	case d.waiting:
	case d.draft != nil:
		return m.pressInDraft(key)
	case name == "up" || name == "pgup":
		d.scrolled = max(0, d.scrolled-1)
	case name == "down" || name == "pgdown":
		d.scrolled = min(d.scrolled+1, m.hiddenDialogLines())
	case name == "y" && d.asked != nil:
		return m.carryOut(d.asked)
	default:
		m.dialog = nil
	}
	return nil
}

func (m *model) dialogLines() []line {
	lines := m.dialog.lines
	if m.dialog.draft != nil {
		lines = m.dialog.draft.lines()
	}
	return wrap(slices.Concat([]line{{}, {m.dialog.title, bold}, {}}, lines), m.width)
}

func (m *model) hiddenDialogLines() int { return max(0, len(m.dialogLines())-m.body().height) }

func (m *model) paintDialog() (body []string, keys string) {
	switch {
	case m.dialog.waiting:
		keys = "^C interrupt and quit"
	case m.dialog.draft != nil:
		return m.painter.block(m.dialogLines()[m.hiddenDialogLines():], m.body()), "enter send  esc cancel"
	case m.dialog.asked != nil:
		keys = "y yes  any other key no"
	default:
		keys = "any key closes this"
	}
	hidden := m.hiddenDialogLines()
	if hidden > 0 {
		keys += "  ↑↓ more"
	}
	return m.painter.block(m.dialogLines()[min(m.dialog.scrolled, hidden):], m.body()), keys
}
