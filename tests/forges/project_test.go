//go:build clients && unix

package forges

import (
	"cmp"
	"net/http"
	"os"
	"os/exec"
	"testing"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/dev/repotest"
)

// project is a clone of a repository on a stand-in.
type project struct{ *standIn }

func newProject(t *testing.T, product product) *project {
	if _, err := exec.LookPath(product.program); err != nil {
		t.Fatalf("these tests need the real %s: %v", product.program, err)
	}
	box := newSandbox(t)
	p := &project{standIn: &standIn{product: product, sandbox: box, pageSize: 100}}
	proxy := serveThroughProxy(t, p.host, cmp.Or(p.port, "443"), p.path("certificate.pem"), http.StripPrefix(p.subpath, p.standIn))
	p.paused = &p.mutex
	p.mutex.Lock()
	t.Cleanup(p.mutex.Unlock)
	p.setenv("HTTPS_PROXY", proxy)
	p.setenv("HTTP_PROXY", proxy)
	p.setenv("SSL_CERT_FILE", p.path("certificate.pem"))
	p.setenv(p.tokenVariable, token)

	// Git reaches the bare repositories as folders, under the forge's address.
	settings := "[init]\ndefaultBranch = main\n[url \"" + p.path("server") + "/\"]\ninsteadOf = " + p.webAddress() + "/\n"
	repotest.Must(t, os.WriteFile(p.path(".gitconfig"), []byte(settings), 0o644))
	p.git(p.root, "init", "-q", "--bare", p.bare(upstream))
	p.git(p.root, "clone", "-q", p.address(upstream), p.clone)
	p.commit(p.clone, "README", "An app")
	p.git(p.clone, "push", "-qu", "origin", "main")
	return p
}

func (p *project) address(repository string) string {
	return p.webAddress() + "/" + repository + ".git"
}

// addFork makes the fork, and a remote of that name.
func (p *project) addFork() {
	p.git(p.root, "clone", "-q", "--bare", p.bare(upstream), p.bare(fork))
	p.git(p.clone, "remote", "add", "fork", p.address(fork))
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
