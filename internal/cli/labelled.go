package cli

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/activework/activework/internal/text"
)

// labelled prints a command's output line by line, behind a label.
type labelled struct {
	printer *printer
	label   string
	partial []byte
}

// maxLine is where a line without an end is broken, so that memory stays flat.
const maxLine = 16 << 10

var escapeSequence = regexp.MustCompile(`\x1b\[[0-9;?]*[ -/]*[@-~]`)

func (l *labelled) Write(data []byte) (int, error) {
	var lines strings.Builder
	rest := append(l.partial, data...)
	for {
		end := bytes.IndexByte(rest, '\n')
		if end < 0 && len(rest) < maxLine {
			break
		}
		line := rest[:min(len(rest), maxLine)]
		if end >= 0 && end < maxLine {
			line = rest[:end+1]
		}
		rest = rest[len(line):]
		lines.WriteString(l.label + printableOutput(bytes.TrimRight(line, "\r\n")) + "\n")
	}
	l.partial = append(l.partial[:0], rest...)
	if lines.Len() > 0 {
		l.printer.emit(l.printer.err, lines.String())
	}
	return len(data), nil
}

func printableOutput(line []byte) string {
	if bytes.IndexByte(line, 0x1b) >= 0 {
		line = escapeSequence.ReplaceAll(line, nil)
	}
	return text.Printable(strings.ReplaceAll(string(line), "\t", "    "))
}

func (l *labelled) Close() error {
	if len(l.partial) > 0 {
		_, _ = fmt.Fprintln(l)
	}
	return nil
}
