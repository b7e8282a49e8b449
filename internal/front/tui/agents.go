package tui

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/tmux"
)

// refreshAgents updates the agents' states between surveys. Reading their records is cheap, and a change must show at once.
func (m *model) refreshAgents() {
	w := &m.watch
	if w.status == nil {
		return
	}
	current := m.session.Agents()
	changed := false
	for i, worktree := range w.status.Worktrees {
		if worktree.Agent == nil {
			continue
		}
		latest := current[worktree.Agent.Key]
		if latest == nil || *latest == *worktree.Agent {
			continue
		}
		if latest.State != worktree.Agent.State {
			w.status.Worktrees[i].Next = "" // The suggested step was for the old state.
			w.stamps = nil
		}
		w.status.Worktrees[i].Agent = latest
		changed = true
	}
	if changed {
		m.updateRows()
	}
	// Only a survey can tell which row a new agent belongs to.
	keys := slices.Sorted(maps.Keys(current))
	if !slices.Equal(keys, w.agents) {
		w.agents = keys
		w.wanted = true
	}
}

// closeMsg closes the dialog.
type closeMsg struct{}

// attachMsg gives the terminal to tmux, until the user detaches.
type attachMsg struct{ pane tmux.Pane }

// goToAgent shows the window of the selected row's agent. The ui keeps running meanwhile.
func (m *model) goToAgent() tea.Cmd {
	if m.selected() == nil {
		return nil
	}
	selected := *m.selected()
	return m.await(m.jobs.start, func(ctx context.Context, out *report) tea.Msg {
		a := selected.agent()
		switch {
		case !a.IsRunning():
			return failureDialog(out, problem.From(lacks(selected, "running agent")).Hint(problem.RunOn("start one", "start", selected.name)))
		case a.Pane.IsZero():
			return failureDialog(out, problem.New(problem.Failed, problem.NotFound, "the agent of %s is not in tmux", selected.name))
		case a.Pane.Socket != m.here.Socket:
			return attachMsg{a.Pane}
		}
		if err := a.Pane.SwitchFrom(ctx, m.here); err != nil {
			return failureDialog(out, err)
		}
		return closeMsg{}
	})
}

func (m *model) attach(msg attachMsg) tea.Cmd {
	out := m.newReport()
	return tea.Exec(&attachment{pane: msg.pane}, func(err error) tea.Msg {
		if err != nil {
			return failureDialog(out, err)
		}
		return nil
	})
}

// attachment implements tea.ExecCommand.
type attachment struct {
	pane     tmux.Pane
	keyboard io.Reader
	display  io.Writer
}

func (a *attachment) Run() error            { return a.pane.Attach(a.keyboard, a.display) }
func (a *attachment) SetStdin(r io.Reader)  { a.keyboard = r }
func (a *attachment) SetStdout(w io.Writer) { a.display = w }
func (a *attachment) SetStderr(io.Writer)   {}

// draft is a message that is being typed.
type draft struct{ to, text string }

// paste adds pasted text. A terminal sends its line breaks as carriage returns.
func (d *draft) paste(pasted string) {
	d.text += strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(pasted)
}

// lines returns the draft as it is shown, with a cursor at its end.
func (d *draft) lines() []line {
	var lines []line
	for each := range strings.SplitSeq(d.text+"▏", "\n") {
		lines = append(lines, line{each, plain})
	}
	return lines
}

func (m *model) startMessage() {
	switch r := m.selected(); {
	case r == nil:
	case r.agent() == nil && r.task == nil:
		m.dialog = failureDialog(m.newReport(), lacks(*r, "agent"))
	default:
		m.dialog = &dialog{title: "Message for " + r.name, draft: &draft{to: r.name}}
	}
}

func (m *model) pressInDraft(key tea.KeyPressMsg) tea.Cmd {
	d := m.dialog.draft
	switch key.String() {
	case "esc":
		m.dialog = nil
	case "backspace", "ctrl+h":
		_, size := utf8.DecodeLastRuneInString(d.text)
		d.text = d.text[:len(d.text)-size]
	case "enter":
		return m.await(m.jobs.start, func(ctx context.Context, out *report) tea.Msg {
			answer, err := out.session.Send(ctx, app.SendRequest{Name: d.to, Text: d.text})
			if err != nil {
				return failureDialog(out, err)
			}
			out.Info(answer.Sent[0].String())
			return &dialog{title: "Done", lines: out.lines()}
		})
	default:
		d.text += key.Text
	}
	return nil
}

func planStopAgent(out *report, r row) *plan {
	out.Info("A checkpoint is taken first. Its worktree and its claim stay.")
	return &plan{question: "Stop the agent in " + r.name + "?", do: func(ctx context.Context, out *report) error {
		_, err := out.session.StopAgentsAndTasks(ctx, []string{r.name}, false)
		if err == nil {
			out.Info("Stopped the agent in "+r.name, problem.RunOn("resume it", "start", r.name))
		}
		return err
	}}
}
