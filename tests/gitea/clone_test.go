//go:build clients && unix

package gitea

import (
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/front/api"
)

// clone stands for one machine. It has a home of its own, and nothing of the user's environment but the PATH.
type clone struct {
	t    *testing.T
	name string
	home string
	// dir is where commands run.
	dir string
}

// in returns the same clone, with commands run in another folder.
func (c *clone) in(dir string) *clone {
	moved := *c
	moved.dir = dir
	return &moved
}

// logIn stores a login where git's credential helper finds it.
func (c *clone) logIn(account, password string) {
	login := url.URL{Scheme: "http", User: url.UserPassword(account, password), Host: gitea.Host}
	c.write(filepath.Join(c.home, ".git-credentials"), login.String())
}

func (c *clone) logOut() {
	repotest.Must(c.t, os.Remove(filepath.Join(c.home, ".git-credentials")))
}

func (c *clone) write(path, content string) {
	c.t.Helper()
	repotest.Must(c.t, os.WriteFile(path, []byte(content+"\n"), 0o755))
}

// result is how a program has ended.
type result struct {
	code           int
	stdout, stderr string
}

// start starts a program, and returns the function that waits for it.
func (c *clone) start(program string, args ...string) (wait func() result) {
	c.t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir = c.dir
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + c.home, "AW_OWNER=" + c.name, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Me", "GIT_AUTHOR_EMAIL=me@example.com", "GIT_COMMITTER_NAME=Me", "GIT_COMMITTER_EMAIL=me@example.com",
	}
	repotest.Must(c.t, cmd.Start())
	return func() result {
		_ = cmd.Wait() // The exit code says it all.
		return result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
	}
}

// exits runs a program that must exit with a code.
func (c *clone) exits(code int, program string, args ...string) result {
	c.t.Helper()
	ended := c.start(program, args...)()
	if ended.code != code {
		c.t.Fatalf("in %s, %s %q exited %d, not %d:\n%s%s", c.name, program, args, ended.code, code, ended.stdout, ended.stderr)
	}
	return ended
}

// aw runs a command that must succeed.
func (c *clone) aw(args ...string) result {
	c.t.Helper()
	return c.exits(0, awPath, args...)
}

// git runs a command that must succeed, and returns its output.
func (c *clone) git(args ...string) string {
	c.t.Helper()
	return strings.TrimSpace(c.exits(0, "git", args...).stdout)
}

// commit commits one file, and returns the commit.
func (c *clone) commit(file, content string) string {
	c.t.Helper()
	c.write(filepath.Join(c.dir, file), content)
	c.git("add", file)
	c.git("commit", "-qm", "Write "+file)
	return c.git("rev-parse", "HEAD")
}

// worktree has aw make a worktree, and returns the clone with commands run there.
func (c *clone) worktree(name string, flags ...string) *clone {
	c.t.Helper()
	made := c.aw(append([]string{"worktree", name}, flags...)...)
	return c.in(strings.TrimSpace(made.stdout))
}

// onlyClaim returns what status says of the one claim that the clone knows of.
func (c *clone) onlyClaim(flags ...string) *api.ClaimStatus {
	c.t.Helper()
	printed := c.aw(append([]string{"status", "--json"}, flags...)...)
	claims := decode[api.Status](c.t, printed).Claims
	if len(claims) != 1 {
		c.t.Fatalf("%s knows of %d claims, not one:\n%s%s", c.name, len(claims), printed.stdout, printed.stderr)
	}
	return claims[0]
}

// wantNoWork checks that the clone has no worktree, branch or claim of its own.
func (c *clone) wantNoWork() {
	c.t.Helper()
	repotest.Equal(c.t, "branches of "+c.name, c.git("branch", "--format=%(refname:short)"), "main")
	repotest.Equal(c.t, "new files of "+c.name, c.git("ls-files", "--others", "--directory"), "")
	repotest.Equal(c.t, "checkouts of "+c.name, strings.Count(c.git("worktree", "list", "--porcelain"), "\nHEAD "), 1)
}

// decode reads the answer of a command that was given --json.
func decode[Answer any](t *testing.T, printed result) Answer {
	t.Helper()
	var answer Answer
	if err := json.Unmarshal([]byte(printed.stdout), &answer); err != nil {
		t.Fatalf("%v:\n%s%s", err, printed.stdout, printed.stderr)
	}
	return answer
}
