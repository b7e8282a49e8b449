package glob

import (
	"path"
	"strings"
	"unicode/utf8"
)

// pattern is a pattern without braces, ready to be compared.
type pattern struct {
	// path is its text, cleaned.
	path     string
	segments []segment
}

// segment is what stands between two slashes.
type segment struct {
	text        string
	characters  []character
	hasWildcard bool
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
	slashed := strings.ReplaceAll(text, `\`, "/")
	return strings.TrimPrefix(path.Clean("/"+slashed), "/")
}

// segments splits a pattern at its slashes. One that looks like a folder also
// covers everything below it.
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
		result[i] = segment{text: name, characters: characters(name), hasWildcard: strings.ContainsAny(name, "*?[")}
	}
	return result
}

// looksLikeFolder reports whether a name is in lower case, with no extension
// and no wildcard: "src", but not "Makefile".
func looksLikeFolder(name string) bool {
	return !strings.ContainsAny(name, ".*?[") && name == strings.ToLower(name)
}

// maxClassLength bounds the search for the end of a class, in bytes.
const maxClassLength = 256

// characters splits a segment into single characters and [classes].
func characters(text string) []character {
	var tokens []character
	for text != "" {
		first, length := utf8.DecodeRuneInString(text)
		if first == '[' {
			classEnd := strings.IndexByte(text[:min(len(text), maxClassLength)], ']')
			if classEnd < 0 && len(text) > maxClassLength {
				return append(tokens, "*") // It covers whatever the rest may mean.
			}
			if classEnd > 1 {
				length = classEnd + 1
			}
		}
		tokens = append(tokens, character(text[:length]))
		text = text[length:]
	}
	return tokens
}
