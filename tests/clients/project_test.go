//go:build clients && unix

package clients

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/front/api"
)

// project is a repository that aw init has set up, and a user with an empty home.
type project struct {
	t          *testing.T
	root, home string
	env        []string
}

func newProject(t *testing.T, initFlags ...string) *project {
	t.Helper()
	dir := repotest.Folder(t)
	p := &project{t: t, root: filepath.Join(dir, "repo"), home: filepath.Join(dir, "home")}
	repotest.Home(t, p.home)
	tmp := filepath.Join(dir, "tmp")
	must(t, os.Mkdir(tmp, 0o777))
	path := awDir + string(os.PathListSeparator) + os.Getenv("PATH")
	p.env = []string{"HOME=" + p.home, "TMPDIR=" + tmp, "PATH=" + path, "SHELL=/bin/bash", "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1"}
	p.write(filepath.Join(p.home, ".profile"), "export PATH='"+path+"'\n") // A login shell resets it.
	p.write(filepath.Join(p.home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n")

	p.write(filepath.Join(p.root, "README"), "hello\n")
	p.run("git", "init", "--initial-branch=main")
	p.aw(append([]string{"init"}, initFlags...)...)
	p.run("git", "add", ".")
	p.run("git", "commit", "-m", "First")
	return p
}

// run runs a command in the main checkout, as the user, and returns its output.
func (p *project) run(program string, args ...string) string {
	p.t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir = p.root
	cmd.Env = p.env
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		p.t.Fatalf("%s %q: %v\n%s%s", program, args, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func (p *project) aw(args ...string) string {
	p.t.Helper()
	return p.run(filepath.Join(awDir, "aw"), args...)
}

// freeWorktree makes the worktree "mine", which nobody has claimed, and returns its path.
func (p *project) freeWorktree() string {
	p.t.Helper()
	path := p.aw("worktree", "mine")
	p.aw("release", "mine")
	return path
}

// claim returns the active claim of a name, or nil.
func (p *project) claim(name string) *api.ClaimStatus {
	p.t.Helper()
	var status api.Status
	must(p.t, json.Unmarshal([]byte(p.aw("status", "--json")), &status))
	for _, claim := range status.Claims {
		if claim.ID == name {
			return claim
		}
	}
	return nil
}

// owner returns who has claimed a name, or "".
func (p *project) owner(name string) string {
	p.t.Helper()
	if claim := p.claim(name); claim != nil {
		return claim.Owner
	}
	return ""
}

func (p *project) write(path, content string) {
	p.t.Helper()
	must(p.t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(p.t, os.WriteFile(path, []byte(content), 0o666))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%.3000s", part, text)
		}
	}
}

func wantFile(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	if err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func wantAbsent(t *testing.T, path string) {
	t.Helper()
	if _, err := os.Lstat(path); !os.IsNotExist(err) {
		t.Errorf("%s should not exist (%v)", path, err)
	}
}

func wantOwner(t *testing.T, p *project, name, want string) {
	t.Helper()
	if got := p.owner(name); got != want {
		t.Errorf("the owner of %s is %q, want %q", name, got, want)
	}
}
