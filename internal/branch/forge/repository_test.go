package forge_test

import (
	"testing"

	"github.com/activework/activework/internal/branch/forge"
)

func TestParseAddressFindsTheForge(t *testing.T) {
	t.Setenv("GH_HOST", "Code.Example.com")
	t.Setenv("GITLAB_HOST", "https://lab.example.com/")
	gitHub := forge.Repository{Kind: forge.GitHub, Host: "github.com", Path: "team/app"}
	gitLab := forge.Repository{Kind: forge.GitLab, Host: "gitlab.com", Path: "team/tools/app"}

	for address, want := range map[string]forge.Repository{
		"https://github.com/team/app.git":                    gitHub,
		"https://me:secret@GitHub.com/team/app/":             gitHub,
		"https://www.github.com/team/app":                    gitHub,
		"git@github.com:team/app.git":                        gitHub,
		"github.com:/team/app":                               gitHub,
		"ssh://git@ssh.github.com:443/team/app.git":          gitHub,
		"git@github.com-work:team/app.git":                   gitHub,
		"github-work:team/app":                               gitHub,
		"git@gitlab.com:team/tools/app.git":                  gitLab,
		"ssh://git@altssh.gitlab.com:443/team/tools/app.git": gitLab,

		"ssh://git@gitlab.example.com:2222/team/app.git": {Kind: forge.GitLab, Host: "gitlab.example.com", Path: "team/app"},
		"git@code.example.com:team/app.git":              {Kind: forge.GitHub, Host: "code.example.com", Path: "team/app"},
		"git@lab.example.com:team/app.git":               {Kind: forge.GitLab, Host: "lab.example.com", Path: "team/app"},

		// A company's own server must never be taken for the public one.
		"git@gitlab:team/app.git":                {Host: "gitlab", Path: "team/app"},
		"http://gitlab-server/team/app.git":      {Host: "gitlab-server", Path: "team/app"},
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
