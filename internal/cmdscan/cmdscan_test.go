package cmdscan_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/activework/activework/internal/cmdscan"
)

var kindNames = map[cmdscan.Kind]string{
	cmdscan.Delete: "delete", cmdscan.Discard: "discard", cmdscan.Sweep: "sweep", cmdscan.SweepIgnored: "sweep-ignored",
	cmdscan.Unregister: "unregister", cmdscan.Force: "force",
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

	// These destroy nothing, or nothing that is known.
	`echo rm -rf a; git commit -m 'rm -rf a'`:  "",
	"cat <<EOF\nrm -rf a\nEOF":                 "",
	`rm -rf "$UNSET/" $(pwd)/a; rm -rf ""`:     "",
	`cd "$UNSET" && rm -rf a`:                  "",
	`d=a; d=$(mktemp -d); rm -rf $d`:           "",
	`tidy() { rm -rf a; }`:                     "",
	`find . -name '*.pyc' -delete`:             "",
	`git clean -nffdx; git checkout -b x`:      "",
	`aw worktree-remove w; aw cleanup --force`: "",
	`aw worktree-remove w --force --dry-run`:   "",
	`rm -rf 'unclosed`:                         "",
	`diff <(ls) <(ls a); git worktree list -v`: "",
}

func TestEffectsOfCommands(t *testing.T) {
	t.Parallel()
	for command, want := range commands {
		var got []string
		for _, effect := range cmdscan.Scan(command, "/r", "/h") {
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
		for _, effect := range cmdscan.Scan(command, dir, dir) {
			if !filepath.IsAbs(effect.Path) {
				t.Errorf("%q gives %+v", command, effect)
			}
		}
	})
}
