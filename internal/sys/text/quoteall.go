package text

import "strings"

// QuoteAll returns a command line that a POSIX shell splits into exactly these words.
func QuoteAll(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}
