package mageargs_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/activework/activework/internal/front/cli"
	"github.com/activework/activework/internal/front/mageargs"
	"github.com/activework/activework/internal/sys/problem"
)

// magefile has our commands, one command that was added after the release, and
// the user's targets "test" and "deploy ENV". A worktree named "test" exists.
func magefile(theirs ...string) mageargs.Magefile {
	accept := func(string) error { return nil }
	later := cli.Command{Name: "later", Operand: "NAME", Most: 1, Flags: []cli.Flag{{Name: "new-flag", Check: accept}}}
	targets := map[string]int{"test": 0, "deploy": 1}
	for _, name := range theirs {
		targets[name] = 0
	}
	return mageargs.Magefile{
		Commands: append(cli.Shared(), later),
		Target: func(word string) (int, bool) {
			arguments, found := targets[word]
			return arguments, found
		},
		Alias:  func(word string) (int, bool) { return 0, word == "t" },
		Exists: func(word string) bool { return word == "test" },
	}
}

// translate shows the result with each packed command line in brackets.
func translate(m mageargs.Magefile, line string) (string, error) {
	words, err := m.Translate(strings.Fields(line))
	for i, word := range words {
		if packed, ok := mageargs.Unpack(strings.TrimPrefix(word, "-owner=")); ok {
			words[i] = fmt.Sprint(packed)
		}
	}
	return strings.Join(words, " "), err
}

func expect(t *testing.T, m mageargs.Magefile, lines map[string]string) {
	t.Helper()
	for line, want := range lines {
		if got, err := translate(m, line); got != want {
			t.Errorf("%s\n got: %s (%v)\nwant: %s", line, got, err, want)
		}
	}
}

func TestBothSpellingsOfFlagsAndNamesReachTheCommand(t *testing.T) {
	t.Parallel()
	expect(t, magefile(), map[string]string{
		"worktree w --task x":                "worktree [worktree --task=x -- w]",
		"worktreeRemove -name=w -dryRun":     "worktreeRemove [worktree-remove --dry-run=true -- w]",
		"worktree-remove --dry-run -- -w":    "worktreeRemove [worktree-remove --dry-run=true -- -w]",
		"-v -t 1m work a b --parallel list":  "-v -t 1m work [work --parallel=4 -- a b] status [status --]",
		"deploy status release t":            "deploy status release [release --] t",
		"worktree test test status t deploy": "worktree [worktree -- test] test status [status --] t deploy",
	})
}

func TestATextFollowsTheName(t *testing.T) {
	t.Parallel()
	expect(t, magefile(), map[string]string{
		"send w status":       "status [send -- w status]",
		"send --all - status": "status [send --all=true -- -] status [status --]",
		"start w go":          "status [start -- w go]",
		"start w status":      "status [start -- w] status [status --]",
	})
}

func TestALaterCommandRidesOnStatus(t *testing.T) {
	t.Parallel()
	expect(t, magefile(), map[string]string{
		"later w --new-flag x": "status [later --new-flag=x -- w]",
		"status later later":   "status [status --] status [later --] status [later --]",
	})
	prefixed := magefile()
	prefixed.Prefix = "aw"
	expect(t, prefixed, map[string]string{"aw:later w": "aw:status [later -- w]"})
}

func TestALaterCommandGivesWayToTheUsersTarget(t *testing.T) {
	t.Parallel()
	expect(t, magefile("later"), map[string]string{"later": "later", "release later": "release [release --] later"})
}

func TestAWordThatAReleasedTargetTookAsANameStillIsOne(t *testing.T) {
	t.Parallel()
	expect(t, magefile(), map[string]string{
		"worktree later": "worktree [worktree -- later]",
		"release later":  "release [release -- later]",
		"merge a later":  "merge [merge -- a later]",
	})
}

func TestACommandTakesAsManyArgumentsAsItsUsageHas(t *testing.T) {
	t.Parallel()
	expect(t, magefile(), map[string]string{
		"rename test status t":       "status [rename -- test status] t",
		"diff w --stat -- a b":       "status [diff --stat=true w -- a b]",
		"worktreeRemove a b --force": "worktreeRemove [worktree-remove --force=true -- a b]",
		"releaseAndCleanup a later":  "releaseAndCleanup [release-and-cleanup -- a] status [later --]",
		"releaseAndCleanup a test":   "releaseAndCleanup [release-and-cleanup -- a] test",
	})
}

func TestBadUsageIsFoundBeforeAnythingRuns(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]problem.Code{
		"status --bogus":          problem.BadUsage,
		"cleanup stray":           problem.BadUsage,
		"claim --plan x":          problem.BadUsage,
		"claim --task":            problem.BadUsage,
		"release -name=a -name=b": problem.BadUsage,
		"rename a":                problem.BadUsage,
		"rename a b c":            problem.BadUsage,
		"release test":            problem.AmbiguousWord,
	} {
		if got, err := translate(magefile(), line); !problem.Is(err, want) {
			t.Errorf("%s: got %q, %v; want %s", line, got, err, want)
		}
	}
}
