// Package text holds the small conversions between people's text and ours.
package text

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	utf "golang.org/x/text/encoding/unicode"
)

// Decode returns a text file as UTF-8 with LF line ends and no byte order
// mark, however an editor or PowerShell saved it.
func Decode(data []byte) ([]byte, error) {
	if order, ok := utf16Order(data); ok {
		if len(data)%2 != 0 {
			return nil, errors.New("the UTF-16 text is cut off")
		}
		var err error
		if data, err = utf.UTF16(order, utf.UseBOM).NewDecoder().Bytes(data); err != nil {
			return nil, err
		}
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(data, []byte("\r"), []byte("\n")), nil
}

func utf16Order(data []byte) (utf.Endianness, bool) {
	switch {
	case len(data) < 2:
		return utf.BigEndian, false
	case data[0] == 0xff && data[1] == 0xfe, data[0] != 0 && data[1] == 0:
		return utf.LittleEndian, true
	default:
		return utf.BigEndian, data[0] == 0xfe && data[1] == 0xff || data[0] == 0 && data[1] != 0
	}
}

// Printable makes s safe to show on one terminal line: white space becomes a
// blank, and control characters and direction overrides are dropped.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t' || r == '\u2028' || r == '\u2029':
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, strings.ToValidUTF8(s, string(utf8.RuneError)))
}

// Quote returns s as one word for a POSIX shell or fish.
func Quote(s string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./=:@+,", r)
	}
	if s != "" && s[0] != '=' && !strings.ContainsFunc(s, special) {
		return s
	}
	return "'" + strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`).Replace(s) + "'"
}

// Count returns "1 file" or "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if strings.HasSuffix(noun, "ch") {
		noun += "e"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Some lists the first few items and counts the rest.
func Some(items []string) string {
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

// Short abbreviates an object id.
func Short(oid string) string { return oid[:min(7, len(oid))] }
