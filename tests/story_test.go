//go:build unix

package tests

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// newStory returns a sandbox for a story of the manual, in the repository app. The scripts in
// testdata/stories/NAME/agents do the work of its agents, in a private tmux server.
func newStory(t *testing.T, name string) *sandbox {
	t.Helper()
	for _, program := range []string{"tmux", "make"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip("the stories need " + program)
		}
	}
	s := parallel(t)
	s.run("mv ../repo ../app")
	s.repo = filepath.Join(s.work, "app")
	stories := filepath.Join(module, "tests", "testdata", "stories")
	s.env = append(s.env,
		"STORY="+filepath.Join(stories, name), "PATH="+stories+":"+testPath(),
		"TMUX_TMPDIR="+s.work, "SHELL=/bin/sh", "GIT_PAGER=cat")
	return s
}

// varying matches what differs from run to run: owners, ids, times, processes, ports and padding.
var varying = regexp.MustCompile(`[\w.-]+@[\w.-]+|\b[0-9a-f]{7,40}\b|(checkpoint|--to) [a-z2-7]{4}\b|logs/[\w-]+/|\b[\d.]+s\b|\b\d+ (sh|claude|sleep)\b( \+\d+)?|\b\d{5}\b| +`)

// sameOutput reports whether two runs have printed the same, apart from what varies.
func sameOutput(a, b string) bool {
	return varying.ReplaceAllString(strings.TrimSpace(a), "_") == varying.ReplaceAllString(strings.TrimSpace(b), "_")
}
