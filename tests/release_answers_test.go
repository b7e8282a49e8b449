//go:build unix

package tests

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestReleasedAnswersAreStillGiven(t *testing.T) {
	t.Parallel()
	for _, release := range pinnedReleases {
		for _, name := range release.stems(t, "answers", ".txt") {
			t.Run(release.name+"/"+name, func(t *testing.T) {
				t.Parallel()
				checkTranscript(t, release, release.path("answers", name+".txt"))
			})
		}
	}
}

// nowAccepted lists the pinned commands that a release refused as bad usage, and that have since been given a meaning.
var nowAccepted = []string{"$ aw work ../a.md --agent true --parallel --verify true --json", "$ aw release-and-cleanup a b --json"}

// reworded lists the pinned commands whose error has other prose now. Its code and the exit code are the same.
var reworded = []string{"$ aw wroktree --json", "$ aw merge clash --json"}

func checkTranscript(t *testing.T, release pinnedRelease, path string) {
	s := newReleaseSandbox(t)
	for _, step := range readTranscript(t, path) {
		if slices.Contains(nowAccepted, step.line) {
			continue
		}
		got := step.play(s, release)
		if got == nil {
			continue
		}
		want, err := parsePinnedAnswer(step.answer)
		if err != nil {
			t.Fatalf("%s:%d: %v", path, step.lineNumber, err)
		}
		if got.exitCode != want.exitCode {
			t.Errorf("%s:%d: %s\nexit %d, want %d: %v", path, step.lineNumber, step.line, got.exitCode, want.exitCode, got.object)
		}
		differences := jsonDifferences("", got.object, want.object)
		if slices.Contains(reworded, step.line) {
			differences = slices.DeleteFunc(differences, isAboutProse)
		}
		if len(differences) > 0 {
			t.Errorf("%s:%d: %s\n%s", path, step.lineNumber, step.line, strings.Join(differences, "\n"))
		}
	}
}

func isAboutProse(difference string) bool {
	return strings.HasPrefix(difference, ".error.message is") || strings.HasPrefix(difference, ".error.hint is")
}

// With --help, a command parses its flags and then does nothing else.
func TestReleasedFlagsAreStillAccepted(t *testing.T) {
	t.Parallel()
	s := newReleaseSandbox(t)
	expectExitCode(s, "aw status --no-such-flag --help", 2)
	expectExitCode(s, "aw no-such-command --help", 2)

	for _, command := range releasedCommandLines(t) {
		// A switch that has come to need a value would swallow --help, and print no usage.
		r := s.try(command + " --help")
		if r.code != 0 || !strings.Contains(r.stdout, "Usage:") {
			t.Errorf("%s --help\n%s", command, r)
		}
	}
}

// releasedCommandLines returns one command line for each command, alias and flag that any release has.
func releasedCommandLines(t *testing.T) []string {
	t.Helper()
	var lines []string
	for _, release := range pinnedReleases {
		data, err := os.ReadFile(release.path("flags.txt"))
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, strings.Split(strings.TrimSpace(string(data)), "\n")...)
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}
