//go:build clients && unix

package forges

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/dev/giteatest"
	"github.com/activework/activework/internal/dev/repotest"
)

// gitea is the real server. It is started when the first test needs it, and each test has a repository of its own there.
var (
	gitea       *giteatest.Server
	giteaFolder string
	startGitea  = sync.OnceValue(func() error {
		server, err := giteatest.New(giteaFolder)
		if err == nil {
			err = server.AddAccount(colleague)
		}
		if err == nil {
			err = server.Start()
		}
		if err == nil {
			gitea = server
		}
		return err
	})
)

// withGitea runs the tests, and then stops the server and deletes its folder.
type withGitea struct{ *testing.M }

func (m withGitea) Run() int {
	var err error
	if giteaFolder, err = os.MkdirTemp("", "aw-gitea-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(giteaFolder)
	code := m.M.Run()
	if gitea != nil {
		gitea.Stop()
	}
	return code
}

// giteaProject is a clone of a private repository on Gitea. Its owner is logged in through git's credential helper.
type giteaProject struct {
	*sandbox
	// name is OWNER/REPOSITORY.
	name string
}

var giteaRepositories atomic.Int64

func newGiteaProject(t *testing.T) *giteaProject {
	repotest.Must(t, startGitea())
	repository := fmt.Sprintf("app-%d", giteaRepositories.Add(1))
	p := &giteaProject{sandbox: newSandbox(t), name: giteatest.Writer + "/" + repository}
	repotest.Must(t, gitea.Ask(http.MethodPost, "user/repos", string(encode(object{"name": repository, "private": true, "auto_init": true, "default_branch": "main"}))))
	p.ask(giteatest.Writer, http.MethodPut, "/collaborators/"+colleague, object{"permission": "write"})
	p.ask(giteatest.Writer, http.MethodPut, "/collaborators/"+stranger, object{"permission": "read"})
	repotest.Must(t, gitea.SkipPushChecks(p.name))

	p.setenv("GIT_ALLOW_PROTOCOL", "http")
	p.setenv("GITEA_HOST", gitea.Host)
	repotest.Must(t, os.WriteFile(p.path(".gitconfig"), []byte("[credential]\nhelper = store\n"), 0o644))
	p.logIn(giteatest.Writer)
	p.git(p.root, "clone", "-q", "http://"+gitea.Host+"/"+p.name+".git", p.clone)
	return p
}

func (p *giteaProject) logIn(account string) {
	login := url.URL{Scheme: "http", User: url.UserPassword(account, giteatest.Password), Host: gitea.Host}
	repotest.Must(p.t, os.WriteFile(p.path(".git-credentials"), []byte(login.String()+"\n"), 0o600))
}

// ask makes a request below the repository's path.
func (p *giteaProject) ask(account, method, path string, body object) []byte {
	p.t.Helper()
	answer, err := gitea.AskAs(account, method, "repos/"+p.name+path, string(encode(body)))
	repotest.Must(p.t, err)
	return answer
}

func (p *giteaProject) pullPage(number int) pullPage {
	p.t.Helper()
	var found struct {
		URL                string `json:"html_url"`
		Title, Body, State string
		Draft, Merged      bool
		Base, Head         struct{ Label, SHA string }
	}
	repotest.Must(p.t, json.Unmarshal(p.ask(colleague, http.MethodGet, fmt.Sprintf("/pulls/%d", number), nil), &found))
	page := pullPage{url: found.URL, title: strings.TrimPrefix(found.Title, "WIP: "), body: found.Body, base: found.Base.Label, head: found.Head.SHA, state: forge.State(found.State)}
	switch {
	case found.Merged:
		page.state = forge.Merged
	case found.Draft:
		page.state = forge.Draft
	}
	return page
}

func (p *giteaProject) openPull(branch, base string) int {
	var opened struct{ Number int }
	repotest.Must(p.t, json.Unmarshal(p.ask(colleague, http.MethodPost, "/pulls", object{"title": "Theirs", "head": branch, "base": base}), &opened))
	return opened.Number
}

func (p *giteaProject) report(number int, result forge.Checks) {
	states := map[forge.Checks]string{forge.Passing: "success", forge.Pending: "pending", forge.Failing: "failure"}
	p.setStatus(p.pullPage(number).head, "unit", states[result])
}

func (p *giteaProject) setStatus(commit, name, state string) {
	p.ask(colleague, http.MethodPost, "/statuses/"+commit, object{"context": name, "state": state, "description": failureDescription})
}

func (p *giteaProject) protectTrunk(rules object) {
	rules["rule_name"] = "main"
	rules["enable_push"] = true
	p.ask(giteatest.Writer, http.MethodPost, "/branch_protections", rules)
}

func (p *giteaProject) requireUnit() {
	p.protectTrunk(object{"enable_status_check": true, "status_check_contexts": []string{"un*"}})
}

func (p *giteaProject) remark(number int, said remark) {
	review := object{"event": "REQUEST_CHANGES", "body": said.text}
	if said.file != "" {
		review = object{"event": "COMMENT", "comments": []object{{"path": said.file, "new_position": said.line, "body": said.text}}}
	}
	p.ask(said.author, http.MethodPost, fmt.Sprintf("/pulls/%d/reviews", number), review)
}

func (p *giteaProject) approve(number int) {
	p.ask(colleague, http.MethodPost, fmt.Sprintf("/pulls/%d/reviews", number), object{"event": "APPROVED"})
}
