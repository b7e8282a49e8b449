package tui

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/sys/problem"
)

// report collects what one request says and what comes of it. It is a workspace.Log.
type report struct {
	// session makes requests that log here.
	session *app.Session

	mu   sync.Mutex
	said []line
	// output is what the user's hooks have printed.
	output tail
}

func (m *model) newReport() *report {
	r := new(report)
	r.session = m.session.WithLog(r)
	return r
}

func (r *report) add(lines ...line) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.said = append(r.said, lines...)
}

func (r *report) addMessage(st style, message string, hints []problem.Hint) {
	for part := range strings.SplitSeq(message, "\n") {
		r.add(line{part, st})
	}
	r.addHints(hints)
}

func (r *report) addHints(hints []problem.Hint) {
	for _, hint := range hints {
		command := r.session.Front().Spell(hint)
		if hint.Label != "" {
			command = hint.Label + ":  " + command
		}
		r.add(line{"  " + command, plain})
	}
}

func (r *report) Info(message string, hints ...problem.Hint) { r.addMessage(plain, message, hints) }

func (r *report) Warn(message string, hints ...problem.Hint) {
	r.addMessage(yellow, "warning: "+message, hints)
}

func (r *report) Progress(string) {}

func (r *report) Output(string) io.WriteCloser { return &r.output }

// addOutcome tells what a removal did, or would do.
func (r *report) addOutcome(outcome result.Outcome, dryRun bool) {
	for _, described := range outcome.Describe(r.session.Root(), dryRun) {
		r.Info(described.Text, described.Hints...)
	}
}

// addFailure lays out every reason of a failure, each with its commands.
func (r *report) addFailure(err error) {
	failure := problem.From(err)
	for _, reason := range append([]*problem.Error{failure}, failure.Also...) {
		r.addMessage(red, reason.Message, nil)
		for _, detail := range reason.Details {
			if detail.Label == problem.PathLabel {
				detail.Text = result.ShortPath(r.session.Root(), detail.Text)
			}
			r.add(line{fmt.Sprintf("  %-7s %s", detail.Label, detail.Text), plain})
		}
		r.addHints(reason.Hints)
	}
}

// lines returns the report, followed by the output of any hooks.
func (r *report) lines() []line {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Concat(r.said, r.output.lines())
}

func (r *report) oneLine() string {
	return strings.Join(api.Each(r.lines(), func(l line) string { return l.text }), " ")
}

// tail keeps the end of a program's output.
type tail struct {
	mu   sync.Mutex
	data []byte
}

const maxTailBytes = 64 << 10

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, data...)
	t.data = t.data[max(0, len(t.data)-maxTailBytes):]
	return len(data), nil
}

func (t *tail) Close() error { return nil }

// lines returns the output without its colours, and shows only the last state of a line that was redrawn.
func (t *tail) lines() []line {
	t.mu.Lock()
	defer t.mu.Unlock()
	var lines []line
	for printed := range strings.Lines(string(t.data)) {
		printed = strings.TrimRight(printed, "\r\n")
		printed = printed[strings.LastIndexByte(printed, '\r')+1:]
		lines = append(lines, line{ansi.Strip(printed), plain})
	}
	return lines
}
