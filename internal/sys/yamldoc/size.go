package yamldoc

import (
	"errors"
)

const (
	maxBytes = 16 << 20
	// maxMarks bounds what countMarks counts, and keeps a parse under 500 MB. A claim has 10 to 30 marks.
	maxMarks = 500_000
)

var (
	errTooLarge     = errors.New("it is too large: the limit is 16 MiB")
	errTooManyMarks = errors.New("it is too large: the limit is about 500,000 keys, list items and comments")
)

// CheckSize refuses a text that would take too much memory to parse.
func CheckSize(data []byte) error {
	if len(data) > maxBytes {
		return errTooLarge
	}
	if countMarks(data) > maxMarks {
		return errTooManyMarks
	}
	return nil
}

// countMarks counts the punctuation that can start a key, an item or a comment.
// The parser's memory grows with this number, and hardly with the bytes.
func countMarks(data []byte) int {
	marks := 0
	for i, c := range data {
		switch c {
		case ',', '[', '{', '?', '#':
			marks++
		case ':', '-':
			if !startsWord(data[i+1:]) { // Otherwise it is part of a date or a name.
				marks++
			}
		}
	}
	return marks
}

// startsWord reports whether text starts with a visible ASCII character.
func startsWord(text []byte) bool { return len(text) > 0 && text[0] > ' ' && text[0] <= '~' }
