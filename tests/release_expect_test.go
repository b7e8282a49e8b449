//go:build unix

package tests

import (
	"os"
	"path/filepath"
	"strings"
)

// collectGarbageScript makes git drop every object that no ref keeps.
const collectGarbageScript = "git reflog expire --expire=now --all; git gc -q --prune=now"

// listBranchesScript prints the local branches, one to a line.
const listBranchesScript = "git branch --format='%(refname:short)'"

// expectQuery runs a command, and compares what a jq program makes of its output.
func expectQuery(s *sandbox, command, program, want string) {
	s.t.Helper()
	if got := s.query(command, program); got != want {
		s.t.Fatalf("%s | %s\n got: %s\nwant: %s", command, program, got, want)
	}
}

// expectExitCode runs a script, and compares its exit code.
func expectExitCode(s *sandbox, script string, want int) {
	s.t.Helper()
	if r := s.try(script); r.code != want {
		s.t.Fatalf("%s\nwant exit %d, got %s", script, want, r)
	}
}

// expectSameCheckout checks that a worktree has the files, index and HEAD that
// the recipe described before it removed the worktree.
func expectSameCheckout(s *sandbox, name string) {
	s.t.Helper()
	expectCheckout(s, name, name)
}

// expectCheckout checks that a worktree has the files, index and HEAD that the recipe described in expected/.
func expectCheckout(s *sandbox, name, savedFile string) {
	s.t.Helper()
	s.expect(`sh "$RELEASE_TOOLS/describe.sh" worktrees/`+name, readExpected(s, savedFile))
}

// readExpected returns a file that the recipe saved in expected/, without its last newline.
func readExpected(s *sandbox, savedFile string) string {
	s.t.Helper()
	data, err := os.ReadFile(filepath.Join(s.work, "expected", savedFile))
	if err != nil {
		s.t.Fatalf("%v", err)
	}
	return strings.TrimSuffix(string(data), "\n")
}

// queryExpected applies a jq program to an answer that the recipe saved in expected/.
func queryExpected(s *sandbox, savedFile, program string) string {
	s.t.Helper()
	out, err := jq(readExpected(s, savedFile), program)
	if err != nil {
		s.t.Fatalf("%s: %v", savedFile, err)
	}
	return out
}

// expectSameValues checks that a jq program makes the same of a command's answer as of the one that the recipe saved.
func expectSameValues(s *sandbox, command, savedFile, program string) {
	s.t.Helper()
	expectQuery(s, command, program, queryExpected(s, savedFile, program))
}

// expectMention checks that a script prints a text, on stdout or stderr.
func expectMention(s *sandbox, script, text string) {
	s.t.Helper()
	if r := s.try(script); !strings.Contains(r.stdout+r.stderr, text) {
		s.t.Fatalf("%s\nwant a mention of %q, got %s", script, text, r)
	}
}

// expectSameAnswer checks that a command still gives the JSON that the recipe
// saved in expected/, with the very same ids, times and ports.
func expectSameAnswer(s *sandbox, command, savedFile string) {
	s.t.Helper()
	expectJSON(s, command, s.run(command), readExpected(s, savedFile))
}

// expectJSON checks that the object got keeps all that the object want promises.
func expectJSON(s *sandbox, what, got, want string) {
	s.t.Helper()
	promised := func(output string) any { return maskPlaces(decodeAnswer(s, output), unpromisedPlaces) }
	differences := jsonDifferences("", promised(got), promised(want))
	if len(differences) > 0 {
		s.t.Fatalf("%s\n%s", what, strings.Join(differences, "\n"))
	}
}

// expectClaims compares the ids of the active claims, as a JSON list.
func expectClaims(s *sandbox, want string) {
	s.t.Helper()
	expectQuery(s, "aw status --json", "[.claims[].cc_id]", want)
}

// expectRescues compares the names of the rescues, as a sorted JSON list.
func expectRescues(s *sandbox, want string) {
	s.t.Helper()
	expectQuery(s, "aw restore --json", "[.rescues[].name] | sort", want)
}

// expectHealthy checks that neither doctor nor git finds anything wrong, and
// that nothing is left beside the worktrees named in folders.
func expectHealthy(s *sandbox, folders ...string) {
	s.t.Helper()
	s.run(settleScript + "\naw doctor; git fsck --no-dangling")
	s.expect("[ ! -d worktrees ] || ls -A worktrees", strings.Join(folders, "\n"))
}
