package cmdscan_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/activework/activework/internal/agents/cmdscan"
)

var kindNames = map[cmdscan.Kind]string{
	cmdscan.Delete: "delete", cmdscan.Discard: "discard", cmdscan.Sweep: "sweep", cmdscan.SweepIgnored: "sweep-ignored",
	cmdscan.Unregister: "unregister", cmdscan.Force: "force", cmdscan.Rewind: "rewind", cmdscan.DeleteSome: "prune",
}

var commands = map[string]string{
	`rm -rf a "b c"`:                         "delete /r/a; delete /r/b c",
	`cd w && sudo /bin/rm -r -- -x ../y`:     "delete /r/w/-x; delete /r/y",
	`(cd /tmp; ls); rm -rf ~/a $HOME/b c`:    "delete /h/a; delete /h/b; delete /r/c",
	`d=w; export e=$d/x; rm -rf "$e"`:        "delete /r/w/x",
	`for d in a b; do rm -rf w/$d; done`:     "delete /r/w/a; delete /r/w/b",
	`bash -lc 'timeout 5 rm -rf w/{a,b}'`:    "delete /r/w/a; delete /r/w/b",
	`echo "$(rm -rf a)"`:                     "delete /r/a",
	`mv a b c/`:                              "delete /r/a; delete /r/b",
	`find w -mindepth 1 -delete`:             "delete /r/w",
	`git -C w -c a=b reset --hard`:           "discard /r/w",
	`git clean -fdx`:                         "discard /r",
	`git clean -ffd`:                         "discard /r; sweep /r",
	`git clean -f -fdx`:                      "discard /r; sweep-ignored /r",
	`git worktree remove -f -f w`:            "unregister /r w",
	`aw -C /s worktree-remove --force w`:     "force /s w",
	`go tool mage releaseAndCleanup --force`: "force /r",
	`make worktree-remove-force BRANCH=w`:    "force /r w",
	`BRANCH=w mage worktreeRemove --force`:   "force /r w",
	`mage worktreeRemove -name=w -force`:     "force /r w",
	`aw undo w --force; aw sync --force v`:   "rewind /r w; rewind /r v",
	`aw exec w -- git reset --hard`:          "discard /trees/w",
	`aw exec w -- sh -c 'rm a'; rm b`:        "delete /trees/w/a; delete /r/b",
	`git rm -r a; git -C w switch -f b`:      "discard /r; discard /r/w",
	`unlink "$(pwd)/a"`:                      "delete /r/a",
	`find w -name '*.pyc' -delete`:           "prune /r/w",
	`find -type l -delete`:                   "prune /r",
	`find . -maxdepth 1 -type f -delete`:     "prune /r",
	`find w -maxdepth 1 -exec rm -rf {} +`:   "delete /r/w",
	`git clean -fdX`:                         "prune /r",
	`git restore --staged --worktree .`:      "discard /r",

	`git -C w stash`:                       "discard /r/w",
	`git -C w stash -u; git stash --all`:   "discard /r/w; discard /r",
	`git stash push --include-untracked`:   "discard /r",
	`git stash -m list; git stash save -a`: "discard /r; discard /r",

	`git --work-tree=w checkout -- .`:                        "discard /r/w",
	`git --git-dir w/.git --work-tree w clean -f`:            "discard /r/w",
	`git --work-tree=w -C /s reset --hard`:                   "discard /s/w",
	`git -C w/a --work-tree=.. clean -ffd`:                   "discard /r/w/a; sweep /r/w/a",
	`git --git-dir=/s/.git reset --hard`:                     "discard /r",
	`git -c core.worktree=/w reset --hard`:                   "discard /r; discard /w",
	`GIT_WORK_TREE=w git stash; git stash`:                   "discard /r/w; discard /r",
	`env GIT_WORK_TREE=w git stash; git stash`:               "discard /r/w; discard /r",
	`GIT_WORK_TREE=w sh -c 'git stash'`:                      "discard /r/w",
	`export GIT_WORK_TREE=w; git stash`:                      "discard /r/w",
	`export GIT_WORK_TREE=w; unset GIT_WORK_TREE; git stash`: "discard /r",

	// These destroy nothing, or nothing that is known.
	`echo rm -rf a; git commit -m 'rm -rf a'`:  "",
	"cat <<EOF\nrm -rf a\nEOF":                 "",
	`rm -rf "$UNSET/" $(date)/a; rm -rf ""`:    "",
	`cd "$UNSET" && rm -rf a`:                  "",
	`d=a; d=$(mktemp -d); rm -rf $d`:           "",
	`tidy() { rm -rf a; }`:                     "",
	`find . -name '*.pyc' -print`:              "",
	`git clean -nffdx; git checkout -b x`:      "",
	`aw worktree-remove w; aw cleanup --force`: "",
	`aw worktree-remove w --force --dry-run`:   "",
	`git stash list; git stash show -u`:        "",
	`git stash create; git stash -h`:           "",
	`git --work-tree=w status`:                 "",
	`GIT_WORK_TREE=$(mktemp -d) git stash`:     "",
	`rm -rf 'unclosed`:                         "",
	`diff <(ls) <(ls a); git worktree list -v`: "",
}

func place(dir, home string) cmdscan.Place {
	return cmdscan.Place{Dir: dir, Home: home, FindWorktree: func(_, name string) string { return "/trees/" + name }}
}

func TestWhatIsOnTheDiskDecidesForRmAndMv(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := errors.Join(os.Mkdir(filepath.Join(dir, "folder"), 0o777), os.WriteFile(filepath.Join(dir, "file"), nil, 0o666)); err != nil {
		t.Fatal(err)
	}
	deleted := map[string]string{"rm -f *": "file", "rm -fR *": "file folder", "mv a file": "a file", "mv a folder": "a"}
	for command, want := range deleted {
		var got []string
		for _, effect := range cmdscan.Scan(command, place(dir, dir)) {
			got = append(got, filepath.Base(effect.Path))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s deletes %q, want %s", command, got, want)
		}
	}
}

func TestEffectsOfCommands(t *testing.T) {
	t.Parallel()
	for command, want := range commands {
		var got []string
		for _, effect := range cmdscan.Scan(command, place("/r", "/h")) {
			got = append(got, strings.TrimSpace(kindNames[effect.Kind]+" "+filepath.Clean(effect.Path)+" "+effect.Name))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s\n got: %q\nwant: %s", command, got, want)
		}
	}
}

func FuzzEveryEffectHasAnAbsolutePath(f *testing.F) {
	for command := range commands {
		f.Add(command)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, command string) {
		for _, effect := range cmdscan.Scan(command, place(dir, dir)) {
			if !filepath.IsAbs(effect.Path) {
				t.Errorf("%q gives %+v", command, effect)
			}
		}
	})
}
