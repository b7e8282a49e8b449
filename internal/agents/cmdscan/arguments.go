package cmdscan

import (
	"slices"
	"strings"
)

// arguments are a program's arguments, split by the usual conventions.
type arguments struct {
	// options has only the names of the options, without their values.
	options  []string
	operands []string
}

// parseArguments sorts words into options and operands. withValue lists the options whose value is the next word.
func parseArguments(words []string, withValue ...string) arguments {
	var args arguments
	for i := 0; i < len(words); i++ {
		word := words[i]
		if !strings.HasPrefix(word, "-") || word == "-" {
			args.operands = append(args.operands, word)
			continue
		}
		name, _, _ := strings.Cut(word, "=")
		args.options = append(args.options, name)
		if word == "--" {
			args.operands = append(args.operands, words[i+1:]...)
			break
		}
		if slices.Contains(withValue, word) {
			i++
		}
	}
	return args
}

// has reports whether any of the options was given.
func (a arguments) has(options ...string) bool {
	return slices.ContainsFunc(options, func(option string) bool { return a.times(option) > 0 })
}

// times counts how often an option was given.
func (a arguments) times(wanted string) int {
	times := 0
	for _, option := range a.options {
		if option == wanted {
			times++
		}
	}
	return times
}

// count counts a one-letter option, also within a group such as -ffd.
func (a arguments) count(letter rune) int {
	count := 0
	for _, option := range a.options {
		if !strings.HasPrefix(option, "--") {
			count += strings.Count(option, string(letter))
		}
	}
	return count
}

// valueOf returns the value of an option, whether that is the next word or follows "=".
func valueOf(words []string, option string) string {
	for i, word := range words {
		if value, isJoined := strings.CutPrefix(word, option+"="); isJoined {
			return value
		}
		if word == option && i+1 < len(words) {
			return words[i+1]
		}
	}
	return ""
}
