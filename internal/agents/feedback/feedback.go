// Package feedback describes what is wrong with some work, in a form that is safe to show and short enough to
// send to an agent. Start reading at Feedback, and at New, which builds one from sections.
package feedback

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/activework/activework/internal/sys/text"
)

// Kind says where feedback comes from.
type Kind string

// The kinds. Programs read them, so a value never changes.
const (
	Verify     Kind = "verify"
	CommitHook Kind = "commit_hook"
	Conflict   Kind = "conflict"
	Checks     Kind = "checks"
	Review     Kind = "review"
	Note       Kind = "note"
)

// MaxText is the most bytes that a feedback's text has.
const MaxText = 16 << 10

// Feedback is what is wrong with some work.
type Feedback struct {
	Kind Kind `json:"kind"`
	// Files are the files concerned, sorted.
	Files []string `json:"files,omitempty"`
	// Text has no control characters but newlines and tabs.
	Text string `json:"text"`
	// Rest is the path or URL where all of it can be read, or "".
	Rest string `json:"rest,omitempty"`
}

// Section is one part of a feedback's text, such as a failed check or a review thread.
type Section struct {
	// Heading is one line.
	Heading string
	// Text keeps its start if it must be cut. Log follows it, and keeps its end.
	Text, Log string
}

// cutMark stands where text was left out.
const cutMark = "[…]"

// A section has at least leastBody bytes for its text and log. Sections that would get less are left out.
const (
	longestHeading = 400
	leastBody      = 80
)

// New cleans some sections, and fits them into MaxText. Short sections stay whole, and long ones share the rest.
func New(kind Kind, files []string, rest string, sections ...Section) Feedback {
	made := Feedback{Kind: kind, Rest: text.Printable(rest), Text: fit(sections)}
	for _, file := range files {
		if file != "" {
			made.Files = append(made.Files, text.Printable(file))
		}
	}
	slices.Sort(made.Files)
	made.Files = slices.Compact(made.Files)
	return made
}

func fit(sections []Section) string {
	// The newlines around a section take at most separators bytes, and the count of omitted sections takes lastLine.
	const separators, lastLine = 4, 64
	room := MaxText - lastLine
	promised := 0
	var shown []Section
	var sizes []int
	for _, section := range sections {
		section = Section{Heading: start(text.Printable(ansi.Strip(section.Heading)), longestHeading), Text: clean(section.Text), Log: clean(section.Log)}
		size := len(section.Text) + len(section.Log)
		frame := len(section.Heading) + separators
		if promised += min(size, leastBody); promised+frame > room {
			break
		}
		room -= frame
		shown = append(shown, section)
		sizes = append(sizes, size)
	}

	var blocks []string
	for i, allowed := range share(room, sizes) {
		section := shown[i]
		parts := share(allowed, []int{len(section.Text), len(section.Log)})
		lines := []string{section.Heading, start(section.Text, parts[0]), end(section.Log, parts[1])}
		blocks = append(blocks, strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n"))
	}
	if omitted := len(sections) - len(shown); omitted > 0 {
		blocks = append(blocks, fmt.Sprintf("%s %d more did not fit", cutMark, omitted))
	}
	return strings.Join(blocks, "\n\n")
}

// share divides room evenly, except that nobody gets more than they want.
func share(room int, wanted []int) []int {
	order := make([]int, len(wanted))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(wanted[a], wanted[b]) })
	given := make([]int, len(wanted))
	for served, i := range order {
		given[i] = min(wanted[i], room/(len(order)-served))
		room -= given[i]
	}
	return given
}

// clean drops colour codes and control characters, and keeps newlines and tabs.
func clean(raw string) string {
	var lines []string
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(raw)) {
		cells := strings.Split(ansi.Strip(strings.TrimSuffix(line, "\n")), "\t")
		for i, cell := range cells {
			cells[i] = text.Printable(cell)
		}
		lines = append(lines, strings.Join(cells, "\t"))
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}

// start returns the start of some text, in at most size bytes.
func start(whole string, size int) string {
	if len(whole) <= size {
		return whole
	}
	cut := max(0, size-len(cutMark))
	for cut > 0 && !utf8.RuneStart(whole[cut]) {
		cut--
	}
	return whole[:cut] + cutMark
}

// end returns the end of some text, in at most size bytes.
func end(whole string, size int) string {
	if len(whole) <= size {
		return whole
	}
	cut := len(whole) - max(0, size-len(cutMark))
	for cut < len(whole) && !utf8.RuneStart(whole[cut]) {
		cut++
	}
	return cutMark + whole[cut:]
}
