// Package glob decides whether two file patterns can name the same file.
package glob

import (
	"path"
	"strings"
)

// Overlap returns the first two patterns, one from each list, that some path matches.
func Overlap(as, bs []string) (a, b string, found bool) {
	for _, a := range as {
		for _, b := range bs {
			if patternsOverlap(a, b) {
				return a, b, true
			}
		}
	}
	return "", "", false
}

func patternsOverlap(a, b string) bool {
	for _, x := range expandBraces(a, maxExpansions) {
		for _, y := range expandBraces(b, maxExpansions) {
			if isFolderOf(x, y) || isFolderOf(y, x) {
				return true
			}
			if tokensOverlap(segments(x), segments(y), "**", segmentsOverlap) {
				return true
			}
		}
	}
	return false
}

// clean returns a pattern with forward slashes, none of them at its ends, and
// no "." or ".." segments.
func clean(pattern string) string {
	slashed := strings.ReplaceAll(pattern, `\`, "/")
	return strings.TrimPrefix(path.Clean("/"+slashed), "/")
}

// isFolderOf reports whether other starts with dir and a slash, taken literally.
func isFolderOf(dir, other string) bool {
	return strings.HasPrefix(clean(other), clean(dir)+"/")
}

// segments splits a pattern at its slashes. One that looks like a folder also
// covers everything below it.
func segments(pattern string) []string {
	cleaned := clean(pattern)
	if cleaned == "" {
		return []string{"**"}
	}
	parts := strings.Split(cleaned, "/")
	if strings.HasSuffix(pattern, "/") || looksLikeFolder(parts[len(parts)-1]) {
		parts = append(parts, "**")
	}
	return parts
}

// looksLikeFolder reports whether a name is in lower case, with no extension
// and no wildcard: "src", but not "Makefile".
func looksLikeFolder(name string) bool {
	return !strings.ContainsAny(name, ".*?[") && name == strings.ToLower(name)
}
