package glob

import "strings"

// maxExpansions bounds the patterns that the braces of one pattern expand to.
const maxExpansions = 256

// Split separates a list of patterns at the commas that are outside braces.
// It trims the patterns, and leaves out empty ones.
func Split(list string) []string {
	var patterns []string
	for _, part := range splitOutsideBraces(list) {
		pattern := strings.TrimSpace(part)
		if pattern != "" {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

func splitOutsideBraces(list string) []string {
	var parts []string
	depth := 0
	start := 0
	for i, r := range list {
		switch {
		case r == '{':
			depth++
		case r == '}' && depth > 0:
			depth--
		case r == ',' && depth == 0:
			parts = append(parts, list[start:i])
			start = i + 1
		}
	}
	return append(parts, list[start:])
}

// expandBraces turns "*.{go,md}" into "*.go" and "*.md". Braces that would
// give more than limit patterns become "*", which can only report too much overlap.
func expandBraces(pattern string, limit int) []string {
	closing := strings.IndexByte(pattern, '}')
	if closing < 0 {
		return []string{pattern}
	}
	opening := strings.LastIndexByte(pattern[:closing], '{')
	if opening < 0 {
		return []string{pattern}
	}
	choices := splitOutsideBraces(pattern[opening+1 : closing])
	if len(choices) > limit {
		choices = []string{"*"}
	}
	var patterns []string
	for _, choice := range choices {
		chosen := pattern[:opening] + choice + pattern[closing+1:]
		patterns = append(patterns, expandBraces(chosen, limit/len(choices))...)
	}
	return patterns
}
