package forge

import (
	"fmt"
	"slices"
	"strings"
)

const gitLabFields = `iid webUrl state draft autoMergeEnabled autoMergeStrategy sourceBranch targetBranch diffHeadSha
	detailedMergeStatus sourceProjectId targetProjectId sourceProject { fullPath } approvedBy(first: 1) { nodes { id } }
	squashOnMerge squashReadOnly hasCi headPipeline { status %s } ` + gitLabReviewers

const gitLabReviewers = `reviewers { nodes { username mergeRequestInteraction { reviewState canUpdate } } }`

const gitLabJobNames = `jobs(statuses: [FAILED, RUNNING, PENDING], retried: false, first: 100) { nodes { name status allowFailure } }`

// gitLabBrief has only the status of the pipeline. gitLabDetailed names its jobs too.
var (
	gitLabBrief    = fmt.Sprintf(gitLabFields, "")
	gitLabDetailed = fmt.Sprintf(gitLabFields, gitLabJobNames)
)

// mergeTrain is the auto-merge strategy of a merge request that is on a merge train. The strategies that wait to
// join a train have this word in their names too.
const mergeTrain = "merge_train"

type gitLabPull struct {
	IID                                     int `json:"iid,string"`
	WebURL, State, DetailedMergeStatus      string
	Draft, AutoMergeEnabled                 bool
	AutoMergeStrategy                       string
	AvailableAutoMergeStrategies            []string
	SourceBranch, TargetBranch, DiffHeadSha string
	SourceProjectID, TargetProjectID        int
	SourceProject                           struct{ FullPath string }
	ApprovedBy                              page[struct{}]
	Reviewers                               page[gitLabReviewer]
	Squash, SquashOnMerge, SquashReadOnly   bool
	// HasCI is set even if the login may not read the pipeline, which is then nil.
	HasCI        bool
	HeadPipeline *gitLabPipeline
	Discussions  page[gitLabDiscussion]
}

type gitLabReviewer struct {
	Username                string
	MergeRequestInteraction struct {
		ReviewState string
		CanUpdate   bool
	}
}

// asksForChanges reports whether the reviewer has write access, and has asked for changes. Only GitLab's paid
// tiers block the merge for that.
func (r gitLabReviewer) asksForChanges() bool {
	return r.MergeRequestInteraction.ReviewState == "REQUESTED_CHANGES" && r.MergeRequestInteraction.CanUpdate
}

type gitLabPipeline struct {
	ID, Status string
	Project    struct{ FullPath string }
	Jobs       page[gitLabJob]
}

type gitLabJob struct {
	Name, Status string
	AllowFailure bool
}

func gitLabChecks(status string) Checks {
	switch status {
	case "SKIPPED":
		return NoChecks
	case "SUCCESS":
		return Passing
	case "FAILED", "CANCELED", "CANCELING":
		return Failing
	}
	return Pending
}

// unpassed names the jobs that make the pipeline fail or wait. If it knows none, it names the pipeline.
func (p gitLabPipeline) unpassed() []string {
	checks := gitLabChecks(p.Status)
	if checks != Failing && checks != Pending {
		return nil
	}
	var names []string
	for _, job := range p.Jobs.Nodes {
		if gitLabChecks(job.Status) == checks && !job.AllowFailure {
			names = append(names, job.Name)
		}
	}
	if len(names) == 0 {
		return []string{"the pipeline (" + strings.ToLower(p.Status) + ")"}
	}
	return names
}

func (p gitLabPull) pull(repo Repository) Pull {
	pull := Pull{
		Number: p.IID, URL: p.WebURL, Branch: p.SourceBranch, Base: p.TargetBranch, Head: p.DiffHeadSha,
		From: p.SourceProject.FullPath, State: Open, Checks: NoChecks, Review: NoReview,
		NeedsSync: p.DetailedMergeStatus == "CONFLICT" || p.DetailedMergeStatus == "NEED_REBASE",
	}
	if p.SourceProjectID == p.TargetProjectID { // The remote's address may have the name from before a rename.
		pull.From = repo.Path
	}
	switch {
	case p.State == "merged":
		pull.State = Merged
	case p.State == "closed":
		pull.State = Closed
	case p.State == "locked": // It is being merged.
		pull.State = Queued
	case p.AutoMergeEnabled && p.AutoMergeStrategy == mergeTrain:
		pull.State = Queued
	case p.Draft || p.DetailedMergeStatus == "DRAFT_STATUS":
		pull.State = Draft
	}
	switch {
	case p.DetailedMergeStatus == "REQUESTED_CHANGES" || slices.ContainsFunc(p.Reviewers.Nodes, gitLabReviewer.asksForChanges):
		pull.Review = ChangesRequested
	case p.DetailedMergeStatus == "NOT_APPROVED" || p.DetailedMergeStatus == "CODE_OWNERS_APPROVAL":
		pull.Review = ReviewRequired
	case len(p.ApprovedBy.Nodes) > 0:
		pull.Review = Approved
	}

	if p.SquashReadOnly {
		pull.Methods = methodsWhere(!p.SquashOnMerge, p.SquashOnMerge, false)
	}
	pull.Block, pull.Rule = gitLabBlock(p.DetailedMergeStatus)
	p.setChecks(&pull)
	return pull
}

func (p gitLabPull) setChecks(pull *Pull) {
	if p.HeadPipeline != nil {
		pull.Checks = gitLabChecks(p.HeadPipeline.Status)
		pull.Unpassed = p.HeadPipeline.unpassed()
	}
	if p.DetailedMergeStatus == "CI_MUST_PASS" || p.DetailedMergeStatus == "CI_STILL_RUNNING" {
		pull.expectChecks("the project requires a pipeline")
		if pull.Checks == Passing { // GitLab's verdict lags behind, or is about a newer pipeline.
			pull.Checks = Pending
		}
		pull.RequiredChecks, pull.RequiredUnpassed = pull.Checks, pull.Unpassed
	}
	if p.HasCI {
		pull.expectChecks("it has CI: its pipeline has not started, was skipped, or is hidden from this login")
	}
}

// gitLabBlock reads a detailedMergeStatus. That names only the first reason not to merge.
func gitLabBlock(status string) (block Block, rule string) {
	switch status {
	case "", "MERGEABLE", "NOT_OPEN", "DRAFT_STATUS", "CONFLICT", "NEED_REBASE", "CI_MUST_PASS", "CI_STILL_RUNNING",
		"NOT_APPROVED", "CODE_OWNERS_APPROVAL", "REQUESTED_CHANGES": // Other fields of a Pull stand for these.
		return "", ""
	case "PREPARING", "UNCHECKED", "CHECKING", "APPROVALS_SYNCING":
		return StillChecking, ""
	case "DISCUSSIONS_NOT_RESOLVED":
		return OpenThreads, ""
	case "EXTERNAL_STATUS_CHECKS":
		return UnmetRule, "its external status checks must pass"
	case "SECURITY_POLICIES_EVALUATING", "SECURITY_POLICY_PIPELINE_CHECK":
		return UnmetRule, "the security policies must finish their checks"
	case "MERGE_TIME":
		return UnmetRule, "it is set to merge only after a certain time"
	case "BLOCKED_STATUS":
		return BrokenRule, "a merge request that it depends on must be merged first"
	case "COMMITS_STATUS":
		return BrokenRule, "its branch is missing, or has no commits"
	case "JIRA_ASSOCIATION":
		return BrokenRule, "its title or description must name a Jira issue"
	case "TITLE_NOT_MATCHING":
		return BrokenRule, "its title must match the project's pattern"
	case "LOCKED_PATHS", "LOCKED_LFS_FILES":
		return BrokenRule, "it changes files that someone else has locked"
	case "SECURITY_POLICIES_VIOLATIONS", "POLICIES_DENIED":
		return BrokenRule, "it violates a security policy"
	}
	return BrokenRule, "GitLab says " + status
}
