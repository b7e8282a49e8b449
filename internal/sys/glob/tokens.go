package glob

import (
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// token is a segment of a path, or a character of a segment.
type token[T any] interface {
	// isStar reports whether it matches any run of tokens.
	isStar() bool
	// overlaps compares two tokens that are not stars.
	overlaps(other T, effort *budget) bool
}

// tokensOverlap reports whether two sequences of tokens can match the same input.
func tokensOverlap[T token[T]](a, b []T, effort *budget) bool {
	// For each i in turn, row[j] is set if some input can use up both a[:i] and b[:j].
	rows := make([]bool, 2*(len(b)+1))
	row := rows[:len(b)+1]
	nextRow := rows[len(b)+1:]
	row[0] = true
	for i := 0; ; i++ {
		if !effort.spend(len(row)) {
			return true
		}
		moreInA := i < len(a)
		for j := range row {
			if !row[j] {
				continue
			}
			moreInB := j < len(b)
			atStar := (moreInA && a[i].isStar()) || (moreInB && b[j].isStar())
			// A star either ends here, or takes in the other side's next token.
			if atStar && moreInA {
				nextRow[j] = true
			}
			if atStar && moreInB {
				row[j+1] = true
			}
			if !atStar && moreInA && moreInB && a[i].overlaps(b[j], effort) {
				nextRow[j+1] = true
			}
		}
		if !moreInA {
			return row[len(b)]
		}
		if !slices.Contains(nextRow, true) {
			return false
		}
		copy(row, nextRow)
		clear(nextRow)
	}
}

func (s segment) isStar() bool { return s.text == "**" }

func (s segment) overlaps(other segment, effort *budget) bool {
	if s.text == other.text {
		return true
	}
	if !s.hasWildcard && !other.hasWildcard {
		return false
	}
	return tokensOverlap(s.characters, other.characters, effort) || s.matchesLiterally(other, effort) || other.matchesLiterally(s, effort)
}

// matchesLiterally reports whether a segment matches a name without wildcards, if the segment's brackets are read as plain characters.
func (s segment) matchesLiterally(name segment, effort *budget) bool {
	return s.literal != nil && !name.hasWildcard && tokensOverlap(s.literal, name.characters, effort)
}

func (c character) isStar() bool { return c == "*" }

func (c character) isClass() bool { return len(c) > 2 && c[0] == '[' }

func (c character) overlaps(other character, effort *budget) bool {
	switch {
	case c == other || c == "?" || other == "?":
		return true
	case c.isClass() && other.isClass():
		return true // Two classes are not compared. Assuming an overlap is the safe mistake.
	case c.isClass():
		return c.contains(other, effort)
	case other.isClass():
		return other.contains(c, effort)
	}
	return false
}

// contains reports whether a class matches a character.
func (c character) contains(other character, effort *budget) bool {
	if !effort.spend(len(c)) {
		return true
	}
	return doublestar.MatchUnvalidated(string(c), string(other))
}
