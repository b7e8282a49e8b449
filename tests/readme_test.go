//go:build unix

package tests

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheREADMEsCommandsPrintWhatItShows(t *testing.T) {
	skipUnlessLong(t)
	s := parallel(t)
	readme, err := os.ReadFile("../README.md")
	if err != nil {
		t.Fatal(err)
	}
	s.useSource()
	s.env = append(s.env, "GOBIN="+s.work+"/bin", "PATH="+s.work+"/bin:"+testPath())
	blocks := regexp.MustCompile("(?s)```(sh|console)\n(.*?)```").FindAllStringSubmatch(string(readme), -1)
	if len(blocks) < 4 {
		t.Fatalf("found %d blocks of commands", len(blocks))
	}
	for _, block := range blocks {
		if block[1] == "sh" {
			s.run(block[2])
			continue
		}
		exchanges := strings.Split("\n"+block[2], "\n$ ")[1:]
		if len(exchanges) == 0 {
			t.Errorf("no command in this block:\n%s", block[2])
		}
		for _, exchange := range exchanges {
			command, want, _ := strings.Cut(exchange, "\n")
			r := s.try("exec 2>&1; " + command)
			got := strings.ReplaceAll(r.stdout, s.repo, "/home/me/activework")
			if !sameOutput(got, want) {
				t.Errorf("$ %s\n got: %s\nwant: %s", command, got, want)
			}
			if failed := r.code != 0; failed != strings.Contains(want, "Error: ") {
				t.Errorf("$ %s\nunexpected exit code %d", command, r.code)
			}
		}
	}
	s.expect("aw merge --all >&2; cat greetings/french.txt; git status --porcelain", "Bonjour")
	if version := s.run("cd /; aw version"); !strings.HasPrefix(version, "aw ") || strings.Contains(version, "\n") {
		t.Errorf("aw version printed %q", version)
	}
}
