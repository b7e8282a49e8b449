//go:build clients && unix

package forges

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/activework/activework/internal/branch/forge"
)

func gitLabState(p *pull) string {
	if p.isOpen() {
		return "opened"
	}
	return string(p.state)
}

func (g gitLabAPI) squashes(p *pull) bool { return p.squash || g.alwaysSquashes }

func (g gitLabAPI) describe(p *pull) object {
	sourceID := upstreamID
	if p.from != upstream {
		sourceID = forkID
	}
	var approvers, reviewers, discussions []object
	if p.review == forge.Approved {
		approvers = []object{{"id": "gid://gitlab/User/2"}}
	}
	for i, r := range p.remarks {
		if r.file != "" {
			discussions = append(discussions, g.discussion(i, r))
			continue
		}
		interaction := object{"reviewState": "REQUESTED_CHANGES", "canUpdate": r.author == colleague}
		reviewers = append(reviewers, object{"username": r.author, "mergeRequestInteraction": interaction})
	}
	strategies := []string{}
	if g.hasQueue {
		strategies = []string{"merge_train"}
	}
	var strategy any
	if p.state == forge.Queued {
		strategy = "merge_train"
	}
	return object{
		"iid":                          strconv.Itoa(p.number),
		"webUrl":                       g.url(p),
		"state":                        gitLabState(p),
		"draft":                        p.state == forge.Draft,
		"autoMergeEnabled":             p.state == forge.Queued,
		"autoMergeStrategy":            strategy,
		"availableAutoMergeStrategies": strategies,
		"sourceBranch":                 p.branch,
		"targetBranch":                 p.base,
		"diffHeadSha":                  p.head,
		"detailedMergeStatus":          g.mergeStatus(p),
		"sourceProjectId":              sourceID,
		"targetProjectId":              upstreamID,
		"sourceProject":                object{"fullPath": g.currentName(p.from)},
		"approvedBy":                   g.connection(approvers),
		"reviewers":                    g.connection(reviewers),
		"discussions":                  g.connection(discussions),
		"squash":                       p.squash,
		"squashOnMerge":                g.squashes(p),
		"squashReadOnly":               g.alwaysSquashes,
		"hasCi":                        p.checks != forge.NoChecks,
		"headPipeline":                 g.pipeline(p),
	}
}

func (g gitLabAPI) mergeStatus(p *pull) string {
	switch {
	case p.mergeStatus != "":
		return p.mergeStatus
	case !p.isOpen():
		return "NOT_OPEN"
	case p.state == forge.Draft:
		return "DRAFT_STATUS"
	case p.conflicts:
		return "CONFLICT"
	case g.requiresUnit && p.checks == forge.Pending:
		return "CI_STILL_RUNNING"
	case g.requiresUnit && p.checks != forge.Passing:
		return "CI_MUST_PASS"
	case g.requiresResolved && p.hasOpenThread():
		return "DISCUSSIONS_NOT_RESOLVED"
	case p.review == forge.ChangesRequested:
		return "REQUESTED_CHANGES"
	case p.review == forge.ReviewRequired:
		return "NOT_APPROVED"
	}
	return "MERGEABLE"
}

// pipeline describes "lint" as a job that is allowed to fail, and does. GitLab hides a pipeline without an error.
func (g gitLabAPI) pipeline(p *pull) object {
	if p.checks == forge.NoChecks || g.deniesChecks {
		return nil
	}
	status := cmp.Or(p.checkStatus, map[forge.Checks]string{forge.Passing: "SUCCESS", forge.Pending: "RUNNING", forge.Failing: "FAILED"}[p.checks])
	jobs := []object{{"name": "lint", "status": "FAILED", "allowFailure": true}, {"name": "unit", "status": status, "allowFailure": false}}
	return object{"id": fmt.Sprintf("gid://gitlab/Ci::Pipeline/%d", p.number), "status": status, "project": object{"fullPath": p.from}, "jobs": g.connection(jobs)}
}

func (g gitLabAPI) discussion(index int, r remark) object {
	roles := map[string]any{colleague: "Developer", stranger: "Reporter"}
	var notes []object
	for _, said := range append([]remark{r}, r.replies...) {
		notes = append(notes, object{
			"body": said.text, "system": false, "internal": false, "maxAccessLevelOfAuthor": roles[said.author],
			"author": object{"username": said.author}, "position": object{"filePath": r.file, "newLine": r.line, "oldLine": nil},
		})
	}
	return object{"id": strconv.Itoa(index), "resolvable": true, "resolved": r.resolved, "notes": g.connection(notes)}
}
