//go:build unix

package tests

import (
	"os"
	"testing"
)

// lifeCycle works on a branch that the remote has, and on a new one that is squashed there.
const lifeCycle = `
topic=$(aw worktree topic --fetch)
test -e "$topic/src/topic"
aw release-and-cleanup topic

w=$(aw worktree w --fetch)
test -e "$w/src/later"
echo work > "$w/src/work"
aw checkpoint w
rm "$w/src/work"
aw undo w
git -C "$w" add src/work
git -C "$w" commit -qm work
git -C "$w" push -q "$UPSTREAM" w
(cd "$UPSTREAM"; echo more > more; git add more; git commit -qm more; git merge -q --squash w; git commit -qm squashed)
echo unsaved > "$w/src/unsaved"
aw release-and-cleanup w --fetch --discard | grep 'Deleted branch w'
aw restore w
grep unsaved "$w/src/unsaved"

m=$(aw worktree m)
echo m > "$m/src/m"
git -C "$m" add src/m
git -C "$m" commit -qm m
aw release m
aw merge m --squash
git cat-file -e "$TRUNK:src/m"
aw cleanup
aw doctor
`

func TestLifeCycleInEveryLayout(t *testing.T) {
	t.Parallel()
	layouts := []struct{ name, trunk, clone string }{
		{"bare", "main", `git clone -q --bare "$URL" c.git; cd c.git`},
		{"mirror", "main", `git clone -q --mirror "$URL" c.git; cd c.git; git config --unset remote.origin.mirror`},
		{"explicit bare", "main", `git clone -q --bare "$URL" c/.bare; cd c; echo 'gitdir: ./.bare' > .git
			git config --global safe.bareRepository explicit; git worktree add -q main main; cd main`},
		{"single branch", "main", `git clone -q --single-branch "$URL" c; cd c`},
		{"shallow", "main", `git clone -q --depth=1 "$URL" c; cd c`},
		{"treeless", "main", `git clone -q --filter=tree:0 "$URL" c; cd c`},
		{"blobless", "main", `git clone -q --filter=blob:none "$URL" c; cd c`},
		{"sparse", "main", `git clone -q --sparse "$URL" c; cd c; git sparse-checkout set src`},
		{"another remote and trunk", "develop", `git -C repo switch -qc develop; git clone -q -o hub "$URL" c; cd c; git branch -q main hub/main`},
		{"renamed default", "trunk", `git clone -q "$URL" c; git -C repo branch -m trunk; cd c`},
	}
	for _, layout := range sample(layouts) {
		t.Run(layout.name, func(t *testing.T) {
			parallel(t).run(`UPSTREAM=$PWD URL=file://$PWD TRUNK=` + layout.trunk + `
				git config uploadpack.allowFilter true
				git config uploadpack.allowAnySHA1InWant true
				mkdir -p src other
				add() { echo "$1" > "$1"; git add "$1"; git commit -qm "$1"; }
				add src/first; add other/first
				git switch -qc topic; add src/topic; git switch -q main
				cd ..
				` + layout.clone + `
				(cd "$UPSTREAM"; add src/later)
				set -x` + lifeCycle)
		})
	}
}

func TestTwoUsersShareARepository(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("only root can act as two users")
	}
	// With this umask, only what is shared on purpose is open to the other user.
	parallel(t).run(`umask 022
		git config core.sharedRepository group
		git config --global safe.directory '*'
		chgrp -R 54320 ..; chmod -R g+rwX ..; find .. -type d -exec chmod g+s {} +
		as() { user=$1; shift; TEST_UID=$user TEST_GID=54320 aw --owner "u$user" "$@"; }
		set -x
		for user in 54321 54322; do
			as $user worktree w$user
			as $user exec w$user -- sh -c 'echo unsaved > notes'
			as $user checkpoint w$user
		done
		for user in 54321 54322; do
			test "$(stat -c %a .git/activework/private/user$user)" = 2700
			as $user exec w$user -- rm notes
			as $user undo w$user
			as $user release-and-cleanup w$user --force
			as $user restore w$user
			as $user exec w$user -- rm notes
			as $user release-and-cleanup w$user
			as $user cleanup
			as $user doctor
		done`)
}
