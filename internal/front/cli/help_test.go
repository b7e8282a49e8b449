package cli

import (
	"bytes"
	"strings"
	"testing"
)

// runWithoutRepository runs a command that needs no repository, and returns all that it prints.
func runWithoutRepository(args ...string) (output string, code int) {
	var out bytes.Buffer
	code = Main(args, Env{Stdout: &out, Stderr: &out, Getenv: func(string) string { return "" }})
	return out.String(), code
}

func TestTheShortHelpFitsAndHelpAllHasTheRest(t *testing.T) {
	short, _ := runWithoutRepository("--help")
	if lines := strings.Count(short, "\n"); lines > 40 || !strings.Contains(short, "new, worktree") || strings.Contains(short, "\n  warm") {
		t.Errorf("the short help has %d lines:\n%s", lines, short)
	}
	for line := range strings.SplitSeq(short, "\n") {
		if len(line) > 80 {
			t.Errorf("too wide: %s", line)
		}
	}
	all, _ := runWithoutRepository("help", "all")
	for _, cmd := range commandTree().Commands() {
		if !cmd.Hidden && !strings.Contains(all, "\n  "+cmd.Name()+" ") {
			t.Errorf("help all lacks %s", cmd.Name())
		}
	}
}

func TestAGuessSuggestsTheRightCommand(t *testing.T) {
	for typed, meant := range map[string]string{
		"add x": "worktree", "-C add delete x --force": "release-and-cleanup", "land x": "merge", "statsu": "status", "help mv": "rename",
	} {
		if out, code := runWithoutRepository(strings.Fields(typed)...); code != 2 || !strings.Contains(out, "did you mean:  aw "+meant+"\n") {
			t.Errorf("aw %s exits %d:\n%s", typed, code, out)
		}
	}
}

func TestOnlyAwHasTheShortNames(t *testing.T) {
	for name, short := range shortNames {
		if out, _ := runWithoutRepository(short, "--help"); !strings.Contains(out, "aw "+name+" ") {
			t.Errorf("%s is not %s:\n%s", short, name, out)
		}
	}
	for _, command := range Shared() {
		for _, alias := range command.Aliases {
			if alias == shortNames[command.Name] {
				t.Errorf("Mage has %s", alias)
			}
		}
	}
}
