//go:build unix

package tests

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// varying matches what differs from run to run: owners, ids, times and padding.
var varying = regexp.MustCompile(`[\w.-]+@[\w.-]+|\b[0-9a-f]{7}\b|\d{8}-\d+-\w+|\b[\d.]+s\b| +`)

func TestTheREADMEsCommandsPrintWhatItShows(t *testing.T) {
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
		for _, exchange := range strings.Split("\n"+block[2], "\n$ ")[1:] {
			command, want, _ := strings.Cut(exchange, "\n")
			got := strings.ReplaceAll(s.try("exec 2>&1; "+command).stdout, s.repo, "/home/me/activework")
			if varying.ReplaceAllString(strings.TrimSpace(got), "_") != varying.ReplaceAllString(strings.TrimSpace(want), "_") {
				t.Errorf("$ %s\n got: %s\nwant: %s", command, got, want)
			}
		}
	}
	s.expect("aw merge english french index >&2; cat greetings/french.txt; git status --porcelain; cd /; aw version | cut -c 1-3", "Bonjour\naw ")
}
