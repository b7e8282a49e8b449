package forge_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/sys/shell"
	"github.com/activework/activework/internal/sys/text"
)

func TestParseAddressFindsTheForge(t *testing.T) {
	t.Setenv("GH_HOST", "Code.Example.com")
	t.Setenv("GITLAB_HOST", "https://lab.example.com/")
	t.Setenv("GITEA_HOST", "http://tea.example.com:3000/git")
	gitHub := forge.Repository{Kind: forge.GitHub, Host: "github.com", Path: "team/app"}
	gitLab := forge.Repository{Kind: forge.GitLab, Host: "gitlab.com", Path: "team/tools/app"}

	for address, want := range map[string]forge.Repository{
		"https://github.com/team/app.git":                    gitHub,
		"https://me:secret@GitHub.com/team/app/":             gitHub,
		"https://www.github.com/team/app":                    gitHub,
		"git@github.com:team/app.git":                        gitHub,
		"github.com:/team/app":                               gitHub,
		"ssh://git@ssh.github.com:443/team/app.git":          gitHub,
		"git@gitlab.com:team/tools/app.git":                  gitLab,
		"ssh://git@altssh.gitlab.com:443/team/tools/app.git": gitLab,

		"ssh://git@gitlab.example.com:2222/team/app.git": {Kind: forge.GitLab, Host: "gitlab.example.com", Path: "team/app"},
		"git@code.example.com:team/app.git":              {Kind: forge.GitHub, Host: "code.example.com", Path: "team/app"},
		"git@lab.example.com:team/app.git":               {Kind: forge.GitLab, Host: "lab.example.com", Path: "team/app"},

		"https://gitlab.example.com:8443/team/app": {Kind: forge.GitLab, Host: "gitlab.example.com", Port: "8443", Path: "team/app"},
		"https://gitlab.example.com:443/team/app":  {Kind: forge.GitLab, Host: "gitlab.example.com", Path: "team/app"},
		"git@codeberg.org:team/app.git":            {Kind: forge.Gitea, Host: "codeberg.org", Path: "team/app"},
		"https://forgejo.example.com/git/team/app": {Kind: forge.Gitea, Host: "forgejo.example.com", Subpath: "git", Path: "team/app"},
		"ssh://git@tea.example.com:2222/team/app":  {Kind: forge.Gitea, Host: "tea.example.com", Port: "3000", Subpath: "git", PlainHTTP: true, Path: "team/app"},
		"http://tea.example.com:4000/git/team/app": {Host: "tea.example.com", Port: "4000", PlainHTTP: true, Path: "git/team/app"},

		// A company's own server must never be taken for the public one.
		"git@gitlab:team/app.git":                {Host: "gitlab", Path: "team/app"},
		"git@gitlab-corp:team/app.git":           {Host: "gitlab-corp", Path: "team/app"},
		"https://gitlab-server/team/app.git":     {Host: "gitlab-server", Path: "team/app"},
		"git@github.com-eu.example.com:team/app": {Kind: forge.GitHub, Host: "github.com-eu.example.com", Path: "team/app"},
		"https://notgithub.com/team/app":         {Host: "notgithub.com", Path: "team/app"},

		"":                        {},
		"/srv/github.com/app.git": {},
		"../app:old":              {},
		"file:///srv/app.git":     {},
		`C:\repos\app`:            {},
		"C:/repos/app":            {},
	} {
		if got := forge.ParseAddress(address); got != want {
			t.Errorf("ParseAddress(%q) = %+v, want %+v", address, got, want)
		}
	}
}

func TestParsePullAddressFindsTheRepositoryAndNumber(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		address, path string
		number        int
	}{
		{"https://github.com/team/app/pull/12", "team/app", 12},
		{"https://github.com/team/app/pull/12/files#diff", "team/app", 12},
		{"https://github.com/team/pull/pull/12", "team/pull", 12},
		{"https://github.com/pull/7/pull/12", "pull/7", 12},
		{"https://gitlab.com/team/tools/app/-/merge_requests/3?tab=diffs", "team/tools/app", 3},
		{"https://gitea.example.com/team/app/pulls/5", "team/app", 5},
		{"https://github.com/team/app/issues/12", "", 0},
		{"https://github.com/team/app/pull/12x", "", 0},
		{"https://github.com/team/app/pull/99999999999999999999", "", 0},
		{"team/app/pull/12", "", 0},
	} {
		repo, number, ok := forge.ParsePullAddress(test.address)
		if repo.Path != test.path || number != test.number || ok != (test.number != 0) {
			t.Errorf("ParsePullAddress(%q) = %q, %d, %t, want %q, %d", test.address, repo.Path, number, ok, test.path, test.number)
		}
	}
}

func TestAnUnknownRepositoryIsNotADeletedFork(t *testing.T) {
	t.Parallel()
	if (forge.Repository{}).Is("") {
		t.Error("a repository with no path matches a pull request whose fork is gone")
	}
}

func TestAnSSHAliasIsResolved(t *testing.T) {
	if !shell.Installed("ssh") {
		t.Skip("this needs ssh")
	}
	settings := filepath.Join(t.TempDir(), "config")
	repotest.Must(t, os.WriteFile(settings, []byte(`
Host gitlab-corp gitlab.work
  HostName code.example.test
Host work
  HostName github.example.test
Host lab.example.test
  HostName 127.0.0.1
`), 0o600))
	t.Setenv("GIT_SSH_COMMAND", "ssh -F "+text.Quote(settings))
	t.Setenv("GITLAB_HOST", "lab.example.test")
	repo := repotest.New(t)
	repo.Run("git remote add origin none")
	for alias, want := range map[string]forge.Repository{
		"gitlab-corp":      {Host: "code.example.test", Path: "team/app"},
		"gitlab.work":      {Host: "code.example.test", Path: "team/app"},
		"work":             {Kind: forge.GitHub, Host: "github.example.test", Path: "team/app"},
		"lab.example.test": {Kind: forge.GitLab, Host: "lab.example.test", Path: "team/app"},
	} {
		repo.Run("git remote set-url origin git@" + alias + ":team/app.git")
		got, err := forge.Locate(t.Context(), repo.Open("me").Repo, "origin")
		repotest.Must(t, err)
		repotest.Equal(t, alias, got, want)
	}
}
