package forge

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"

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
	withChecks := func(commit, state string) string {
		const checks = `[{"name": "test", "conclusion": "FAILURE"}, {"context": "lint", "state": "PENDING"}, {"name": "docs", "conclusion": "SKIPPED"}]`
		return fmt.Sprintf(`{"state": "OPEN", "headRefOid": "head", "commits": {"nodes": [{"commit":
			{"oid": %q, "statusCheckRollup": {"state": %q, "contexts": {"nodes": %s}}}}]}}`, commit, state, checks)
	}
	checkPulls[gitHubPull](t, [][2]string{
		{`{"state": "MERGED", "reviewDecision": "APPROVED"}`, "merged approved none [] false"},
		{`{"state": "CLOSED", "isDraft": true}`, "closed none none [] false"},
		{`{"state": "OPEN", "isInMergeQueue": true}`, "queued none none [] false"},
		{`{"state": "OPEN", "isDraft": true, "reviewDecision": "REVIEW_REQUIRED"}`, "draft required none [] false"},
		{`{"state": "OPEN", "mergeable": "CONFLICTING", "reviewDecision": "CHANGES_REQUESTED"}`, "open changes_requested none [] true"},
		{withChecks("head", "SUCCESS"), "open none passing [] false"},
		{withChecks("head", "FAILURE"), "open none failing [test] false"},
		{withChecks("head", "PENDING"), "open none pending [lint] false"},
		{withChecks("head", "UNHEARD_OF"), "open none failing [test] false"},
		{withChecks("earlier", "SUCCESS"), "open none pending [] false"},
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
		{`{"headPipeline": {"status": "SUCCESS"}, "detailedMergeStatus": "PREPARING"}`, "open none pending [] false"},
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
		if got := gh.failure(c.err, c.stderr, []byte(c.answer)).Error(); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
