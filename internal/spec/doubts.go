package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/lazy"
	"github.com/activework/activework/internal/yamldoc"
)

func (s *Spec) warn(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}

// otherNames lists, for each of our keys, the other words that people use for it.
var otherNames = map[string][]string{
	"status":       {"state"},
	"depends_on":   {"depends", "dependencies", "dependency", "deps", "requires", "needs", "after", "blockedby", "prerequisites"},
	"target_files": {"files", "targets", "targetpaths"},
}

// warnOfNearMiss warns of an unknown key that was probably meant to be one of ours.
func (s *Spec) warnOfNearMiss(key *yaml.Node) {
	plain := strings.ReplaceAll(yamldoc.Key(key), "_", "")
	for ours, others := range otherNames {
		allowed := len(ours) / 5
		if slices.Contains(others, plain) || levenshtein.ComputeDistance(plain, strings.ReplaceAll(ours, "_", "")) <= allowed {
			s.warn("the key %s is ignored: write %s", yamldoc.Text(key), ours)
		}
	}
}

// strayKey matches a line that would matter if it were in the front matter, however it is dressed.
var strayKey = lazy.Regexp(`(?i)^[\s*_>-]*(status|depends[-_ ]?on|target[-_ ]?files)[*_]*\s*[:=][*_]*\s*(.*)`)

// warnOfUnseenKeys warns of front matter that is not first in the file, or has other delimiters.
func (s *Spec) warnOfUnseenKeys(lines []string) {
	const top = 20
	for i, line := range lines[:min(len(lines), top)] {
		match := strayKey().FindStringSubmatch(line)
		if match == nil {
			continue
		}
		if status, _ := statusOf(match[2]); strings.EqualFold(match[1], "status") && status == Open {
			continue
		}
		s.warn(`line %d is ignored: %s counts only in front matter, between two "---" lines at the very top`, i+1, match[1])
		return
	}
}
