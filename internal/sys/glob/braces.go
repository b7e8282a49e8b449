package glob

import "strings"

// maxExpansions bounds the patterns that the braces of one pattern expand to.
const maxExpansions = 1024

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

// expandBraces turns "*.{go,md}" into "*.go" and "*.md". A pattern with too many
// expansions becomes the whole folder above its first brace. That may report an overlap
// where there is none, but never misses one. It returns nothing if the budget runs out.
func expandBraces(text string, effort *budget) []string {
	var expanded []string
	pending := []string{text}
	for len(pending) > 0 {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		before, choices, after := cutBraces(next)
		if choices == nil {
			expanded = append(expanded, next)
			continue
		}
		if len(expanded)+len(pending)+len(choices) > maxExpansions {
			return []string{folderAboveBraces(text) + "**"}
		}
		for _, choice := range choices {
			if !effort.spend(len(next)) {
				return nil
			}
			pending = append(pending, before+choice+after)
		}
	}
	return expanded
}

// cutBraces cuts text around the first of its outermost pairs of braces.
// Choices is nil if it has none.
func cutBraces(text string) (before string, choices []string, after string) {
	var unclosed []int
	opening := len(text)
	closing := -1
	for i, r := range text {
		switch {
		case r == '{':
			unclosed = append(unclosed, i)
		case r == '}' && len(unclosed) > 0:
			partner := unclosed[len(unclosed)-1]
			unclosed = unclosed[:len(unclosed)-1]
			if partner < opening {
				opening = partner
				closing = i
			}
		}
	}
	if closing < 0 {
		return text, nil, ""
	}
	return text[:opening], splitOutsideBraces(text[opening+1 : closing]), text[closing+1:]
}

// folderAboveBraces returns "src/" for "src/a{b,c}/d", and "" if there is no such folder.
func folderAboveBraces(text string) string {
	before, _, _ := strings.Cut(text, "{")
	return before[:strings.LastIndexByte(before, '/')+1]
}
