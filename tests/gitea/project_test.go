//go:build clients && unix

package gitea

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/activework/activework/internal/claims/board"
	"github.com/activework/activework/internal/dev/repotest"
)

// claimsRef is the default of claims_ref.
const claimsRef = "refs/activework/claims"

// project is a private repository on the server that shares its claims, and a folder for its clones.
type project struct {
	t    *testing.T
	root string
	// name is OWNER/REPOSITORY.
	name string
	// observer is a clone in which aw never runs. It shows what the server has.
	observer *clone
}

func newProject(t *testing.T) *project {
	root := repotest.Folder(t)
	repository := filepath.Base(root)
	p := &project{t: t, root: root, name: writer + "/" + repository}
	repotest.Must(t, gitea.Ask(http.MethodPost, "user/repos", fmt.Sprintf(`{"name": %q, "private": true, "default_branch": "main"}`, repository)))

	p.observer = p.clone("observer")
	p.observer.git("symbolic-ref", "HEAD", "refs/heads/main")
	p.observer.commit(".activework.yaml", "claims_remote: origin")
	p.observer.git("push", "-q", "origin", "main")
	p.awaitFirstPush()
	return p
}

// awaitFirstPush waits until Gitea no longer counts the repository as empty, which it updates in the background.
// Until then it offers no pull requests.
func (p *project) awaitFirstPush() {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		answer, err := gitea.AskAs(writer, http.MethodGet, "repos/"+p.name, "")
		repotest.Must(p.t, err)
		var repository struct{ Empty bool }
		repotest.Must(p.t, json.Unmarshal(answer, &repository))
		if !repository.Empty {
			return
		}
	}
	p.t.Fatal("Gitea still counts the repository as empty")
}

// address is that of the repository. It has no login in it.
func (p *project) address() string { return "http://" + gitea.Host + "/" + p.name }

// clone returns a new clone that is logged in as the writer. Its claims have its name as their owner.
func (p *project) clone(name string) *clone {
	p.t.Helper()
	c := &clone{t: p.t, name: name, home: filepath.Join(p.root, name), dir: p.root}
	repotest.Home(p.t, c.home)
	c.write(filepath.Join(c.home, ".gitconfig"), "[credential]\nhelper = store")
	c.logIn(writer, password)

	dir := filepath.Join(c.home, "app")
	c.git("clone", "-q", p.address()+".git", dir)
	return c.in(dir)
}

// clones returns some new clones: c0, c1 and so on.
func (p *project) clones(count int) []*clone {
	p.t.Helper()
	var clones []*clone
	for i := range count {
		clones = append(clones, p.clone(fmt.Sprintf("c%d", i)))
	}
	return clones
}

// fetch gets a ref from the server, and returns its commit.
func (p *project) fetch(ref string) string {
	p.t.Helper()
	p.observer.git("fetch", "-q", "origin", ref)
	return p.observer.git("rev-parse", "FETCH_HEAD")
}

// board returns the shared claims and tasks as the server has them.
func (p *project) board() board.Board {
	p.t.Helper()
	file := p.observer.git("show", p.fetch(claimsRef)+":"+board.FileName)
	shared, err := board.Parse([]byte(file))
	repotest.Must(p.t, err)
	return shared
}

// wantClaims checks all the claims on the server, each as "NAME by OWNER", in any order.
func (p *project) wantClaims(want ...string) {
	p.t.Helper()
	var got []string
	for _, entry := range p.board().Claims {
		got = append(got, entry.ID+" by "+entry.Owner)
	}
	slices.Sort(got)
	slices.Sort(want)
	repotest.Equal(p.t, "claims on the server", strings.Join(got, ", "), strings.Join(want, ", "))
}
