//go:build unix

package tests

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"pgregory.net/rapid"
)

// Property tests are seeded and short, unless -rapid.seed or -rapid.checks say otherwise.
func init() {
	defaults := map[string]string{"rapid.seed": "29", "rapid.checks": "25", "rapid.nofailfile": "true"}
	for name, value := range defaults {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}

func TestForcedRemovalThenRestoreChangesNothing(t *testing.T) {
	skipUnlessLong(t)
	t.Parallel()
	names := []string{"README", "src/app.txt", "a.crlf", "b.lossy", ".env", "build/out", "sp ace", "-dash", "new\nline", "é/ü", `q"\*`, "deep/er/file"}
	if runtime.GOOS == "linux" {
		names = append(names, "not-utf8-\xff")
	}
	rapid.Check(t, func(t *rapid.T) {
		s := newSandbox(t)
		s.run(`printf '*.crlf text eol=crlf\n*.lossy filter=lossy\n' > .gitattributes; git config filter.lossy.clean 'tr -d x'
			git add .; git commit -qm Attributes; git config core.autocrlf ` + rapid.SampledFrom([]string{"false", "true", "input"}).Draw(t, "autocrlf") + `
			aw worktree w; echo always > worktrees/w/untracked-or-not`)
		for range rapid.IntRange(3, 14).Draw(t, "steps") {
			name := rapid.SampledFrom(names).Draw(t, "name")
			if err := changeAtRandom(t, filepath.Join(s.repo, "worktrees/w", name)); err != nil {
				t.Fatal(err)
			}
			s.env = append(s.env, "F="+name, "GIT_LITERAL_PATHSPECS=1")
			// Some of these do not apply to the file as it is, which is fine.
			s.try("cd worktrees/w; " + rapid.SampledFrom([]string{
				"true", `git add -- "$F"`, `git add -N -- "$F"`, `git add -- "$F"; git commit -qm Step`, "git switch -q --detach",
				`git update-index --assume-unchanged -- "$F"`, `git rm -q --cached -- "$F"`, "git update-index --split-index",
			}).Draw(t, "git"))
		}
		before := s.snapshot()
		s.run("aw worktree-remove w --force --delete-branch; test ! -e worktrees/w")
		if rapid.Bool().Draw(t, "thinned and collected") {
			s.run(settleScript + "; git reflog expire --expire=now --all; git gc -q --prune=now")
		}
		s.run("aw restore w; git fsck")
		if after := s.snapshot(); after != before {
			t.Fatalf("before:\n%s\nafter:\n%s", before, after)
		}
	})
}

// changeAtRandom deletes a path, or makes it a symlink or a file.
func changeAtRandom(t *rapid.T, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	switch rapid.IntRange(0, 5).Draw(t, "change") {
	case 0:
		return nil
	case 1:
		target := rapid.SampledFrom([]string{"README", "/nowhere", ".."}).Draw(t, "target")
		return os.Symlink(target, path)
	default:
		content := rapid.SliceOfN(rapid.SampledFrom([]byte("ax\r\n\n\x00\xff")), 0, 20).Draw(t, "content")
		mode := rapid.SampledFrom([]fs.FileMode{0o644, 0o755, 0o600, 0o444}).Draw(t, "mode")
		return os.WriteFile(path, content, mode)
	}
}
