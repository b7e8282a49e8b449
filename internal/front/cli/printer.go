package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// printer writes answers to stdout and everything else to stderr. All text
// passes through text.Printable, whoever wrote it.
type printer struct {
	front    api.Front
	out, err stream
	// quiet drops the text of the answer, which --json replaces.
	quiet   bool
	rootDir string

	mu sync.Mutex
	// progress is the progress text that is on the terminal now.
	progress string
}

// stream is an output and what it can show.
type stream struct {
	io.Writer
	// width and height are the terminal's, or 0 if it is no terminal.
	width, height int
	colour        bool
}

func newStream(w io.Writer, getenv func(string) string) stream {
	s := stream{Writer: w}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) && getenv("TERM") != "dumb" {
		if s.width, s.height, _ = term.GetSize(int(file.Fd())); s.width <= 0 {
			s.width = tableWidth
			s.height = 24
		}
		s.colour = getenv("NO_COLOR") == ""
	}
	return s
}

// style is a terminal colour.
type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

func (s stream) paint(st style, line string) string {
	if !s.colour || st == plain {
		return line
	}
	return "\x1b[" + string(st) + "m" + line + "\x1b[0m"
}

func newPrinter(env Env) *printer {
	return &printer{front: api.Front{Mage: env.Mage}, out: newStream(env.Stdout, env.Getenv), err: newStream(env.Stderr, env.Getenv)}
}

// clearProgress returns the escape codes that erase the progress lines.
func (p *printer) clearProgress() string {
	const clearLine, up = "\r\x1b[K", "\x1b[A"
	return clearLine + strings.Repeat(up+clearLine, strings.Count(p.progress, "\n"))
}

// emit writes whole lines, and then draws the progress again below them.
func (p *printer) emit(to stream, lines string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.progress != "" {
		_, _ = io.WriteString(p.err, p.clearProgress())
		defer func() { _, _ = io.WriteString(p.err, p.progress) }()
	}
	_, _ = io.WriteString(to, lines)
}

// say prints a line of the answer, and commands that follow from it.
func (p *printer) say(line string, hints ...problem.Hint) {
	p.sayRaw(text.Printable(line) + "\n" + p.hintLines(hints))
}

// sayRaw prints lines that are printable already.
func (p *printer) sayRaw(lines string) {
	if !p.quiet {
		p.emit(p.out, lines)
	}
}

func (p *printer) Info(message string, hints ...problem.Hint) {
	p.emit(p.err, text.Printable(message)+"\n"+p.hintLines(hints))
}

func (p *printer) Warn(message string, hints ...problem.Hint) {
	p.emit(p.err, p.err.paint(yellow, "warning:")+" "+text.Printable(message)+"\n"+p.hintLines(hints))
}

func (p *printer) Progress(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.err.width == 0 {
		return
	}
	lines := strings.Split(message, "\n")
	lines = lines[max(0, len(lines)-max(1, p.err.height/2)):] // What has scrolled away cannot be cleared.
	for i, line := range lines {
		lines[i] = runewidth.Truncate(text.Printable(line), p.err.width-1, "…")
	}
	if shown := strings.Join(lines, "\n"); shown != p.progress {
		_, _ = io.WriteString(p.err, p.clearProgress()+shown)
		p.progress = shown
	}
}

func (p *printer) Output(label string) io.WriteCloser {
	return &labelled{printer: p, to: p.err, label: p.err.paint(dim, "["+text.Printable(label)+"]") + " "}
}

// short shows a path in the main checkout relative to it.
func (p *printer) short(path string) string { return result.ShortPath(p.rootDir, path) }

// hintLines lays hints out with their commands in one column.
func (p *printer) hintLines(hints []problem.Hint) string {
	width := 0
	for _, hint := range hints {
		width = max(width, utf8.RuneCountInString(hint.Label))
	}
	var lines strings.Builder
	for _, hint := range hints {
		if hint.Label == "" {
			fmt.Fprintf(&lines, "  %s\n", p.front.Spell(hint))
		} else {
			fmt.Fprintf(&lines, "  %-*s  %s\n", width+1, text.Printable(hint.Label)+":", p.front.Spell(hint))
		}
	}
	return lines.String()
}

// giveUpOnOutputAfter makes writes stop waiting for a blocked reader, once interrupted is closed.
func (p *printer) giveUpOnOutputAfter(interrupted <-chan struct{}) {
	p.out.Writer = &impatient{Writer: p.out.Writer, interrupted: interrupted}
	p.err.Writer = &impatient{Writer: p.err.Writer, interrupted: interrupted}
}
