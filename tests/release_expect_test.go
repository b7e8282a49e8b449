//go:build unix

package tests

import "strings"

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
	s.run(`sh "$RELEASE_DATA/describe.sh" worktrees/` + name + ` | diff ../expected/` + name + ` -`)
}

// expectSameAnswer checks that a command still gives the JSON that the recipe
// saved in expected/, with the very same ids, times and ports.
func expectSameAnswer(s *sandbox, command, savedFile string) {
	s.t.Helper()
	expectJSON(s, command, s.run(command), s.run("cat ../expected/"+savedFile))
}

// expectJSON checks that the object got keeps all that the object want promises.
func expectJSON(s *sandbox, what, got, want string) {
	s.t.Helper()
	differences := jsonDifferences("", maskUnpromised(decodeAnswer(s, got)), maskUnpromised(decodeAnswer(s, want)))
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
