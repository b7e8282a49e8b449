package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// newRepo returns a repository with one commit of the file "tracked".
func newRepo(t *testing.T) *Repo {
	t.Helper()
	dir := t.TempDir()
	cmd := exec.Command("sh", "-ec", `git init -q; echo hello > tracked; echo '*.env' > .gitignore; git add .
		git -c user.name=Test -c user.email=test@example.com commit -qm First`)
	cmd.Dir = dir
	cmd.Env = append(Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	repo, err := Open(t.Context(), dir, Caller{ID: "test"})
	if err != nil {
		t.Fatal(err)
	}
	return repo
}

func TestAFailedFirstStageIsNotHiddenByTheNextOnesNo(t *testing.T) {
	t.Parallel()
	repo := newRepo(t)
	for range 20 {
		_, err := repo.query(t.Context(), "ls-files", "--no-such-option").into("check-ignore", "--stdin").text()
		if err == nil || !strings.Contains(err.Error(), "ls-files") {
			t.Fatalf("got %v, want the failure of ls-files", err)
		}
	}
}

func TestAFailedLastStageEndsThePipeline(t *testing.T) {
	t.Parallel()
	repo := newRepo(t)
	plenty := call{args: []string{"stripspace"}, stdin: strings.Repeat("a line\n", 200_000)}
	if _, err := repo.start(t.Context(), plenty).into("no-such-command").text(); err == nil {
		t.Error("the pipeline succeeded")
	}
}

func TestOddNamesPassFromOneStageToTheNext(t *testing.T) {
	t.Parallel()
	repo := newRepo(t)
	want := []UntrackedFile{{":(top).env", true}, {"new\nline.env", true}, {"not-ignored", false}}
	for _, file := range want {
		if err := os.WriteFile(filepath.Join(repo.Root, file.Path), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := repo.UntrackedMatching(t.Context(), []byte("*\n")); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}
