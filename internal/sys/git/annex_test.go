package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

func TestTheAnnexIgnoresTheUsersCommitSettings(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		dir := t.TempDir()
		cmd := exec.Command("sh", "-ec", `git init -q --bare --object-format=$0 remote; git init -q --shared=0660 --object-format=$0 clone; cd clone
			git remote add origin ../remote; git config commit.gpgSign true; git config i18n.commitEncoding latin1`, format)
		cmd.Dir, cmd.Env = dir, append(Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		must := func(value string, err error) string {
			t.Helper()
			if err != nil {
				t.Fatalf("%s: %v", format, err)
			}
			return value
		}
		ctx := t.Context()
		repo, err := Open(ctx, filepath.Join(dir, "clone"), Caller{ID: "test"})
		must("", err)
		annex := repo.Annex(repo.with("TZ=EST5", "GIT_AUTHOR_DATE=nonsense"), filepath.Join(repo.Common, "activework", "annex"))

		const ref = "refs/activework/claims"
		parent := must(annex.Fetch(ctx, "origin", ref))
		first := must(annex.CommitFile(ctx, parent, "claims.yaml", []byte("one"), "First"))
		second := must(annex.CommitFile(ctx, first, "claims.yaml", []byte("two"), "Second"))
		_, err = annex.Push(ctx, "origin", Update{Ref: ref, Commit: second})
		must("", err)
		content, err := annex.OnlyFile(ctx, must(annex.Fetch(ctx, "origin", ref)), "claims.yaml", 100)
		if must(string(content), err) != "two" {
			t.Errorf("%s: fetched %q", format, content)
		}

		const who = ` activework <activework@localhost> \d+ \+0000\n`
		want := regexp.MustCompile(`^tree \w+\nparent ` + first + `\nauthor` + who + `committer` + who + `\nSecond$`)
		if got := must(annex.read(ctx, "cat-file", "commit", second)); !want.MatchString(got) {
			t.Errorf("%s: the commit is %q", format, got)
		}
		if info, err := os.Stat(filepath.Join(annex.path, "objects")); err != nil || info.Mode()&0o020 == 0 {
			t.Errorf("%s: the group cannot write to the annex of a shared repository: %v", format, err)
		}
	}
}
