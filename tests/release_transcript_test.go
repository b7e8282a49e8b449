//go:build unix

package tests

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
)

// These start the lines of a transcript that a person writes. The other lines,
// apart from blank ones, are what the released build answered.
const (
	commentPrefix = "#"
	// setupPrefix starts a script that must succeed.
	setupPrefix = "+ "
	// pinnedPrefix starts a script whose exit code and JSON follow it.
	pinnedPrefix = "$ "
)

// transcriptStep is a line that a person wrote, with the answer recorded below it.
type transcriptStep struct {
	lineNumber int
	line       string
	answer     string
}

// pinnedAnswer is what a release promises about one command.
type pinnedAnswer struct {
	exitCode int
	// object is nil for a command that was not given --json.
	object any
}

func readTranscript(t *testing.T, path string) []transcriptStep {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var steps []transcriptStep
	for i, line := range strings.Split(strings.TrimSuffix(string(data), "\n"), "\n") {
		switch {
		case line == "", strings.HasPrefix(line, commentPrefix), strings.HasPrefix(line, setupPrefix), strings.HasPrefix(line, pinnedPrefix):
			steps = append(steps, transcriptStep{lineNumber: i + 1, line: line})
		case len(steps) > 0 && strings.HasPrefix(steps[len(steps)-1].line, pinnedPrefix):
			steps[len(steps)-1].answer += line + "\n"
		default:
			t.Fatalf("%s:%d: this line answers no command", path, i+1)
		}
	}
	return steps
}

// play runs the step's script, if it has one. It returns nil unless the step is pinned.
func (step transcriptStep) play(s *sandbox, release pinnedRelease) *pinnedAnswer {
	s.t.Helper()
	if script, isSetup := strings.CutPrefix(step.line, setupPrefix); isSetup {
		s.run(script)
		return nil
	}
	script, isPinned := strings.CutPrefix(step.line, pinnedPrefix)
	if !isPinned {
		return nil
	}
	r := s.try(script)
	answer := &pinnedAnswer{exitCode: r.code}
	if strings.Contains(script, "--json") {
		answer.object = maskPlaces(maskVarying(decodeAnswer(s, r.stdout), s.work), release.unpromised)
	}
	return answer
}

// format spells the answer as a transcript has it.
func (a pinnedAnswer) format() (string, error) {
	var out strings.Builder
	fmt.Fprintf(&out, "exit %d\n", a.exitCode)
	if a.object == nil {
		return out.String(), nil
	}
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(a.object)
	return out.String(), err
}

// parsePinnedAnswer reads what format wrote.
func parsePinnedAnswer(text string) (pinnedAnswer, error) {
	var answer pinnedAnswer
	exitLine, object, _ := strings.Cut(text, "\n")
	if _, err := fmt.Sscanf(exitLine, "exit %d", &answer.exitCode); err != nil {
		return answer, fmt.Errorf("read the recorded exit code: %w", err)
	}
	if object == "" {
		return answer, nil
	}
	err := json.Unmarshal([]byte(object), &answer.object)
	return answer, err
}
