package forge

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/activework/activework/internal/sys/shell"
)

// checkPulls reads each of a forge's answers, and compares the state, the review, the checks and NeedsSync.
func checkPulls[Node interface{ pull(Repository) Pull }](t *testing.T, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		answer, want := c[0], c[1]
		var node Node
		if err := json.Unmarshal([]byte(answer), &node); err != nil {
			t.Fatal(err)
		}
		pull := node.pull(Repository{})
		if got := fmt.Sprintf("%s %s %s %v %t", pull.State, pull.Review, pull.Checks, pull.Unpassed, pull.NeedsSync); got != want {
			t.Errorf("%s\n got: %s\nwant: %s", answer, got, want)
		}
	}
}

func TestGitHubsAnswersAreRead(t *testing.T) {
	t.Parallel()
	withRuns := func(commit string, runs ...string) string {
		return fmt.Sprintf(`{"state": "OPEN", "headRefOid": "head", "commits": {"nodes": [{"commit":
			{"oid": %q, "statusCheckRollup": {"state": "FAILURE", "contexts": {"nodes": [%s]}}}}]}}`, commit, strings.Join(runs, ","))
	}
	run := func(id int, workflow, event, conclusion string) string {
		return fmt.Sprintf(`{"databaseId": %d, "name": "test", "conclusion": %q,
			"checkSuite": {"id": "%[1]d", "workflowRun": {"event": %[3]q, "workflow": {"id": %[4]q}}}}`, id, conclusion, event, workflow)
	}
	checkPulls[gitHubPull](t, [][2]string{
		{`{"state": "MERGED", "reviewDecision": "APPROVED"}`, "merged approved none [] false"},
		{`{"state": "CLOSED", "isDraft": true}`, "closed none none [] false"},
		{`{"state": "OPEN", "isInMergeQueue": true}`, "queued none none [] false"},
		{`{"state": "OPEN", "isDraft": true, "reviewDecision": "REVIEW_REQUIRED"}`, "draft required none [] false"},
		{`{"state": "OPEN", "mergeable": "CONFLICTING", "reviewDecision": "CHANGES_REQUESTED"}`, "open changes_requested none [] true"},
		{withRuns("head", run(2, "ci", "push", "SUCCESS"), run(1, "ci", "push", "CANCELLED")), "open none passing [] false"},
		{withRuns("head", run(1, "ci", "push", "SUCCESS"), run(2, "ci", "push", "")), "open none pending [test] false"},
		{withRuns("head", run(1, "ci", "push", "FAILURE"), run(2, "docs", "push", "SUCCESS")), "open none failing [test] false"},
		{withRuns("head", run(1, "ci", "pull_request", "FAILURE"), run(2, "ci", "push", "SUCCESS")), "open none failing [test] false"},
		{withRuns("head", run(1, "ci", "push", "SUCCESS"), `{"context": "test", "state": "ERROR"}`), "open none failing [test] false"},
		{withRuns("earlier", run(1, "ci", "push", "SUCCESS")), "open none pending [] false"},
	})
}

func TestGitLabsAnswersAreRead(t *testing.T) {
	t.Parallel()
	const jobs = `{"nodes": [{"name": "test", "status": "FAILED"}, {"name": "flaky", "status": "FAILED", "allowFailure": true}]}`
	checkPulls[gitLabPull](t, [][2]string{
		{`{"state": "merged", "approvedBy": {"nodes": [{}]}}`, "merged approved none [] false"},
		{`{"state": "closed"}`, "closed none none [] false"},
		{`{"state": "locked"}`, "queued none none [] false"},
		{`{"state": "opened", "autoMergeEnabled": true, "autoMergeStrategy": "merge_train"}`, "queued none none [] false"},
		{`{"state": "opened", "autoMergeEnabled": true, "autoMergeStrategy": "add_to_merge_train_when_checks_pass"}`, "open none none [] false"},
		{`{"draft": true, "detailedMergeStatus": "NEED_REBASE"}`, "draft none none [] true"},
		{`{"detailedMergeStatus": "NOT_APPROVED", "approvedBy": {"nodes": [{}]}}`, "open required none [] false"},
		{`{"headPipeline": {"status": "FAILED", "jobs": ` + jobs + `}}`, "open none failing [test] false"},
		{`{"headPipeline": {"status": "MANUAL"}}`, "open none pending [the pipeline (manual)] false"},
		{`{"headPipeline": {"status": "SUCCESS"}, "detailedMergeStatus": "CI_STILL_RUNNING"}`, "open none pending [] false"},
	})
}

func TestFailuresAreExplained(t *testing.T) {
	t.Parallel()
	const notLoggedIn = "gh is not logged in to example.com, or its login has expired"
	gh := client{program: "gh", repo: Repository{Kind: GitHub, Host: "example.com"}}
	failed := errors.New("exit status 1")
	for _, c := range []struct {
		err                  error
		stderr, answer, want string
	}{
		{&shell.Exit{Code: needsLogin}, "", "", notLoggedIn},
		{failed, "gh: Bad credentials (HTTP 401)", "", notLoggedIn},
		{failed, "gh: HTTP 429\n", "", "the rate limit of example.com has been reached: HTTP 429"},
		{failed, "gh: Invalid\n", `{"message": "Invalid", "errors": [{"message": "No commits"}]}`, "gh failed: Invalid No commits"},
		{failed, "", "not JSON", "gh failed: exit status 1"},
	} {
		if got := gh.failure(c.err, c.stderr, response{body: []byte(c.answer)}).Error(); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestOnlySomeFailuresMayPass(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status int
		said   string
		want   bool
	}{
		{502, "HTTP 502", true},
		{403, "You have exceeded a secondary rate limit", true},
		{200, "Something went wrong while executing your query", true},
		{0, "read tcp: connection reset by peer", true},
		{0, "x509: certificate signed by unknown authority", false},
		{405, "the check timeout-test has failed", false},
	} {
		if _, got := MayPass(fmt.Errorf("ask: %w", explain(Repository{}, "gh", c.said, response{status: c.status}))); got != c.want {
			t.Errorf("%d %s: got %t", c.status, c.said, got)
		}
	}
}

func TestARateLimitsEndIsRead(t *testing.T) {
	t.Parallel()
	now := time.Unix(1000, 0)
	for headers, want := range map[string]int64{
		"Retry-After: 7": 1007,
		"Retry-After: Thu, 01 Jan 1970 00:20:00 GMT":           1200,
		"X-Ratelimit-Remaining: 0\r\nX-Ratelimit-Reset: 4000":  4000,
		"X-Ratelimit-Remaining: 12\r\nX-Ratelimit-Reset: 4000": 1060,
		"RateLimit-Reset: 1030":                                1030,
	} {
		answer := readResponse([]byte("a notice\nHTTP/2.0 429 Too Many Requests\n" + headers + "\r\n\r\n{}"))
		if got := resetTime(answer.header, now).Unix(); got != want || answer.status != 429 || string(answer.body) != "{}" {
			t.Errorf("%q: got %d from %+v, want %d", headers, got, answer, want)
		}
	}
}

func TestGiteasCommentsAreGroupedIntoThreads(t *testing.T) {
	t.Parallel()
	writer, stranger := giteaUser{ID: 1, Login: "w"}, giteaUser{ID: 2, Login: "s"}
	threads := giteaThreads([]giteaComment{
		{ID: 4, Path: "a", NewLine: 1, User: stranger, Body: "reply"},
		{ID: 1, Path: "a", NewLine: 1, User: writer, Body: "open"},
		{ID: 2, Path: "a", NewLine: 2, User: writer, Body: "resolved", Resolver: &writer},
		{ID: 5, Path: "a", NewLine: 2, User: writer, Body: "reply to that"},
		{ID: 3, Path: "b", OldLine: 9, User: writer, Body: "deleted"},
	}, map[int64]bool{writer.ID: true})
	if got, want := fmt.Sprint(threads), "[{a 1 false [{w open true} {s reply false}]} {b 9 false [{w deleted true}]}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
