package yamldoc

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sort"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/sys/text"
)

// The parser's errors often name the line on which the enclosing list or
// mapping starts, or no line. So the line is found by trial. We parse the first
// lines of the file, and look for the fewest lines that give the same error.

// parserPrefix matches what the parser puts before its message.
var parserPrefix = text.Regexp(`^yaml: (line \d+: )?`)

// unclosedQuote is the parser's message for text that ends inside quotes.
const unclosedQuote = "found unexpected end of stream"

// syntaxError finds the line of the mistake in a text that the parser has rejected.
// The error has the parser's message, and quotes that line.
func syntaxError(data []byte, parserErr error) error {
	lines := slices.Collect(bytes.Lines(data))
	failure, linesRead := tryLines(lines)
	if failure == "" {
		return parserErr
	}
	number := firstFailingLine(lines[:linesRead], failure)

	// A quote that was left open takes in the lines up to the next quote, and fails only there.
	earlier, _ := tryLines(lines[:number-1])
	if messageOf(earlier) == unclosedQuote {
		failure = earlier
		number = firstFailingLine(lines[:number-1], failure)
	}

	return &LineError{Line: number, Message: messageOf(failure) + ": " + text.Excerpt(string(lines[number-1]))}
}

func messageOf(failure string) string { return parserPrefix().ReplaceAllString(failure, "") }

// firstFailingLine returns the number of the line that causes a failure.
// Parsing all of the lines must give that failure.
func firstFailingLine(lines [][]byte, failure string) int {
	fails := func(count int) bool {
		got, _ := tryLines(lines[:count])
		return got == failure
	}
	// Each trial is a parse, and the line is usually near the end.
	failing := len(lines)
	step := 1
	for failing > step && fails(failing-step) {
		failing -= step
		step *= 2
	}
	first := max(failing-step, 0) + 1
	return first + sort.Search(failing-first, func(i int) bool { return fails(first + i) })
}

// tryLines parses some lines. It returns the parser's error or "", and how many lines the parser read.
func tryLines(lines [][]byte) (failure string, linesRead int) {
	// The parser words an error differently if its context is on the first line.
	reader := &lineReader{current: []byte("\n"), unread: lines}
	decoder := yaml.NewDecoder(reader)
	for {
		err := decoder.Decode(new(yaml.Node))
		if errors.Is(err, io.EOF) {
			return "", len(lines)
		}
		if err != nil {
			return err.Error(), len(lines) - len(reader.unread)
		}
	}
}

// lineReader gives at most one line to each read, which shows how far the parser got.
type lineReader struct {
	current []byte
	unread  [][]byte
}

func (r *lineReader) Read(buffer []byte) (int, error) {
	if len(r.current) == 0 {
		if len(r.unread) == 0 {
			return 0, io.EOF
		}
		r.current = r.unread[0]
		r.unread = r.unread[1:]
	}
	n := copy(buffer, r.current)
	r.current = r.current[n:]
	return n, nil
}
