package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/sys/yamldoc"
)

// A near miss is a key that looks like one of ours, but is misspelled or lies outside the front matter. Ignoring
// it could run a task too early, or run a task that is already done.

func (s *Spec) noteNearMiss(line int, format string, args ...any) {
	s.nearMisses = append(s.nearMisses, &yamldoc.LineError{Line: line, Message: fmt.Sprintf(format, args...)})
}

// otherNames lists, for each of our keys, the other words that people use for it.
var otherNames = map[string][]string{
	"status":       {"state"},
	"approval":     nil,
	"depends_on":   {"depends", "dependency", "deps", "requires", "needs", "after", "blockedby", "prerequisites"},
	"target_files": {"files", "targets", "targetpaths"},
}

// checkUnknownKey notes a key that was probably meant to be one of ours, unless its value is empty.
func (s *Spec) checkUnknownKey(key, value *yaml.Node) {
	meant := meantKey(yamldoc.Key(key))
	if meant != "" && slices.ContainsFunc(scalarLines(value), hasValue) {
		s.noteNearMiss(key.Line, "the key %s is not read: write %s, or remove it", yamldoc.Text(key), meant)
	}
}

// meantKey returns the key of ours that an unknown key resembles, or "".
func meantKey(unknown string) string {
	plain := strings.ReplaceAll(unknown, "_", "")
	isTypoOf := func(name string) bool {
		return levenshtein.ComputeDistance(plain, strings.ReplaceAll(name, "_", "")) <= len(name)/5
	}
	for ours, others := range otherNames {
		if slices.Contains(others, plain) || isTypoOf(ours) {
			return ours
		}
	}
	if isTypoOf("dependencies") {
		return "depends_on"
	}
	return ""
}

// hasValue reports whether a value is more than blanks, brackets or a word such as "none".
func hasValue(value string) bool { return !isFiller(strings.Trim(value, " \t\r[]*_`.")) }

// strayKey matches a line that sets one of our keys, with or without Markdown around it.
var strayKey = text.Regexp(`(?i)^[\s*_>-]*(status|depends[-_ ]?on|target[-_ ]?files)[*_]*\s*[:=][*_]*\s*(.*)`)

var listItem = text.Regexp(`^\s*[-*+] +(.*)`)

// checkStrayKeys notes a key of ours near the top of a spec that has no front matter. Usually the front matter is
// not first in the file, or has the wrong delimiters.
func (s *Spec) checkStrayKeys(lines []string) {
	const top = 20
	for i, line := range blankOutCode(lines[:min(len(lines), top)]) {
		match := strayKey().FindStringSubmatch(line)
		if match == nil || strings.HasPrefix(line, "    ") {
			continue
		}
		key, value := match[1], match[2]
		if strings.TrimSpace(value) == "" {
			value = firstItem(lines[i+1:])
		}
		if status, _ := statusOf(value); strings.EqualFold(key, "status") && status == Open {
			continue
		}
		if hasValue(value) {
			s.noteNearMiss(i+1, `%s counts only in front matter: put it between two "---" lines at the very top, or reword it`, key)
			return
		}
	}
}

// firstItem returns the first item of the Markdown list at the start of lines, or "" if there is no list.
func firstItem(lines []string) string {
	start := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if start < 0 {
		return ""
	}
	if match := listItem().FindStringSubmatch(lines[start]); match != nil {
		return match[1]
	}
	return ""
}
