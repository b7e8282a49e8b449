package glob

import (
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
)

// tokensOverlap reports whether two sequences of tokens can match the same
// input. The star token matches any run, and overlap compares two other tokens.
// It serves both for the segments of a path and for the characters of a segment.
func tokensOverlap(a, b []string, star string, overlap func(x, y string) bool) bool {
	// reached[at(i, j)] is set if some input can use up both a[:i] and b[:j].
	reached := make([]bool, (len(a)+1)*(len(b)+1))
	at := func(i, j int) int { return i*(len(b)+1) + j }
	reached[at(0, 0)] = true
	for i := range len(a) + 1 {
		for j := range len(b) + 1 {
			if !reached[at(i, j)] {
				continue
			}
			moreInA := i < len(a)
			moreInB := j < len(b)
			atStar := (moreInA && a[i] == star) || (moreInB && b[j] == star)
			// A star either ends here, or takes in the other side's next token.
			if atStar && moreInA {
				reached[at(i+1, j)] = true
			}
			if atStar && moreInB {
				reached[at(i, j+1)] = true
			}
			if !atStar && moreInA && moreInB && overlap(a[i], b[j]) {
				reached[at(i+1, j+1)] = true
			}
		}
	}
	return reached[at(len(a), len(b))]
}

func segmentsOverlap(a, b string) bool {
	return a == b || tokensOverlap(characters(a), characters(b), "*", charactersOverlap)
}

// characters splits a segment into single characters and [classes].
func characters(segment string) []string {
	var tokens []string
	for segment != "" {
		first, length := utf8.DecodeRuneInString(segment)
		token := string(first)
		classEnd := strings.IndexByte(segment, ']')
		if first == '[' && classEnd > 1 {
			length = classEnd + 1
			token = segment[:length]
		}
		tokens = append(tokens, token)
		segment = segment[length:]
	}
	return tokens
}

func charactersOverlap(a, b string) bool {
	switch {
	case a == b || a == "?" || b == "?":
		return true
	case isClass(a) && isClass(b):
		return true // Assumed, which can only report too much overlap.
	case isClass(a):
		return doublestar.MatchUnvalidated(a, b)
	case isClass(b):
		return doublestar.MatchUnvalidated(b, a)
	}
	return false
}

func isClass(token string) bool { return len(token) > 2 && token[0] == '[' }
