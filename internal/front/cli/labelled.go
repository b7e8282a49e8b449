package cli

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/activework/activework/internal/sys/text"
)

// labelled prints a command's output line by line, behind a label.
type labelled struct {
	printer *printer
	to      stream
	label   string
	// partial is the start of a line that has not ended yet.
	partial []byte
}

// maxLine is where a line without an end is broken, so that memory stays flat.
const maxLine = 16 << 10

func (l *labelled) Write(data []byte) (int, error) {
	var lines strings.Builder
	rest := append(l.partial, data...)
	for line := firstLine(rest); line != nil; line = firstLine(rest) {
		rest = rest[len(line):]
		lines.WriteString(l.label + printableOutput(string(line)) + "\n")
	}
	l.partial = append(l.partial[:0], rest...)
	if lines.Len() > 0 {
		l.printer.emit(l.to, lines.String())
	}
	return len(data), nil
}

// firstLine returns the first line with its end, or nil if that is still to come.
func firstLine(data []byte) []byte {
	data = data[:min(len(data), maxLine)]
	if end := bytes.IndexByte(data, '\n'); end >= 0 {
		return data[:end+1]
	}
	if len(data) == maxLine {
		return data
	}
	return nil
}

func printableOutput(line string) string {
	line = ansi.Strip(strings.TrimRight(line, "\r\n"))
	return text.Printable(strings.ReplaceAll(line, "\t", "    "))
}

func (l *labelled) Close() error {
	if len(l.partial) > 0 {
		_, _ = fmt.Fprintln(l)
	}
	return nil
}
