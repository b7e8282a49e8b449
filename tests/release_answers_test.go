//go:build unix

package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReleasedAnswersAreStillGiven(t *testing.T) {
	t.Parallel()
	for _, path := range transcriptPaths(t) {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			t.Parallel()
			checkTranscript(t, path)
		})
	}
}

func checkTranscript(t *testing.T, path string) {
	s := newReleaseSandbox(t)
	for _, step := range readTranscript(t, path) {
		got := step.play(s)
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
		if differences := jsonDifferences("", got.object, want.object); len(differences) > 0 {
			t.Errorf("%s:%d: %s\n%s", path, step.lineNumber, step.line, strings.Join(differences, "\n"))
		}
	}
}

// releasedFlagsPath has a command line for each command, alias and flag of the release.
var releasedFlagsPath = filepath.Join(releaseData, "flags.txt")

// With --help, a command parses its flags and then does nothing else.
func TestReleasedFlagsAreStillAccepted(t *testing.T) {
	t.Parallel()
	s := newReleaseSandbox(t)
	expectExitCode(s, "aw status --no-such-flag --help", 2)
	expectExitCode(s, "aw no-such-command --help", 2)

	data, err := os.ReadFile(releasedFlagsPath)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		command := strings.TrimSpace(line)
		// A switch that has come to need a value would swallow --help, and print no usage.
		r := s.try(command + " --help")
		if r.code != 0 || !strings.Contains(r.stdout, "Usage:") {
			t.Errorf("%s --help\n%s", command, r)
		}
	}
}
