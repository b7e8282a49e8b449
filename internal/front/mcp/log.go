package mcp

import (
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// callLog collects what a command says while it runs, to go with its answer.
type callLog struct {
	mu   sync.Mutex
	text []byte
}

// maxRemarks is how many bytes are kept. The end is kept, because a failure is reported last.
const maxRemarks = 8 << 10

func (l *callLog) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text = append(l.text, data...)
	l.text = l.text[max(0, len(l.text)-maxRemarks):]
	return len(data), nil
}

func (l *callLog) Info(message string, hints ...problem.Hint) {
	for _, hint := range hints {
		message += "\n  " + hint.Label + ": " + api.Front{}.Spell(hint)
	}
	_, _ = fmt.Fprintln(l, message)
}

func (l *callLog) Warn(message string, hints ...problem.Hint) { l.Info("warning: "+message, hints...) }

func (l *callLog) Progress(string) {}

func (l *callLog) Output(string) io.WriteCloser { return keptOpen{l} }

// String returns the remarks, with no control characters.
func (l *callLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	lines := strings.Split(strings.TrimSpace(ansi.Strip(string(l.text))), "\n")
	return strings.Join(api.Each(lines, text.Printable), "\n")
}
