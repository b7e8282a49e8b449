package tui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/activework/activework/internal/sys/text"
)

// style is a terminal colour.
type style string

const (
	plain    style = ""
	bold     style = "1"
	dim      style = "2"
	reversed style = "7"
	red      style = "31"
	green    style = "32"
	yellow   style = "33"
	cyan     style = "36"
)

// line is text in one style. The text may come from anyone, and may contain control characters.
type line struct {
	text  string
	style style
}

// printable returns the text with no control characters.
func (l line) printable() string { return text.Printable(strings.ReplaceAll(l.text, "\t", "    ")) }

func (l line) width() int { return ansi.StringWidth(l.printable()) }

// wrap breaks lines, so that nothing of them is cut off.
func wrap(lines []line, width int) []line {
	var wrapped []line
	for _, l := range lines {
		for part := range strings.SplitSeq(ansi.Hardwrap(ansi.Wordwrap(l.printable(), width, ""), width, true), "\n") {
			wrapped = append(wrapped, line{part, l.style})
		}
	}
	return wrapped
}

// painter turns lines into what the terminal gets. All text on the screen passes through fit.
type painter struct{ colour bool }

// fit returns a line at exactly this width.
func (p painter) fit(l line, width int) string {
	shown := ansi.Truncate(l.printable(), width, "…")
	shown += strings.Repeat(" ", max(0, width-ansi.StringWidth(shown)))
	if !p.colour || l.style == plain {
		return shown
	}
	return "\x1b[" + string(l.style) + "m" + shown + "\x1b[m"
}

// block returns the first lines, at exactly this size.
func (p painter) block(lines []line, size area) []string {
	painted := make([]string, size.height)
	for i := range painted {
		var l line
		if i < len(lines) {
			l = lines[i]
		}
		painted[i] = p.fit(l, size.width)
	}
	return painted
}
