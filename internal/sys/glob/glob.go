// Package glob decides whether two file patterns can name the same file.
//
// Start with Overlap, which compares the patterns of two claims. Matches tests one path.
package glob

import "strings"

// Overlap returns the first pair of patterns, one from each list, that can match
// the same path. It takes a bounded time: patterns that are too intricate to compare
// count as overlapping.
func Overlap(as, bs []string) (a, b string, found bool) {
	return overlapWithin(as, bs, &budget{steps: maxSteps})
}

func overlapWithin(as, bs []string, effort *budget) (a, b string, found bool) {
	if len(as) == 0 || len(bs) == 0 {
		return "", "", false
	}
	parsedBs := make([][]pattern, len(bs))
	for i, b := range bs {
		parsedBs[i] = parse(b, effort)
	}
	for _, a := range as {
		parsedA := parse(a, effort)
		for i, b := range bs {
			if anyOverlap(parsedA, parsedBs[i], effort) || effort.ranOut() {
				return a, b, true
			}
		}
	}
	return "", "", false
}

func anyOverlap(as, bs []pattern, effort *budget) bool {
	for _, a := range as {
		for _, b := range bs {
			if isFolderOf(a, b) || isFolderOf(b, a) {
				return true
			}
			if tokensOverlap(a.segments, b.segments, effort) {
				return true
			}
		}
	}
	return false
}

// isFolderOf reports whether other starts with dir and a slash, taken literally.
func isFolderOf(dir, other pattern) bool {
	rest, found := strings.CutPrefix(other.path, dir.path)
	return found && strings.HasPrefix(rest, "/")
}
