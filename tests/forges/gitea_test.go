//go:build clients && unix

package forges

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/dev/giteatest"
	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/sys/problem"
)

func onGitea(t *testing.T) (*giteaProject, scene) {
	t.Parallel()
	p := newGiteaProject(t)
	return p, scene{p.sandbox, p}
}

func TestGiteaAFailureOnAnyPageOfChecksCounts(t *testing.T) {
	p, s := onGitea(t)
	head := p.git(s.start("api"), "rev-parse", "HEAD")
	s.aw("pr", "api")
	p.setStatus(head, "first", "failure")
	for i := range 54 {
		p.setStatus(head, fmt.Sprintf("check %d", i), "success")
	}
	p.setStatus(head, "last", "error")
	message := s.fails(problem.Checks, "finish", "api").Message
	repotest.Contains(t, message, "first")
	repotest.Contains(t, message, "last")
}

func TestGiteaAMergedPullRequestDoesNotVouchForALaterPush(t *testing.T) {
	p, s := onGitea(t)
	dir := s.start("api")
	s.aw("pr", "api")
	repotest.Contains(t, s.killedAt("merge requested", "finish", "api", "--squash"), "killed at")
	merged := p.git(dir, "rev-parse", "HEAD")
	later := p.commit(dir, "later.txt", "After the merge")
	p.git(dir, "push", "-q")

	repotest.Equal(t, "the head that Gitea gives", p.pullPage(1).head, later)
	repotest.Contains(t, s.fails(problem.Unlanded, "finish", "api").Message, "1 commit that the pull request 1 lacks")
	repotest.Equal(t, "head read by number", s.run("verdicts", "--head", "1").stdout, merged+"\n")
	repotest.Equal(t, "remote branch", s.remoteTip("api"), later)
}

func TestGiteaNamesItsRules(t *testing.T) {
	p, s := onGitea(t)
	p.protectTrunk(object{"block_on_outdated_branch": true, "required_approvals": 1})
	s.start("api")
	s.aw("pr", "api")
	repotest.Contains(t, s.fails(problem.Checks, "finish", "api").Message, "needs an approving review")
	p.approve(1)

	p.commit(p.clone, "news.txt", "News")
	p.git(p.clone, "push", "-q")
	repotest.Equal(t, "hint in a dry run", s.fails(problem.Conflict, "finish", "api", "--dry-run").Hint, "aw sync api")
	p.logIn(colleague) // A writer cannot read that rule, and learns of it from the merge.
	repotest.Equal(t, "hint for a writer", s.fails(problem.Conflict, "finish", "api").Hint, "aw sync api")
	p.logIn(stranger)
	repotest.Contains(t, s.fails(problem.Checks, "finish", "api").Message, "this login is not allowed to merge into main")
}

func TestGiteaAConflictIsNotWaitedForEvenAfterARename(t *testing.T) {
	p, s := onGitea(t)
	s.start("api")
	p.commit(p.clone, "api.txt", "Something else")
	p.git(p.clone, "push", "-q")
	p.ask(giteatest.Writer, http.MethodPatch, "", object{"name": path.Base(p.name) + "-renamed"})
	s.aw("pr", "api")
	repotest.Equal(t, "hint", s.fails(problem.Conflict, "finish", "api", "--wait=1m").Hint, "aw sync api")
}

func TestGiteaAForkOpensItsPullRequest(t *testing.T) {
	p, s := onGitea(t)
	p.ask(stranger, http.MethodPost, "/forks", object{})
	p.logIn(stranger)
	p.git(p.clone, "remote", "add", "fork", "http://"+gitea.Host+"/"+stranger+"/"+path.Base(p.name))
	p.git(p.clone, "config", "remote.pushDefault", "fork")
	s.commit(strings.TrimSpace(s.aw("worktree", "fix/a#1").stdout), "fix.txt", "A fix")
	printed := s.aw("pr", "fix/a#1").stdout
	repotest.Equal(t, "output", printed, p.pullPage(1).url+"\n")
	repotest.Equal(t, "output of a repeat", s.aw("pr", "fix/a#1").stdout, printed)
}

func TestGiteasTokenGoesOnlyToItsHost(t *testing.T) {
	p, s := onGitea(t)
	s.start("api")
	const badToken = "0123456789abcdef0123456789abcdef01234567"
	p.setenv("GITEA_TOKEN", badToken)
	refused := s.try("pr", "api")
	repotest.Contains(t, refused.stderr, "renew GITEA_TOKEN")
	wantNone(t, refused.stdout+refused.stderr, badToken, giteatest.Password)

	// The same host on another port is another server, so the credential helper's login is used.
	p.git(p.clone, "config", forge.KindSetting, "forgejo")
	p.setenv("GITEA_HOST", "127.0.0.1")
	s.aw("pr", "api")

	answer, err := gitea.AskAs(giteatest.Writer, http.MethodPost, "users/"+giteatest.Writer+"/tokens", `{"name": "aw", "scopes": ["write:repository"]}`)
	repotest.Must(t, err)
	var made struct{ SHA1 string }
	repotest.Must(t, json.Unmarshal(answer, &made))
	p.setenv("GITEA_HOST", "http://"+gitea.Host+"/")
	p.setenv("GITEA_TOKEN", made.SHA1)
	s.aw("finish", "api", "--dry-run")
}
