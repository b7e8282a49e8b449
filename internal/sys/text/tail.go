package text

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Tail is a writer that keeps only the last Size bytes.
type Tail struct {
	Size    int
	kept    []byte
	written int64
}

func (t *Tail) Write(data []byte) (int, error) {
	t.written += int64(len(data))
	t.kept = append(t.kept, data[max(0, len(data)-t.Size):]...)
	if len(t.kept) > 2*t.Size {
		t.kept = slices.Delete(t.kept, 0, len(t.kept)-t.Size)
	}
	return len(data), nil
}

// IsCut reports whether anything was left out.
func (t *Tail) IsCut() bool { return t.written > int64(t.Size) }

// String returns what was kept. It never starts in the middle of a character.
func (t *Tail) String() string {
	end := t.kept[max(0, len(t.kept)-t.Size):]
	for t.IsCut() && len(end) > 0 && !utf8.RuneStart(end[0]) {
		end = end[1:]
	}
	return string(end)
}

// LastLines returns the last lines of some text that are not blank, at most count of them.
func LastLines(whole string, count int) []string {
	var lines []string
	for line := range strings.Lines(whole) {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, strings.TrimRight(line, " \t\r\n"))
		}
	}
	return lines[max(0, len(lines)-count):]
}
