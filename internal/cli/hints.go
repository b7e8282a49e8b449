package cli

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/text"
)

// front spells commands for the front end that the caller used.
type front struct {
	mage   bool
	prefix string
}

// TargetName returns the Mage spelling of a command: worktreeRemove for worktree-remove.
func TargetName(command string) string {
	words := strings.Split(command, "-")
	for i := 1; i < len(words); i++ {
		words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
	}
	return strings.Join(words, "")
}

// command returns a hint as a line to paste.
func (f front) command(hint problem.Hint) string {
	if hint.Command == "" && len(hint.Args) == 0 {
		return ""
	}
	words := append([]string{"aw", hint.Command}, hint.Args...)
	if hint.External {
		words = words[1:]
	} else if f.mage {
		words = f.mageWords(hint)
	}
	words = slices.DeleteFunc(words, func(word string) bool { return word == "" })
	for i, word := range words {
		words[i] = text.Quote(text.Printable(word))
	}
	return strings.Join(words, " ")
}

func (f front) mageWords(hint problem.Hint) []string {
	words := []string{"mage"}
	if _, err := exec.LookPath("mage"); err != nil {
		words = []string{"go", "tool", "mage"}
	}
	target := TargetName(hint.Command)
	if f.prefix != "" {
		target = f.prefix + ":" + target
	}
	if slices.Equal(hint.Args, []string{"--help"}) {
		return append(words, "-h", target)
	}
	return slices.Concat(words, []string{target}, hint.Args)
}

// first returns the first hint's command, or "".
func (f front) first(hints []problem.Hint) string {
	if len(hints) == 0 {
		return ""
	}
	return f.command(hints[0])
}

// hintLines lays hints out with their commands in one column.
func (f front) hintLines(hints []problem.Hint) string {
	width := 0
	for _, hint := range hints {
		width = max(width, len([]rune(hint.Label)))
	}
	var lines strings.Builder
	for _, hint := range hints {
		if hint.Label == "" {
			fmt.Fprintf(&lines, "  %s\n", f.command(hint))
		} else {
			fmt.Fprintf(&lines, "  %-*s  %s\n", width+1, text.Printable(hint.Label)+":", f.command(hint))
		}
	}
	return lines.String()
}
