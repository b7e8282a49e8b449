//go:build clients && unix

package gitea

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/front/api"
)

// reviewedProject is a project whose pull requests the test checks and reviews, while work runs in a clone.
type reviewedProject struct {
	*project
	me *clone
	// ended gets the result of work.
	ended chan result
}

// startWork runs work with pull requests on some specs. Each round's agent adds its feedback to the task's file.
func startWork(t *testing.T, specs map[string]string, flags ...string) *reviewedProject {
	p := &reviewedProject{project: newProject(t), ended: make(chan result, 1)}
	repotest.Must(t, gitea.SkipPushChecks(p.name))
	p.me = p.clone("me")
	dir := filepath.Join(p.root, "specs")
	repotest.Must(t, os.Mkdir(dir, 0o755))
	for id, content := range specs {
		p.me.write(filepath.Join(dir, id+".md"), content)
	}
	const agent = `{ echo "round $AW_ROUND"; cat "${AW_FEEDBACK:-/dev/null}"; } >> $AW_TASK.txt`
	args := []string{"GITEA_HOST=" + gitea.Host, awPath, "work", dir, "--parallel=1", "--pr", "--wait=1m", "--merge", "--json", "--agent", agent}
	wait := p.me.start("env", append(args, flags...)...)
	go func() { p.ended <- wait() }()
	return p
}

type pullRequest struct {
	Head struct{ SHA string }
	Base struct{ Ref string }
}

// awaitPush waits until a pull request is at another commit than the old one.
func (p *reviewedProject) awaitPush(number int, old string) (pull pullRequest) {
	p.t.Helper()
	for {
		answer, err := gitea.AskAs(writer, http.MethodGet, fmt.Sprintf("repos/%s/pulls/%d", p.name, number), "")
		if err == nil && json.Unmarshal(answer, &pull) == nil && pull.Head.SHA != old {
			return pull
		}
		select {
		case ended := <-p.ended:
			p.t.Fatalf("work ended early:\n%s%s", ended.stdout, ended.stderr)
		case <-time.After(200 * time.Millisecond):
		}
	}
}

func (p *reviewedProject) report(pull pullRequest, state string) {
	p.t.Helper()
	status := fmt.Sprintf(`{"context": "unit", "state": %q, "description": "quota_test.go:7 fails"}`, state)
	repotest.Must(p.t, gitea.Ask(http.MethodPost, "repos/"+p.name+"/statuses/"+pull.Head.SHA, status))
}

// wantAllMerged waits for work to succeed, and returns its answer.
func (p *reviewedProject) wantAllMerged() api.Work {
	p.t.Helper()
	ended := <-p.ended
	if ended.code != 0 {
		p.t.Fatalf("work exited %d:\n%s%s", ended.code, ended.stdout, ended.stderr)
	}
	repotest.Equal(p.t, "branches", p.me.git("branch", "--format=%(refname:short)"), "main")
	repotest.Equal(p.t, "linked worktrees", strings.Count(p.me.git("worktree", "list"), "\n"), 0)
	p.wantClaims()
	for _, after := range decode[api.Status](p.t, p.me.aw("status", "--json")).Tasks {
		repotest.Equal(p.t, after.ID+" is merged", after.Merged, true)
	}
	return decode[api.Work](p.t, ended)
}

func TestATaskAnswersItsCheckAndItsReviewAndIsMerged(t *testing.T) {
	t.Parallel()
	p := startWork(t, map[string]string{"quota": "# Add quotas"}, "--rounds=2")

	first := p.awaitPush(1, "")
	p.report(first, "failure")
	second := p.awaitPush(1, first.Head.SHA)
	const review = `{"event": "COMMENT", "comments": [{"path": "quota.txt", "new_position": 1, "body": "Use the helper"}]}`
	repotest.Must(t, gitea.Ask(http.MethodPost, "repos/"+p.name+"/pulls/1/reviews", review))
	p.report(second, "success")
	p.report(p.awaitPush(1, second.Head.SHA), "success")

	repotest.Equal(t, "rounds", len(p.wantAllMerged().Tasks[0].Rounds), 3)
	landed := p.observer.git("show", p.fetch("refs/heads/main")+":quota.txt")
	repotest.Contains(t, landed, "quota_test.go:7 fails")
	repotest.Equal(t, "times that the comment was sent", strings.Count(landed, "Use the helper"), 1)
}

func TestTasksAreStackedAndLandFromTheBottom(t *testing.T) {
	t.Parallel()
	p := startWork(t, map[string]string{"low": "# Low", "top": "---\ndepends_on: low\n---\n# Top"})

	low, top := p.awaitPush(1, ""), p.awaitPush(2, "") // With one slot, the first cannot be holding it.
	repotest.Equal(t, "base of the second pull request", top.Base.Ref, "low")
	p.report(top, "success")
	p.report(low, "success")
	p.report(p.awaitPush(2, top.Head.SHA), "success")

	p.wantAllMerged()
	repotest.Equal(t, "files on trunk", p.observer.git("ls-tree", "--name-only", p.fetch("refs/heads/main")), ".activework.yaml\nlow.txt\ntop.txt")
}
