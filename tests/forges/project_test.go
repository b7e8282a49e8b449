//go:build clients && unix

package forges

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/sys/problem"
)

// project is a clone of a repository on a stand-in.
type project struct {
	*standIn
	clone string
}

func newProject(t *testing.T, product product) *project {
	box := newSandbox(t)
	p := &project{standIn: &standIn{product: product, sandbox: box, pageSize: 100}, clone: box.path("app")}
	proxy := serveThroughProxy(t, p.host, p.path("certificate.pem"), p.standIn)
	p.mutex.Lock()
	t.Cleanup(p.mutex.Unlock)
	p.setenv("HTTPS_PROXY", proxy)
	p.setenv("HTTP_PROXY", proxy)
	p.setenv("SSL_CERT_FILE", p.path("certificate.pem"))
	p.setenv(p.tokenVariable, token)

	// Git reaches the bare repositories as folders, under the forge's address.
	settings := "[init]\ndefaultBranch = main\n[url \"" + p.path("server") + "/\"]\ninsteadOf = https://" + p.host + "/\n"
	repotest.Must(t, os.WriteFile(p.path(".gitconfig"), []byte(settings), 0o644))
	p.git(p.root, "init", "-q", "--bare", p.bare(upstream))
	p.git(p.root, "clone", "-q", p.address(upstream), p.clone)
	p.commit(p.clone, "README", "An app")
	p.git(p.clone, "push", "-qu", "origin", "main")
	return p
}

func (p *project) address(repository string) string {
	return "https://" + p.host + "/" + repository + ".git"
}

// addFork makes the fork, and a remote of that name.
func (p *project) addFork() {
	p.git(p.root, "clone", "-q", "--bare", p.bare(upstream), p.bare(fork))
	p.git(p.clone, "remote", "add", "fork", p.address(fork))
}

// result is how a run of aw has ended. The code is -1 after a signal.
type result struct {
	code           int
	stdout, stderr string
}

// try runs aw in the clone, with the stand-in free to answer.
func (p *project) try(args ...string) result {
	var stdout, stderr strings.Builder
	cmd := p.command(p.clone, "aw", args...)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	repotest.Must(p.t, cmd.Start())
	p.mutex.Unlock()
	_ = cmd.Wait() // The exit code says it all.
	p.mutex.Lock()
	return result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// aw runs a command that must succeed.
func (p *project) aw(args ...string) result {
	p.t.Helper()
	ended := p.try(args...)
	if ended.code != 0 {
		p.t.Fatalf("aw %q exited %d:\n%s%s", args, ended.code, ended.stdout, ended.stderr)
	}
	return ended
}

// fails runs a command that must fail with a code, and returns its error.
func (p *project) fails(code problem.Code, args ...string) *api.Error {
	p.t.Helper()
	ended := p.try(append(args, "--json")...)
	var answer api.Failure
	repotest.Must(p.t, json.Unmarshal([]byte(ended.stdout), &answer))
	if ended.code == 0 || answer.Error == nil || answer.Error.Code != code {
		p.t.Fatalf("aw %q exited %d, and not with %q:\n%s%s", args, ended.code, code, ended.stdout, ended.stderr)
	}
	return answer.Error
}

// status returns what status says of one worktree.
func (p *project) status(name string, flags ...string) api.WorktreeStatus {
	p.t.Helper()
	var status api.Status
	repotest.Must(p.t, json.Unmarshal([]byte(p.aw(append([]string{"status", "--json"}, flags...)...).stdout), &status))
	for _, worktree := range status.Worktrees {
		if worktree.Name == name {
			return worktree
		}
	}
	p.t.Fatalf("status has no %s", name)
	return api.WorktreeStatus{}
}

// start makes a worktree with one commit, of NAME.txt, and returns its folder.
func (p *project) start(name string, flags ...string) string {
	p.t.Helper()
	dir := strings.TrimSpace(p.aw(append([]string{"worktree", name}, flags...)...).stdout)
	p.commit(dir, name+".txt", "The work of "+name)
	return dir
}

// propose starts a worktree, and has aw open its pull request.
func (p *project) propose(name string, flags ...string) (dir string, opened *pull) {
	p.t.Helper()
	dir = p.start(name, flags...)
	p.aw("pr", name)
	return dir, p.newest()
}

func (p *project) newest() *pull {
	p.t.Helper()
	if len(p.pulls) == 0 {
		p.t.Fatal("no pull request was opened")
	}
	return p.pulls[len(p.pulls)-1]
}

// colleaguePushes commits one file on top of a branch of upstream, pushes that to a branch of a repository, and returns the commit.
func (p *project) colleaguePushes(onTopOf, repository, branch, file string) string {
	dir := p.path("colleague")
	defer os.RemoveAll(dir)
	p.git(p.root, "clone", "-q", "--branch", onTopOf, p.bare(upstream), dir)
	commit := p.commit(dir, file, "A colleague's work")
	p.git(dir, "push", "-qf", p.bare(repository), "HEAD:refs/heads/"+branch)
	return commit
}

// colleagueOpens opens a pull request for a branch that has been pushed.
func (p *project) colleagueOpens(from, branch, base string) *pull {
	opened, err := p.open(pull{title: "Theirs", from: from, branch: branch, base: base})
	repotest.Must(p.t, err)
	return opened
}

// wantGone checks that the worktree, the claim and the local branch are gone.
func (p *project) wantGone(dir, name string) {
	p.t.Helper()
	if _, err := os.Stat(dir); !os.IsNotExist(err) {
		p.t.Errorf("%s is still there: %v", dir, err)
	}
	repotest.Equal(p.t, "local branch", p.git(p.clone, "branch", "--list", name), "")
	var status api.Status
	repotest.Must(p.t, json.Unmarshal([]byte(p.aw("status", "--json").stdout), &status))
	for _, claim := range status.Claims {
		if claim.ID == name {
			p.t.Errorf("%s is still claimed", name)
		}
	}
}

// wantFinished checks that the work is on trunk, and that its branch is gone everywhere.
func (p *project) wantFinished(dir string, merged *pull) {
	p.t.Helper()
	repotest.Equal(p.t, "state", merged.state, forge.Merged)
	repotest.Equal(p.t, "file on trunk", p.git(p.bare(upstream), "show", "main:"+merged.branch+".txt"), "The work of "+merged.branch)
	repotest.Equal(p.t, "remote branch", p.tip(merged.from, merged.branch), "")
	p.wantGone(dir, merged.branch)
}

// wantUntouched checks that a pull request is not merged, and that its branch and worktree are there.
func (p *project) wantUntouched(dir string, open *pull) {
	p.t.Helper()
	repotest.Equal(p.t, "files on trunk", p.git(p.bare(upstream), "ls-tree", "--name-only", "main", open.branch+".txt"), "")
	repotest.Equal(p.t, "branch in the worktree", p.git(dir, "branch", "--show-current"), open.branch)
	if p.tip(open.from, open.branch) == "" {
		p.t.Errorf("the remote has lost %s", open.branch)
	}
}
