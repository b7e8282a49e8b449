// Package text has small helpers that decode a user's text files, and that format
// values for messages. Each helper stands alone, and most are in text.go.
package text

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Printable makes s safe to show on one terminal line: white space becomes a
// blank, and control characters and direction overrides are dropped.
func Printable(s string) string {
	valid := strings.ToValidUTF8(s, string(utf8.RuneError))
	return strings.Map(printableRune, valid)
}

// printableRune returns the character to show for r, or -1 to drop it.
func printableRune(r rune) rune {
	switch {
	case r == '\n' || r == '\t' || r == '\u2028' || r == '\u2029':
		return ' '
	case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
		return -1
	}
	return r
}

// Excerpt quotes one line of a file for a message, in backquotes. A tab is shown
// as \t, since it may be the mistake. A long line is cut short.
func Excerpt(line string) string {
	const longest = 100
	line = strings.TrimRight(line, "\r\n")
	line = Printable(strings.ReplaceAll(line, "\t", `\t`))
	if utf8.RuneCountInString(line) > longest {
		return fmt.Sprintf("`%.*s...`", longest, line)
	}
	return "`" + line + "`"
}

// Quote returns s as one word for a POSIX shell or fish.
func Quote(s string) string {
	// zsh expands a word that starts with "=".
	needsQuotes := s == "" || s[0] == '=' || strings.ContainsFunc(s, specialToShell)
	if !needsQuotes {
		return s
	}
	// Backslashes go outside the quotes too, because fish reads them as escapes inside.
	escaped := strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`).Replace(s)
	return "'" + escaped + "'"
}

func specialToShell(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./=:@+,", r)
}

// Count returns "1 file" or "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if strings.HasSuffix(noun, "ch") {
		noun += "e" // As in "branches".
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// FirstFew lists the first few items and counts the rest.
func FirstFew(items []string) string {
	const shown = 5
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}

// Age returns the time since t in its largest unit, or "?" for the zero time.
func Age(t time.Time) string {
	d := max(time.Since(t), 0)
	switch {
	case t.IsZero():
		return "?"
	case d < time.Minute:
		return fmt.Sprintf("%ds", int(d.Seconds()))
	case d < time.Hour:
		return fmt.Sprintf("%dm", int(d.Minutes()))
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh", int(d.Hours()))
	}
	return fmt.Sprintf("%dd", int(d.Hours()/24))
}

// ShortID abbreviates an object id.
func ShortID(oid string) string { return oid[:min(7, len(oid))] }
