package forge

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/activework/activework/internal/sys/git"
)

// standInForGitea serves what the real server in the end-to-end tests cannot be made to say.
func standInForGitea(t *testing.T, handler http.HandlerFunc) gitea {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	repo := parseAddress(server.URL + "/sub/team/app").repository(Gitea)
	return gitea{giteaClient: giteaClient{repo: repo, login: git.Credential{Password: "dummy-token"}}}
}

func TestGiteasLoginIsNeitherShownNorRedirected(t *testing.T) {
	t.Parallel()
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another server was asked") }))
	defer elsewhere.Close()
	g := standInForGitea(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/1") {
			http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
			return
		}
		http.Error(w, fmt.Sprintf(`{"message": "bad header %s"}`, r.Header.Get("Authorization")), http.StatusBadGateway)
	})
	for number, want := range map[int]string{1: "it redirects to " + elsewhere.URL, 2: "bad header token [hidden] (HTTP 502)"} {
		if _, err := g.Numbered(t.Context(), number); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestGiteasLogIsFoundByTheJobsPage(t *testing.T) {
	t.Parallel()
	answers := map[string]string{
		"/commits/head/status":  `{"statuses": [{"context": "CI / unit", "status": "failure", "target_url": "/sub/team/app/actions/runs/2/jobs/1"}]}`,
		"/actions/runs":         `{"total_count": 2, "workflow_runs": [{"id": 1, "html_url": "/actions/runs/12"}, {"id": 70, "html_url": "/actions/runs/2"}]}`,
		"/actions/runs/70/jobs": `{"total_count": 2, "jobs": [{"id": 1, "html_url": "/actions/runs/2/jobs/0"}, {"id": 81, "html_url": "/actions/runs/2/jobs/1"}]}`,
		"/actions/jobs/81/logs": strings.Repeat("noise\n", logKept) + "2026-01-01T00:00:00.0000000Z FAIL with dummy-token",
	}
	g := standInForGitea(t, func(w http.ResponseWriter, r *http.Request) {
		answer := answers[strings.TrimPrefix(r.URL.Path, "/sub/api/v1/repos/team/app")]
		if r.FormValue("page") == "2" {
			answer = "{}"
		}
		_, _ = io.WriteString(w, answer)
	})
	pull := Pull{Head: "head"}
	failed, err := g.FailedChecks(t.Context(), pull)
	if err != nil || len(failed) != 1 || failed[0].URL != g.repo.webAddress()+"/team/app/actions/runs/2/jobs/1" {
		t.Fatalf("got %+v, %v", failed, err)
	}
	log, err := g.Log(t.Context(), pull, failed[0])
	if err != nil || len(log) > logKept || !strings.HasSuffix(log, "noise\nFAIL with [hidden]") {
		t.Errorf("got %d bytes that end in %q, and %v", len(log), log[max(0, len(log)-60):], err)
	}
}
