package glob

import "strings"

// Matches reports whether any of the patterns covers a slash-separated path.
// A pattern that is too intricate to compare counts as covering it.
func Matches(patterns []string, path string) bool {
	if len(patterns) == 0 {
		return false
	}
	effort := &budget{steps: maxSteps}
	file := exactPattern(path)
	for _, text := range patterns {
		for _, each := range parse(text, effort) {
			if each.path == path || isFolderOf(each, file) || tokensOverlap(each.segments, file.segments, effort) {
				return true
			}
		}
	}
	return effort.ranOut()
}

// exactPattern returns the pattern that matches one path and no other.
func exactPattern(path string) pattern {
	exact := pattern{path: path}
	for name := range strings.SplitSeq(path, "/") {
		// A * or ? in a file's name is not a wildcard. It becomes NUL, which only a wildcard matches.
		plain := strings.NewReplacer("*", "\x00", "?", "\x00").Replace(name)
		exact.segments = append(exact.segments, segment{text: plain, characters: singleCharacters(plain)})
	}
	return exact
}
