//go:build clients && unix

package forges

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/activework/activework/internal/branch/forge"
)

func gitHubState(p *pull) string {
	if p.isOpen() {
		return "OPEN"
	}
	return strings.ToUpper(string(p.state))
}

func (g gitHubAPI) describe(p *pull) object {
	mergeable := "MERGEABLE"
	if p.conflicts {
		mergeable = "CONFLICTING"
	}
	decisions := map[forge.Review]any{forge.Approved: "APPROVED", forge.ChangesRequested: "CHANGES_REQUESTED", forge.ReviewRequired: "REVIEW_REQUIRED"}
	var threads, reviews []object
	for i, r := range p.remarks {
		switch {
		case r.file != "":
			threads = append(threads, g.thread(p, i))
		case r.author == colleague: // aw asks only for the reviews of writers.
			reviews = append(reviews, object{"state": "CHANGES_REQUESTED", "body": r.text, "author": object{"login": r.author}})
		}
	}
	var queue object
	if g.hasQueue {
		queue = object{"configuration": object{"mergeMethod": "SQUASH"}}
	}
	return object{
		"id":                       strconv.Itoa(p.number),
		"number":                   p.number,
		"url":                      g.url(p),
		"state":                    gitHubState(p),
		"isDraft":                  p.state == forge.Draft,
		"isInMergeQueue":           p.state == forge.Queued,
		"isMergeQueueEnabled":      g.hasQueue,
		"mergeQueue":               queue,
		"isCrossRepository":        p.from != upstream,
		"mergeable":                mergeable,
		"mergeStateStatus":         g.mergeStatus(p),
		"headRefName":              p.branch,
		"baseRefName":              p.base,
		"baseRef":                  g.rules(),
		"baseRepository":           object{"mergeCommitAllowed": !g.alwaysSquashes, "rebaseMergeAllowed": !g.alwaysSquashes, "squashMergeAllowed": true},
		"headRefOid":               p.head,
		"reviewDecision":           decisions[p.review],
		"latestOpinionatedReviews": g.connection(reviews),
		"reviewThreads":            g.connection(threads),
		"headRepository":           object{"nameWithOwner": g.currentName(p.from)},
		"commits":                  g.connection([]object{{"commit": object{"oid": p.head, "statusCheckRollup": g.rollup(p)}}}),
	}
}

func (g gitHubAPI) mergeStatus(p *pull) string {
	switch {
	case p.mergeStatus != "":
		return p.mergeStatus
	case p.conflicts:
		return "DIRTY"
	case p.review == forge.ReviewRequired, g.requiresUnit && p.checks != forge.Passing, g.requiresResolved && p.hasOpenThread():
		return "BLOCKED"
	case p.checks == forge.Failing || p.checks == forge.Pending:
		return "UNSTABLE"
	}
	return "CLEAN"
}

// rules has the required check in a ruleset, and the rule for threads in classic protection.
func (g gitHubAPI) rules() object {
	var rules []object
	if g.requiresUnit {
		rules = []object{{"parameters": object{"__typename": "RequiredStatusChecksParameters", "requiredStatusChecks": []object{{"context": "unit"}}}}}
	}
	classic := object{"requiredStatusCheckContexts": nil, "requiresConversationResolution": g.requiresResolved}
	return object{"refUpdateRule": classic, "rules": g.connection(rules)}
}

// rollup describes "lint" as a commit status, and "unit" as a check run. As on GitHub, its sum counts replaced runs.
func (g gitHubAPI) rollup(p *pull) any {
	switch {
	case g.deniesChecks:
		return forbidden{}
	case p.checks == forge.NoChecks:
		return nil
	}
	sum := map[forge.Checks]string{forge.Passing: "SUCCESS", forge.Pending: "PENDING", forge.Failing: "FAILURE"}[p.checks]
	unit := map[forge.Checks]string{forge.Passing: "SKIPPED", forge.Pending: "IN_PROGRESS", forge.Failing: "TIMED_OUT"}[p.checks]
	contexts := []object{gitHubStatus("lint", "SUCCESS")}
	for id := range p.earlierRuns {
		sum = "FAILURE"
		contexts = append(contexts, g.run(id+1, "CANCELLED"))
	}
	if state, isStatus := strings.CutPrefix(p.checkStatus, "status "); isStatus {
		contexts = append(contexts, gitHubStatus("unit", state))
	} else {
		contexts = append(contexts, g.run(p.earlierRuns+1, cmp.Or(p.checkStatus, unit)))
	}
	return object{"state": sum, "contexts": g.connection(contexts)}
}

func gitHubStatus(name, state string) object {
	return object{"__typename": "StatusContext", "context": name, "state": state, "description": nil, "targetUrl": nil}
}

// run describes a run of "unit". Its state is a conclusion, or the status of a run that has none yet.
func (g gitHubAPI) run(id int, state string) object {
	var conclusion any = state
	if slices.Contains([]string{"REQUESTED", "QUEUED", "IN_PROGRESS", "WAITING", "PENDING"}, state) {
		conclusion = nil
	}
	workflowRun := object{"event": "pull_request", "workflow": object{"id": "W1", "name": "CI"}}
	note := object{"annotationLevel": "FAILURE", "path": "quota.go", "message": "over the quota", "location": object{"start": object{"line": 7}}}
	return object{
		"__typename": "CheckRun", "databaseId": id, "name": "unit", "conclusion": conclusion,
		"title": failureDescription, "summary": nil, "detailsUrl": nil, "annotations": g.connection([]object{note}),
		"checkSuite": object{"id": strconv.Itoa(id), "app": object{"slug": "github-actions"}, "workflowRun": workflowRun},
	}
}

func (g gitHubAPI) thread(p *pull, index int) object {
	r := p.remarks[index]
	var comments []object
	for _, said := range append([]remark{r}, r.replies...) {
		comments = append(comments, object{
			"body": said.text, "isMinimized": false, "author": object{"__typename": "User", "login": said.author}, "editor": nil,
			"pullRequestReview": object{"authorCanPushToRepository": said.author == colleague},
		})
	}
	return object{
		"__typename": "PullRequestReviewThread", "id": fmt.Sprintf("thread %d %d", p.number, index),
		"isResolved": r.resolved, "path": r.file, "line": nil, "originalLine": r.line, "comments": g.connection(comments),
	}
}
