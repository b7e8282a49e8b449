package mageargs_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/activework/activework/internal/front/mageargs"
	"github.com/activework/activework/internal/sys/problem"
)

func FuzzTranslateGivesAUsageErrorOrWholeCommands(f *testing.F) {
	for _, line := range []string{
		"worktree a --task b test", "-v -t 5s status --json", "deploy status claim -name=a", "-t",
		"claim -- -", "claim --files", "release -", "worktreeRemove test", "later --new-flag= t", "status  -=",
	} {
		f.Add(line)
	}
	m := magefile()
	f.Fuzz(func(t *testing.T, line string) {
		if strings.Contains(line, "\x00") {
			t.Skip("no argument can hold a NUL")
		}
		args := strings.Split(line, " ")
		words, err := m.Translate(slices.Clone(args))
		if err != nil {
			if refusal, ok := errors.AsType[*problem.Error](err); !ok || refusal.Kind != problem.Usage {
				t.Errorf("%q: %v is no usage error", args, err)
			}
			return
		}
		if !slices.ContainsFunc(args, m.Spells) && !slices.Equal(words, args) {
			t.Errorf("%q has none of our commands, but became %q", args, words)
		}
		for i, word := range words {
			command, packed := mageargs.Unpack(strings.TrimPrefix(word, "-owner="))
			if !packed {
				continue
			}
			if i == 0 || !m.IsReleasedTarget(words[i-1]) || !m.Spells(command[0]) || !slices.Contains(command, "--") {
				t.Errorf("%q became %q", args, words)
			}
		}
	})
}
