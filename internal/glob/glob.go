// Package glob decides whether two file patterns can name the same file.
package glob

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Overlap returns the first two patterns, one from each list, that some path matches.
func Overlap(as, bs []string) (a, b string, found bool) {
	for _, a := range as {
		for _, b := range bs {
			if overlap(a, b) {
				return a, b, true
			}
		}
	}
	return "", "", false
}

func overlap(a, b string) bool {
	for _, x := range expand(a, 256) {
		for _, y := range expand(b, 256) {
			if holds(x, y) || holds(y, x) || meet(segments(x), segments(y), "**", segmentsMeet) {
				return true
			}
		}
	}
	return false
}

// Split separates a list of patterns at the commas that are outside braces.
func Split(list string) []string {
	var patterns []string
	for _, part := range splitTop(list) {
		if part = strings.TrimSpace(part); part != "" {
			patterns = append(patterns, part)
		}
	}
	return patterns
}

func splitTop(list string) []string {
	var parts []string
	depth, start := 0, 0
	for i, r := range list {
		switch {
		case r == '{':
			depth++
		case r == '}' && depth > 0:
			depth--
		case r == ',' && depth == 0:
			parts, start = append(parts, list[start:i]), i+1
		}
	}
	return append(parts, list[start:])
}

// expand multiplies out braces. Past the budget they become "*", which can
// only report too much overlap.
func expand(pattern string, budget int) []string {
	closing := strings.IndexByte(pattern, '}')
	opening := strings.LastIndexByte(pattern[:max(closing, 0)], '{')
	if opening < 0 {
		return []string{pattern}
	}
	choices := splitTop(pattern[opening+1 : closing])
	if len(choices) > budget {
		choices = []string{"*"}
	}
	var patterns []string
	for _, choice := range choices {
		patterns = append(patterns, expand(pattern[:opening]+choice+pattern[closing+1:], budget/len(choices))...)
	}
	return patterns
}

func clean(pattern string) string {
	return strings.TrimPrefix(path.Clean("/"+strings.ReplaceAll(pattern, `\`, "/")), "/")
}

// holds reports whether dir is literally a folder that other lies in.
func holds(dir, other string) bool { return strings.HasPrefix(clean(other), clean(dir)+"/") }

// segments splits a pattern. One that looks like a folder covers all below it:
// it ends in a slash, or in a lower-case name with no extension.
func segments(pattern string) []string {
	cleaned := clean(pattern)
	if cleaned == "" {
		return []string{"**"}
	}
	parts := strings.Split(cleaned, "/")
	last := parts[len(parts)-1]
	if strings.HasSuffix(pattern, "/") || !strings.ContainsAny(last, ".*?[") && last == strings.ToLower(last) {
		parts = append(parts, "**")
	}
	return parts
}

// meet reports whether two token sequences can match the same input. The star
// token matches any run, and same compares two others.
func meet(a, b []string, star string, same func(x, y string) bool) bool {
	reach := make([]bool, (len(a)+1)*(len(b)+1))
	at := func(i, j int) *bool { return &reach[i*(len(b)+1)+j] }
	*at(0, 0) = true
	for i := range len(a) + 1 {
		for j := range len(b) + 1 {
			if !*at(i, j) {
				continue
			}
			open := i < len(a) && a[i] == star || j < len(b) && b[j] == star
			if open && i < len(a) {
				*at(i+1, j) = true
			}
			if open && j < len(b) {
				*at(i, j+1) = true
			}
			if !open && i < len(a) && j < len(b) && same(a[i], b[j]) {
				*at(i+1, j+1) = true
			}
		}
	}
	return *at(len(a), len(b))
}

func segmentsMeet(a, b string) bool {
	return a == b || meet(characters(a), characters(b), "*", charactersMeet)
}

// characters splits a segment into single characters and [classes].
func characters(segment string) []string {
	var tokens []string
	for segment != "" {
		token := string([]rune(segment)[0])
		if end := strings.IndexByte(segment, ']'); token == "[" && end > 1 {
			token = segment[:end+1]
		}
		tokens, segment = append(tokens, token), segment[min(len(token), len(segment)):]
	}
	return tokens
}

func charactersMeet(a, b string) bool {
	class := func(s string) bool { return len(s) > 2 && s[0] == '[' }
	if class(b) {
		a, b = b, a
	}
	return a == b || a == "?" || b == "?" || class(a) && (class(b) || doublestar.MatchUnvalidated(a, b))
}
