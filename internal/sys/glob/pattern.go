package glob

import (
	"path"
	"slices"
	"strings"
)

// pattern is a pattern without braces, ready to be compared.
type pattern struct {
	// path is its text, cleaned.
	path     string
	segments []segment
}

// segment is what stands between two slashes.
type segment struct {
	text       string
	characters []character
	// hasWildcard is set if it has a wildcard or a class.
	hasWildcard bool
	// literal is the text with its brackets read as plain characters. It is nil if the segment has no class.
	literal []character
}

// character is one character, a wildcard or a [class].
type character string

// parse returns the patterns that text expands to, or some of them if the budget runs out.
func parse(text string, effort *budget) []pattern {
	var patterns []pattern
	for _, expanded := range expandBraces(text, effort) {
		if !effort.spend(stepsPerByte * len(expanded)) {
			break
		}
		patterns = append(patterns, pattern{path: clean(expanded), segments: segments(expanded)})
	}
	return patterns
}

// clean returns a pattern with forward slashes, none of them at its ends, and
// no "." or ".." segments.
func clean(text string) string {
	if strings.Contains(text, `\]`) { // No Windows path contains this, so the user escaped the brackets as for a shell.
		text = strings.NewReplacer(`\[`, "[", `\]`, "]", `\(`, "(", `\)`, ")").Replace(text)
	}
	slashed := strings.ReplaceAll(text, `\`, "/")
	return strings.TrimPrefix(path.Clean("/"+slashed), "/")
}

// segments splits a pattern at its slashes. A pattern that looks like a folder also
// covers everything below that folder.
func segments(text string) []segment {
	cleaned := clean(text)
	if cleaned == "" {
		cleaned = "**"
	}
	names := strings.Split(cleaned, "/")
	if strings.HasSuffix(text, "/") || looksLikeFolder(names[len(names)-1]) {
		names = append(names, "**")
	}
	result := make([]segment, len(names))
	for i, name := range names {
		result[i] = newSegment(name)
	}
	return result
}

func newSegment(name string) segment {
	parsed := segment{text: name, characters: characters(name)}
	if slices.ContainsFunc(parsed.characters, character.isClass) {
		parsed.literal = singleCharacters(name)
	}
	parsed.hasWildcard = parsed.literal != nil || slices.Contains(parsed.characters, "*") || slices.Contains(parsed.characters, "?")
	return parsed
}

// looksLikeFolder reports whether a name is in lower case, with no extension
// and no wildcard: "src", but not "Makefile". A name like "[id]" counts too.
func looksLikeFolder(name string) bool {
	if endsInWord(name) {
		return !strings.ContainsAny(name, "*?")
	}
	return !strings.ContainsAny(name, ".*?[") && name == strings.ToLower(name)
}
