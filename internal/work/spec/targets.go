package spec

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/sys/glob"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/sys/yamldoc"
)

// People write target_files as they would a Markdown list: with backticks,
// remarks and whole sentences. This file picks the paths out of that.

var (
	targetsKey = text.Regexp(`(?i)^target[-_ ]files\s*:`)
	backticked = text.Regexp("`([^`]+)`")
	// pathLike matches a word with a slash, a star or an extension, and one like "Makefile".
	pathLike = text.Regexp(`[/*\\]|\.\w\w|\w\w\.\w|file$`)
	// startsWithRoute matches a path such as "[id].tsx" or "[[lang]]/**", which is no list.
	startsWithRoute = text.Regexp(`^(\[[^][,\s]+\]|\[\[[^][,\s]+\]\])[/.\w-]`)
)

// cutTargets returns the front matter with the lines of target_files blanked,
// and the items on those lines. A list whose bracket is never closed is left
// in place, so that the parser reports it.
func cutTargets(front []string) (rest, items []string) {
	start := slices.IndexFunc(front, targetsKey().MatchString)
	if start < 0 {
		return front, nil
	}
	end := start + 1
	for end < len(front) && !keyLine().MatchString(front[end]) {
		end++
	}
	for _, line := range front[start:end] {
		items = append(items, itemOn(line))
	}
	all := strings.Join(items, "")
	if strings.Count(all, "[") != strings.Count(all, "]") {
		return front, nil
	}
	rest = slices.Clone(front)
	clear(rest[start:end])
	return rest, items
}

// itemOn returns a line of target_files without its key, bullet and comment.
func itemOn(line string) string {
	item := strings.TrimSpace(targetsKey().ReplaceAllString(line, ""))
	item = strings.TrimPrefix(item, "- ")
	item = strings.TrimPrefix(item, "* ")
	// The added blank lets a comment match at the very start too.
	item, _, _ = strings.Cut(" "+item, " #")
	return item
}

// scalarLines returns the lines of every scalar at or below node.
func scalarLines(node *yaml.Node) []string {
	lines := strings.Split(yamldoc.Text(node), "\n")
	for _, child := range yamldoc.Resolve(node).Content {
		lines = append(lines, scalarLines(child)...)
	}
	return lines
}

func (s *Spec) addTargets(items []string) {
	for _, item := range items {
		s.TargetFiles = append(s.TargetFiles, pathsIn(item)...)
	}
}

// pathsIn picks the paths out of one item: what is in backticks, a lone word,
// or the words of a sentence that look like paths.
func pathsIn(item string) []string {
	var paths []string
	for _, match := range backticked().FindAllStringSubmatch(item, -1) {
		paths = append(paths, strings.TrimSpace(match[1]))
	}
	hasBackticks := strings.Contains(item, "`")

	rest := strings.TrimSpace(backticked().ReplaceAllString(item, " "))
	if inside, isList := strings.CutPrefix(rest, "["); isList && !startsWithRoute().MatchString(rest) {
		rest = strings.TrimSuffix(inside, "]")
	}
	for _, part := range glob.Split(rest) {
		words := strings.Fields(part)
		// Next to backticks, a lone word is a remark, as in "`a.go` (new)".
		standsAlone := len(words) == 1 && !hasBackticks
		for _, word := range words {
			word = trimPunctuation(word)
			if isFiller(word) {
				continue
			}
			if standsAlone || looksLikePath(word) {
				paths = append(paths, word)
			}
		}
	}
	return paths
}

func trimPunctuation(word string) string {
	if strings.Contains(word, "/(") || strings.Contains(word, ")/") { // A folder such as "(shop)" keeps its brackets.
		return strings.TrimRight(strings.Trim(word, `"':;`), `."'`)
	}
	word = strings.Trim(word, `"'():;`)
	return strings.TrimRight(word, `.)"'`)
}

func looksLikePath(word string) bool { return word != "file" && pathLike().MatchString(word) }

// isFiller reports whether a word names neither a file nor a task.
func isFiller(word string) bool {
	fillers := []string{"", "-", "none", "n/a", "tbd", "e.g", "i.e", "and/or"}
	return slices.Contains(fillers, strings.ToLower(word))
}
