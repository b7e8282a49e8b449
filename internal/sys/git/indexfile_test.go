package git_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/activework/activework/internal/sys/git"
)

func TestIndexOutlineAgreesWithGitOrDeclines(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		format, then string
		read         bool
	}{
		{"sha1", "true", true}, {"sha256", "true", true}, {"sha1", "git write-tree", true},
		{"sha1", "git update-index --add --cacheinfo 160000,$(git write-tree),module", true},
		{"sha1", "git update-index --assume-unchanged a", false}, {"sha1", "git update-index --skip-worktree a", false},
		{"sha1", "git update-index --split-index", false}, {"sha1", "git update-index --index-version 4", false},
	} {
		dir := t.TempDir()
		cmd := exec.Command("sh", "-ec", "git init -q --object-format="+c.format+"; mkdir d; touch a ab abc abcd d/abc d/abcd d/abcde d/abcdef; git add .; "+c.then)
		cmd.Dir, cmd.Env = dir, append(git.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		repo, err := git.Open(t.Context(), dir, git.Caller{ID: "test"})
		if err != nil {
			t.Fatal(err)
		}
		want, err := repo.Index(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if _, read := git.IndexOutline(filepath.Join(dir, ".git"), 104-len(want[0].OID)); read {
			t.Errorf("%s: read with the wrong hash size", c.format)
		}
		got, read := git.IndexOutline(filepath.Join(dir, ".git"), len(want[0].OID))
		if read != c.read || read && !slices.EqualFunc(got, want, func(a, b git.IndexEntry) bool {
			return a.Path == b.Path && (a.Mode == git.ModeSubmodule) == (b.Mode == git.ModeSubmodule)
		}) {
			t.Errorf("%s, %s: read %t: %v", c.format, c.then, read, got)
		}
	}
}
