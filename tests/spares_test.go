//go:build unix

package tests

import (
	"fmt"
	"strings"
	"testing"
)

// withSpares is a script that configures n spares with a prepare hook.
func withSpares(n int) string {
	return fmt.Sprintf(`printf 'spares: %d\nprepare_inputs: [yarn.lock]\nhooks: {prepare: fake-install}\n' > .activework.yaml; aw trust`+"\n", n)
}

// trunkMoves changes every kind of entry.
const trunkMoves = `echo more >> README; chmod +x src/app.txt; ln -s README link; git rm -qr gone
git rm -q turns; mkdir turns; echo inside > turns/file; mkdir -p docs/deep; echo new > docs/deep/new.txt
git add --sparse README src link turns docs; git commit -qm Moved
`

// addSubmodule commits a submodule, which a new worktree has as an empty folder.
const addSubmodule = `git clone -q . ../lib; git -c protocol.file.allow=always submodule add -q ../lib lib; git commit -qm Lib
`

// postCheckout installs a hook that runs a line.
func postCheckout(line string) string {
	return `printf '#!/bin/sh\n%s\n' '` + line + `' > .git/hooks/post-checkout; chmod +x .git/hooks/post-checkout` + "\n"
}

func TestAWorktreeFromASpareIsLikeAFreshOne(t *testing.T) {
	t.Parallel()
	cases := []struct {
		name string
		// before runs before the spare is made, and after once it is ready.
		before, after string
		// prepare is the start of the prepare hook.
		prepare string
		// unused is set if the spare can no longer stand in for a checkout.
		unused bool
	}{
		{name: "plain"},
		{name: "sparse", before: "git sparse-checkout set src gone docs"},
		{name: "sparse index", before: "git sparse-checkout set --sparse-index src gone docs"},
		{name: "split index", before: "git config core.splitIndex true"},
		{name: "line endings", before: "git config core.autocrlf true"},
		{name: "filter", before: `git config filter.up.smudge 'tr a-z A-Z'; git config filter.up.clean 'tr A-Z a-z'; echo '*.txt filter=up' > .gitattributes; git add .; git commit -qm Filter`},
		{name: "submodule", before: addSubmodule},
		{name: "submodule from a hook", before: addSubmodule + postCheckout("git -c protocol.file.allow=always submodule -q update --init")},
		{name: "post-checkout", before: postCheckout(`echo "$@" >> called`)},
		{name: "generated hooks", before: "mkdir -p build/hooks; echo true > build/hooks/pre-commit; git config core.hooksPath build/hooks"},
		{name: "included files", before: "echo .env > .worktreeinclude; echo SECRET > .env"},
		{name: "later included file", before: "echo .env > .worktreeinclude", after: "echo SECRET > .env", unused: true},
		{name: "later sparse patterns", before: "git sparse-checkout set src gone docs", after: "git sparse-checkout set gone", unused: true},
		{name: "later line endings", after: "git config core.autocrlf true", unused: true},
		{name: "later attributes", after: "echo '* eol=crlf' > .gitattributes; git add .gitattributes; git commit -qm CRLF", unused: true},
		{name: "later tracked dependency", after: "mkdir node_modules; echo x > node_modules/dep; git add -f node_modules; git commit -qm Dep", unused: true},
		{name: "edit by prepare", prepare: "echo prepared >> .gitignore; touch generated"},
		{name: "edit by prepare and by trunk", prepare: "echo prepared >> README", unused: true},
		{name: "later umask", after: "umask 077", unused: true},
	}
	for _, c := range sample(cases) {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := newSandbox(t)
			s.run(`mkdir gone; echo old > gone/file; echo file > turns; git add .; git commit -qm More`)
			s.run(c.before)
			s.run(`echo '` + c.prepare + `' > ../prepare; echo 'mkdir -p node_modules; cat .env > node_modules/dep || true' >> ../prepare
				printf 'spares: 1\nprepare_inputs: [package.json]\nhooks: {prepare: sh $TEST_WORK/prepare}\nworktree_path: worktrees/{name}\n' > .activework.yaml
				aw trust; aw warm`)
			s.run(trunkMoves)
			said := s.exits(0, c.after+"\numask > ../umask; aw worktree w").stderr
			if strings.Contains(said, "Took a spare") == c.unused {
				t.Errorf("the spare should be unused: %t\n%s", c.unused, said)
			}
			const plumbing = "git -C worktrees/w diff-index --name-only HEAD"
			fromSpare := s.run(plumbing) + s.snapshot()

			s.run(`aw warm; sed 1d .activework.yaml > ../config; mv ../config .activework.yaml; aw warm
				aw release-and-cleanup w --force; umask $(cat ../umask); aw worktree w`)
			if fresh := s.run(plumbing) + s.snapshot(); fresh != fromSpare {
				t.Fatalf("fresh:\n%s\nfrom a spare:\n%s", fresh, fromSpare)
			}
		})
	}
}

func TestThirtyTwoCallersNeverGetTheSameSpare(t *testing.T) {
	skipUnlessLong(t)
	s := parallel(t)
	s.run(withSpares(8) + "aw warm; cat .git/activework/spares/*/tree/node_modules/id > ../ids")
	if codes, output := s.together(32, "aw worktree w$N"); codes[0] != 32 {
		t.Fatalf("exit codes %v\n%s", codes, output)
	}
	s.expect("echo $(cat worktrees/*/node_modules/id | sort -u | wc -l) $(cat worktrees/*/node_modules/id | grep -cxFf ../ids)", "32 8")
	if got := s.query("aw status --json", `[.worktrees[] | select(.dirty | not)] | length`); got != "32" {
		t.Errorf("clean worktrees: %s", got)
	}
	s.expect("aw warm; echo $(ls .git/activework/spares | wc -l)", "8 spares ready\n8")
}

func TestKillAtEveryStepOfASpare(t *testing.T) {
	t.Parallel()
	cases := []struct{ name, before, command string }{
		{"make", "", "warm"},
		{"replace", "aw warm; echo {} > yarn.lock; git add yarn.lock; git commit -qm Manifest", "warm"},
		{"take", "aw warm; echo more >> README; git commit -qam More", "worktree w"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			atEveryStep(t, func(t *testing.T, step int) bool {
				s := newSandbox(t)
				s.run(withSpares(1) + c.before)
				if !s.killAtStep(t, step, c.command) {
					return false
				}
				s.run("aw claim next; aw release next")
				s.run(createAgain + "; cmp README worktrees/w/README; test -f worktrees/w/node_modules/id")
				s.expect("aw warm; echo $(ls .git/activework/spares | wc -l)", "1 spare ready\n1")
				s.run(settleScript + "; aw doctor; git fsck")
				expectRescues(s, "[]")
				return true
			})
		})
	}
}

func TestKillDuringPrepareStopsItAndLeavesNoSpareBehind(t *testing.T) {
	s := parallel(t)
	s.run(`printf 'spares: 1\nhooks: {prepare: fake-install; echo $$ > $TEST_WORK/pid; sleep 600}\n' > .activework.yaml; aw trust`)
	p := s.start("exec aw warm >/dev/null 2>&1")
	s.run("until [ -s ../pid ]; do sleep 0.01; done")
	_ = p.Process.Kill()
	p.wait()
	s.expect("aw cleanup --purge >&2; ls .git/activework/spares", "")
	if err := checkEnded(s.run("cat ../pid")); err != nil {
		t.Fatal(err)
	}
}
