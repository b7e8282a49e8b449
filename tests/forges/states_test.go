//go:build clients && unix

package forges

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/sys/git"
)

// verdicts is a program that judges the pull requests of the branches that it is given, in one call, and prints
// a line for each. With --head it prints the head of one pull request instead.
func verdicts() {
	must := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx := context.Background()
	local, err := git.Open(ctx, ".", git.Caller{})
	must(err)
	repo, err := forge.Locate(ctx, local, "origin")
	must(err)
	hub, err := forge.Connect(ctx, repo, local, "origin")
	must(err)
	if os.Args[1] == "--head" {
		number, err := strconv.Atoi(os.Args[2])
		must(err)
		pull, err := hub.Numbered(ctx, number)
		must(err)
		fmt.Println(pull.Head)
		return
	}
	pulls, err := hub.OfBranches(ctx, os.Args[1:])
	must(err)
	for _, pull := range pulls {
		verdict := forge.Judge(pull, forge.Terms{})
		fmt.Printf("%s: %s\n", pull.Branch, strings.TrimSpace(string(verdict.Decision)+" "+string(verdict.Cause)))
	}
}

// schema has, for each verdict, the values of a forge's enums that must lead to it.
type schema struct{ mergeStatuses, checkStatuses map[string][]string }

var schemas = map[string]schema{
	gitHub.program: {
		// MergeStateStatus
		mergeStatuses: map[string][]string{
			"merge":           {"CLEAN", "HAS_HOOKS", "UNSTABLE"},
			"wait settling":   {"UNKNOWN"},
			"wait rule_unmet": {"BLOCKED", "A_NEW_VALUE"},
			"refuse behind":   {"BEHIND", "DIRTY"},
			"refuse draft":    {"DRAFT"},
		},
		// CheckConclusionState, CheckStatusState and StatusState
		checkStatuses: map[string][]string{
			"merge":              {"SUCCESS", "NEUTRAL", "SKIPPED", "status SUCCESS"},
			"wait checks_run":    {"REQUESTED", "QUEUED", "IN_PROGRESS", "WAITING", "PENDING", "status PENDING", "status EXPECTED"},
			"refuse checks_fail": {"ACTION_REQUIRED", "TIMED_OUT", "CANCELLED", "FAILURE", "STARTUP_FAILURE", "STALE", "status ERROR", "status FAILURE", "A_NEW_VALUE"},
		},
	},
	gitLab.program: {
		// DetailedMergeStatus, less NOT_OPEN
		mergeStatuses: map[string][]string{
			"merge":                 {"MERGEABLE"},
			"wait settling":         {"UNCHECKED", "CHECKING", "PREPARING", "APPROVALS_SYNCING"},
			"wait checks_run":       {"CI_MUST_PASS", "CI_STILL_RUNNING"},
			"wait approval_missing": {"NOT_APPROVED", "CODE_OWNERS_APPROVAL"},
			"wait rule_unmet":       {"EXTERNAL_STATUS_CHECKS", "MERGE_TIME", "SECURITY_POLICIES_EVALUATING", "SECURITY_POLICY_PIPELINE_CHECK"},
			"refuse behind":         {"CONFLICT", "NEED_REBASE"},
			"refuse draft":          {"DRAFT_STATUS"},
			"refuse threads_open":   {"DISCUSSIONS_NOT_RESOLVED"},
			"refuse changes_asked":  {"REQUESTED_CHANGES"},
			"refuse rule_unmet": {
				"BLOCKED_STATUS", "COMMITS_STATUS", "JIRA_ASSOCIATION", "LOCKED_PATHS", "LOCKED_LFS_FILES",
				"POLICIES_DENIED", "SECURITY_POLICIES_VIOLATIONS", "TITLE_NOT_MATCHING", "A_NEW_VALUE",
			},
		},
		// PipelineStatusEnum
		checkStatuses: map[string][]string{
			"merge":               {"SUCCESS"},
			"wait checks_missing": {"SKIPPED"},
			"wait checks_run":     {"CREATED", "WAITING_FOR_RESOURCE", "PREPARING", "WAITING_FOR_CALLBACK", "PENDING", "RUNNING", "MANUAL", "SCHEDULED", "A_NEW_VALUE"},
			"refuse checks_fail":  {"FAILED", "CANCELING", "CANCELED"},
		},
	},
}

func TestEveryStateInTheSchemaHasItsVerdict(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		head := p.tip(upstream, "main")
		var branches, want []string
		add := func(verdict string, added pull) {
			added.number = len(p.pulls) + 1
			added.branch = strings.TrimSpace(added.mergeStatus + " / " + added.checkStatus)
			added.from, added.base, added.head = upstream, "main", head
			added.state, added.checks, added.lagging = forge.Open, forge.Passing, true
			p.pulls = append(p.pulls, &added)
			branches = append(branches, added.branch)
			want = append(want, added.branch+": "+verdict+"\n")
		}
		for verdict, values := range schemas[p.program].mergeStatuses {
			for _, value := range values {
				add(verdict, pull{mergeStatus: value})
			}
		}
		for verdict, values := range schemas[p.program].checkStatuses {
			for _, value := range values {
				add(verdict, pull{checkStatus: value})
			}
		}

		judged := p.run("verdicts", branches...)
		repotest.Equal(t, "errors", judged.stderr, "")
		repotest.Equal(t, "requests", p.requests, 1)
		got := slices.Collect(strings.Lines(judged.stdout))
		for _, line := range want {
			if !slices.Contains(got, line) {
				t.Errorf("want %q in:\n%s", line, judged.stdout)
			}
		}
	})
}
