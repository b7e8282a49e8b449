// Package glob decides whether two file patterns can name the same file.
package glob

import "strings"

// Overlap returns the first two patterns, one from each list, that some path
// matches. It takes a bounded time: patterns that are too intricate to compare
// count as overlapping.
func Overlap(as, bs []string) (a, b string, found bool) {
	if len(as) == 0 || len(bs) == 0 {
		return "", "", false
	}
	effort := &budget{steps: maxSteps}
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
