//go:build unix

package tests

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// exchange is a command that a page of the manual shows.
type exchange struct {
	command string
	// output is what the page shows below the command. Only a console block shows any.
	output      string
	showsOutput bool
}

var commandBlock = regexp.MustCompile("(?s)```(sh|console)\n(.*?)```")

// exchangesIn returns the commands in a page's sh and console blocks, in order.
func exchangesIn(t *testing.T, page string) []exchange {
	t.Helper()
	source, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	var found []exchange
	for _, block := range commandBlock.FindAllStringSubmatch(string(source), -1) {
		language, text := block[1], block[2]
		if language == "sh" {
			found = append(found, exchange{command: strings.TrimSpace(text)})
			continue
		}
		for _, shown := range strings.Split("\n"+text, "\n$ ")[1:] {
			command, output, _ := strings.Cut(shown, "\n")
			found = append(found, exchange{command: command, output: output, showsOutput: true})
		}
	}
	if len(found) == 0 {
		t.Fatalf("%s shows no command", page)
	}
	return found
}

// replay runs the command, and compares what happens with what the page shows.
// On the page, the sandbox is /home/me. It returns the exit code.
func (s *sandbox) replay(t *testing.T, shown exchange) int {
	t.Helper()
	r := s.try("exec 2>&1; " + shown.command)
	got := strings.ReplaceAll(r.stdout, s.work, "/home/me")
	if shown.showsOutput && !sameOutput(got, shown.output) {
		t.Errorf("$ %s\n%s\nbut the page shows:\n%s", shown.command, got, shown.output)
	}
	if !shown.showsOutput && r.code != 0 {
		t.Errorf("$ %s\n%s", shown.command, r)
	}
	return r.code
}
