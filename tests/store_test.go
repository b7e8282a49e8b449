//go:build unix

package tests

import (
	"fmt"
	"testing"
)

func TestCheckpointsBesideACollectionStayWhole(t *testing.T) {
	s := parallel(t)
	// Each round's bytes are shared with a checkpoint that is being dropped, or are new and in no record yet.
	s.run(fmt.Sprintf(`for w in a b dropped; do aw worktree $w; done
		rounds=%d
		for n in $(seq $rounds); do head -c 200000 /dev/urandom > ../data$n; done
		save() { for n in $(seq $rounds); do cp ../data$n worktrees/$1/data; echo $1 $n > worktrees/$1/own; aw checkpoint $1 --message $n; done; }
		collect() { for n in $(seq $rounds); do cp ../data$n worktrees/dropped/data; aw checkpoint dropped; aw checkpoint dropped --drop; done; }
		save a & first=$!
		save b & second=$!
		collect; wait $first; wait $second
		aw doctor
		for w in a b; do
			for n in $(seq $((rounds - 1)) -1 1); do aw undo $w; cmp ../data$n worktrees/$w/data; grep "$w $n" worktrees/$w/own; done
		done`, bySize(3, 15)))
}

func TestACollectionWaitsForACheckpointThatHasNoRecordYet(t *testing.T) {
	s := parallel(t)
	s.run(`aw worktree w; aw checkpoint; echo work > worktrees/w/notes
		TEST_AT='described:(aw checkpoint --drop; touch ../collected) >/dev/null 2>&1 & sleep 0.5; test ! -e ../collected' aw checkpoint w
		until [ -e ../collected ]; do sleep 0.01; done`)
	s.expect("rm worktrees/w/notes; aw undo w >&2; cat worktrees/w/notes", "work")
}

func TestAFileThatKeepsChangingIsSavedAsItWasRead(t *testing.T) {
	s := parallel(t)
	// Git's attributes are read between the first reading of a file and its saving.
	s.run(`seq 1000 > ../shorter; touch .gitattributes
		mkdir ../bin
		printf '#!/bin/sh\ncase "$*" in *check-attr*) cp %s/shorter %s/README;; esac\nexec %s "$@"\n' "$PWD/.." "$PWD" "$(command -v git)" > ../bin/git
		chmod +x ../bin/git; seq 90000 > README`)
	expectQuery(s, "PATH=$PWD/../bin:$PATH aw checkpoint --json", ".checkpoints[0].changing", `["README"]`)
	expectMention(s, "aw doctor >&2; git checkout -q README; aw undo", "saved while being written, so perhaps not whole: README")
	s.run("cmp README ../shorter")
}

func TestAFullDiskLosesNothing(t *testing.T) {
	s := parallel(t)
	const onSmallDisk = `mkdir -p ../small; unshare -rm sh -ec 'mount -t tmpfs -o size=3m small ../small; cp -a . ../small/repo; cd ../small/repo; eval "$0"' `
	if s.try(onSmallDisk+"true").code != 0 {
		t.Skip("needs a mount namespace")
	}
	s.run(onSmallDisk + `'set -x
		fill() { cat /dev/zero > ../filler || truncate -s -$1 ../filler; }
		head -c 600000 /dev/urandom > data; wanted=$(cksum < data); aw checkpoint
		head -c 600000 /dev/urandom > data; present=$(cksum < data)
		before=$(du -sk .git/activework/private/*/chunks)

		fill 200K
		not aw checkpoint 2> "$HOME/said"
		grep "no checkpoint was made of main: save data: .*no space left" "$HOME/said"
		test "$(du -sk .git/activework/private/*/chunks)" = "$before"
		not aw undo
		test "$(cksum < data)" = "$present"

		# Now there is room to save the present, and none for the old file.
		fill 900K
		not aw undo 2> "$HOME/said"
		grep "nothing was undone: get data: .*no space left" "$HOME/said"
		test "$(cksum < data)" = "$present"

		rm ../filler
		aw doctor; aw undo
		test "$(cksum < data)" = "$wanted"'`)
}

func TestARemovalKeepsHEADsReflogWhenRefsAreStoredElsewhere(t *testing.T) {
	s := parallel(t)
	if s.try(`mkdir ../refs; GIT_REFERENCE_BACKEND=reftable://$TEST_WORK/refs git init -q -b main ../other; test -d ../refs/reftable`).code != 0 {
		t.Skip("needs a git that can store refs outside .git")
	}
	s.expect(`cd ../other; git commit -q --allow-empty -m Base; aw worktree w >&2; cd worktrees/w
		git checkout -q --detach; git commit -q --allow-empty -m Lone; lone=$(git rev-parse HEAD); git checkout -q w
		cd ../..; aw release-and-cleanup w >&2; `+settleScript+`; git gc -q --prune=now; git log -1 --format=%s $lone`, "Lone")
}
