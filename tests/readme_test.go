//go:build unix

package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestTheREADMEsCommandsPrintWhatItShows(t *testing.T) {
	skipUnlessLong(t)
	s := parallel(t)
	s.useSource()
	s.run("mv ../source ../activework")
	s.repo = filepath.Join(s.work, "activework")
	s.env = append(s.env, "GOBIN="+s.work+"/bin", "PATH="+s.work+"/bin:"+testPath())
	for _, shown := range exchangesIn(t, "../README.md") {
		code := s.replay(t, shown)
		if failed := code != 0; failed != strings.Contains(shown.output, "Error: ") {
			t.Errorf("$ %s\nunexpected exit code %d", shown.command, code)
		}
	}
	s.expect("aw merge --all >&2; cat greetings/french.txt; git status --porcelain", "Bonjour")
	if version := s.run("cd /; aw version"); !strings.HasPrefix(version, "aw ") || strings.Contains(version, "\n") {
		t.Errorf("aw version printed %q", version)
	}
}

func TestTheREADMEsDayWithAgentsIsThatOfTheGuide(t *testing.T) {
	readme, err := os.ReadFile("../README.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(readme), "## A day with agents")
	section, _, _ = strings.Cut(section, "\n## ")
	rows := regexp.MustCompile("\\| `(aw .*)` \\|").FindAllStringSubmatch(section, -1)
	if len(rows) == 0 {
		t.Fatal("the README has no table of commands for a day with agents")
	}
	guide := exchangesIn(t, "../docs/guides/agents.md")
	for _, row := range rows {
		if !slices.ContainsFunc(guide, func(shown exchange) bool { return shown.command == row[1] }) {
			t.Errorf("the guide, which the tests run, does not show %q", row[1])
		}
	}
}
