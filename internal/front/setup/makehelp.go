package setup

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/text"
)

// helpStyle is a way of describing targets in comments, which a "make help" then lists.
type helpStyle struct {
	// inUse matches a Makefile that has this style.
	inUse *regexp.Regexp
	// format makes a line of a target's name and summary.
	format string
}

var helpStyles = []helpStyle{
	// This line is a rule. It must follow another, or it would become the default goal.
	{regexp.MustCompile(`(?m)^\w[\w./-]*[ \t]*:[^=\n]*## `), "%s: ## %s\n"},
	{regexp.MustCompile(`(?m)^## [a-z][\w./-]*: `), "## %s: %s\n"},
}

// skipLine finds the names in an assignment to AW_SKIP.
var skipLine = text.Regexp(`(?m)^AW_SKIP\s*[:+?]*=([^#\n]*)`)

func (s helpStyle) line(target makeTarget) string {
	return fmt.Sprintf(s.format, target.name, target.summary)
}

// missingHelp returns the lines that would put our targets into a Makefile's
// help, or "" if the Makefile has no help. They belong in the Makefile itself, because many
// help targets can read only one file. clashes are the targets that stay the user's.
func missingHelp(makefile string, clashes []string) string {
	theirs := withoutOurHelp(makefile)
	i := slices.IndexFunc(helpStyles, func(style helpStyle) bool { return style.inUse.MatchString(theirs) })
	if i < 0 {
		return ""
	}
	skipped := slices.Concat(clashes, skippedTargets(makefile))
	var lines strings.Builder
	for _, target := range ourMakeTargets() {
		if !slices.Contains(skipped, target.name) && !describes(makefile, target.name) {
			lines.WriteString(helpStyles[i].line(target))
		}
	}
	return lines.String()
}

// describes reports whether a Makefile has a line of help for a target, in any words.
func describes(makefile, target string) bool {
	return strings.Contains(makefile, "\n"+target+": ## ") || strings.Contains(makefile, "\n## "+target+": ")
}

// skippedTargets returns the names in a Makefile's AW_SKIP.
func skippedTargets(makefile string) []string {
	var names []string
	for _, match := range skipLine().FindAllStringSubmatch(makefile, -1) {
		names = append(names, strings.Fields(match[1])...)
	}
	return names
}

// withoutOurHelp removes the lines that an earlier init added, which look like the user's own rules.
func withoutOurHelp(makefile string) string {
	for _, style := range helpStyles {
		for _, target := range ourMakeTargets() {
			makefile = strings.ReplaceAll(makefile, "\n"+style.line(target), "\n")
		}
	}
	return makefile
}
