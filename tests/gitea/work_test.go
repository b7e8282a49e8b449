//go:build clients && unix

package gitea

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/activework/activework/internal/dev/repotest"
)

// agent notes who runs which task. It does not end a or c before the other has
// begun, so two clones that run one task at a time must split them.
const agent = `notes=$(dirname "$0")
echo "$AW_TASK" >> "$notes/ran"
until grep -qx a "$notes/ran" && grep -qx c "$notes/ran"; do sleep 0.05; done
touch "$AW_TASK.txt"`

func TestTwoClonesSplitSpecsAndBuildOnEachOthersWork(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	specs := filepath.Join(p.root, "specs")
	repotest.Must(t, os.Mkdir(specs, 0o755))
	p.observer.write(filepath.Join(specs, "a.md"), "A")
	p.observer.write(filepath.Join(specs, "b.md"), "---\ndepends_on: [a, c]\n---\nB")
	p.observer.write(filepath.Join(specs, "c.md"), "C")
	p.observer.write(filepath.Join(p.root, "agent"), agent)

	var waits []func() result
	for _, c := range p.clones(2) {
		waits = append(waits, c.start(awPath, "work", specs, "--parallel=1", "--push", "--timeout=2m", "--agent", "sh "+filepath.Join(p.root, "agent")))
	}
	for _, wait := range waits {
		if ended := wait(); ended.code != 0 {
			t.Errorf("work exited %d:\n%s%s", ended.code, ended.stdout, ended.stderr)
		}
	}

	notes, err := os.ReadFile(filepath.Join(p.root, "ran"))
	repotest.Must(t, err)
	ran := strings.Fields(string(notes))
	slices.Sort(ran)
	repotest.Equal(t, "tasks that ran", strings.Join(ran, " "), "a b c")

	shared := p.board()
	if shared.TaskNamed("a").Clone == shared.TaskNamed("c").Clone {
		t.Errorf("a and c did not run in different clones: %+v", shared.Tasks)
	}
	for _, id := range ran {
		repotest.Equal(t, "recorded tip of "+id, shared.TaskNamed(id).Tip, p.fetch("refs/heads/"+id))
	}
	files := p.observer.git("ls-tree", "--name-only", p.fetch("refs/heads/b"))
	repotest.Equal(t, "files on b", files, ".activework.yaml\na.txt\nb.txt\nc.txt")
	p.wantClaims()
}

func TestATaskIsRecordedOnlyTogetherWithItsBranch(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	c := p.clone("first")
	spec := filepath.Join(p.root, "a.md")
	c.write(spec, "A")
	repotest.Must(t, gitea.Ask(http.MethodPost, "repos/"+p.name+"/branch_protections", `{"rule_name": "a", "enable_push": false}`))

	refused := c.exits(1, awPath, "work", spec, "--parallel", "--push", "--agent", "touch a.txt")

	repotest.Contains(t, refused.stdout, "was not pushed")
	repotest.Equal(t, "recorded tasks", len(p.board().Tasks), 0)
	p.wantClaims("a by first")

	repotest.Must(t, gitea.Ask(http.MethodDelete, "repos/"+p.name+"/branch_protections/a", ""))
	c.aw("work", spec, "--parallel", "--push", "--agent", "false")
	repotest.Equal(t, "recorded tip", p.board().TaskNamed("a").Tip, p.fetch("refs/heads/a"))
	p.wantClaims()
}
