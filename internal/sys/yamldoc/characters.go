package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"unicode"
	"unicode/utf8"

	"github.com/activework/activework/internal/sys/text"
)

// Decode is text.Decode for a file that is about to be parsed. It refuses UTF-16
// that has no byte order mark or is cut off, since either would be misread.
func Decode(data []byte) ([]byte, error) {
	// UTF-16 stores an ASCII character as two bytes, of which one is zero.
	if len(data) >= 2 && bytes.Count(data[:2], []byte{0}) == 1 {
		return nil, &LineError{Line: 1, Message: "the text looks like UTF-16 without a byte order mark; save the file as UTF-8"}
	}
	decoded, err := text.Decode(data)
	if err != nil {
		return nil, err
	}
	// The decoder turns half a character at the end into U+FFFD.
	replacement := []byte("\ufffd")
	if len(data)%2 == 1 && bytes.HasSuffix(decoded, replacement) && !bytes.HasSuffix(data, replacement) {
		return nil, errors.New("the UTF-16 text is cut off")
	}
	return decoded, nil
}

// checkLines reports the first line with a mistake that the parser would
// accept, or would explain badly.
func checkLines(data []byte) error {
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if mistake := mistakeIn(line); mistake != "" {
			return &LineError{Line: number, Message: mistake}
		}
	}
	return nil
}

var keyThenNoBreakSpace = text.Regexp(`^[ -]*\w+:\x{a0}`)

// mistakeIn describes what is wrong with a line, or returns "".
func mistakeIn(line []byte) string {
	switch {
	case bytes.HasPrefix(line, []byte("<<<<<<<")), bytes.HasPrefix(line, []byte(">>>>>>>")):
		return fmt.Sprintf("unresolved merge conflict markers (%s)", line[:7])
	case bytes.Contains(line, []byte(":\u00a0")) && keyThenNoBreakSpace().Match(line):
		return "a no-break space follows the colon; use an ordinary one"
	case !utf8.Valid(line):
		return "the text is not UTF-8; save the file as UTF-8"
	case bytes.ContainsFunc(line, isForbiddenControl):
		return "control characters are not allowed"
	}
	return ""
}

func isForbiddenControl(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }
