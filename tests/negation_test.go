//go:build unix

package tests

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// bareNegation matches a line of shell in which "!" starts a command. Under
// "sh -e" such a command never stops the script, so it asserts nothing. The
// forms in "if ! cmd" and "test ! -e file" are fine, and do not match.
var bareNegation = regexp.MustCompile(`(^|[;&('"{:]|\|\||\b(then|else|do)\s)\s*!\s`)

// scriptNegation matches testscript's own "!", which does fail a script.
var scriptNegation = regexp.MustCompile(`^(\[\S+\] )*! `)

func TestBareNegationsAreRecognised(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]bool{
		"! test -e a":                  true,
		"\t! test -e a":                true,
		"aw release w; ! test -e a":    true,
		"true && ! false":              true,
		"for a in b; do ! false; done": true,
		"sh '! git status; ls'":        true,
		"test ! -e a":                  false,
		"[ ! -e a ]":                   false,
		"if ! false; then true; fi":    false,
		"sleep 1 & wait $! ; ls":       false,
	} {
		if got := bareNegation.MatchString(line); got != want {
			t.Errorf("%q: got %t, want %t", line, got, want)
		}
	}
}

func TestNoShellSnippetHasABareNegation(t *testing.T) {
	t.Parallel()
	read := 0
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		isGo := strings.HasSuffix(path, "_test.go") && path != "negation_test.go"
		isScript := strings.HasPrefix(path, "testdata/script/") && strings.HasSuffix(path, ".txtar")
		if err != nil || !isGo && !isScript {
			return err
		}
		source, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		read++
		findShell := shellInScript
		if isGo {
			findShell = shellInGo
		}
		for _, line := range findShell(source) {
			if bareNegation.MatchString(line) {
				t.Errorf("%s: write \"not COMMAND\", since sh -e ignores a negated command:\n%s", path, line)
			}
		}
		return nil
	})
	if err != nil || read == 0 {
		t.Fatalf("read %d files: %v", read, err)
	}
}

// shellInGo returns the lines of a Go file that may be shell: those in its strings.
func shellInGo(source []byte) []string {
	var lines []string
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	for {
		_, kind, literal := tokens.Scan()
		switch kind {
		case token.EOF:
			return lines
		case token.STRING:
			text, _ := strconv.Unquote(literal) // The compiler has accepted it.
			lines = append(lines, strings.Split(text, "\n")...)
		}
	}
}

// shellInScript returns the lines of a script that may be shell: its commands
// without testscript's own negation, and the files that follow them.
func shellInScript(source []byte) []string {
	commands, files, _ := strings.Cut(string(source), "\n-- ")
	var lines []string
	for line := range strings.SplitSeq(commands, "\n") {
		if !strings.HasPrefix(line, "#") {
			lines = append(lines, scriptNegation.ReplaceAllString(line, ""))
		}
	}
	return append(lines, strings.Split(files, "\n")...)
}

func TestNotStopsAScriptUnlessItsCommandFails(t *testing.T) {
	s := parallel(t)
	s.expect("not false; echo reached", "reached")
	s.exits(1, "not true; echo reached")
	s.exits(127, "not no-such-program; echo reached")
}
