package forge

import "slices"

const gitHubFields = `number url state isDraft isInMergeQueue isCrossRepository
	headRefName baseRefName headRefOid reviewDecision headRepository { nameWithOwner } `

// gitHubVerdictFields are what Judge needs, apart from the checks. A branch has classic protection, or rulesets, or both.
const gitHubVerdictFields = `mergeable mergeStateStatus
	latestOpinionatedReviews(writersOnly: true, first: 100) { nodes { state } }
	reviewThreads(first: 100) { nodes { isResolved } }
	mergeQueue { configuration { mergeMethod } }
	baseRepository { mergeCommitAllowed squashMergeAllowed rebaseMergeAllowed }
	baseRef {
		refUpdateRule { requiredStatusCheckContexts requiresConversationResolution }
		rules(first: 100) { nodes { parameters {
			... on RequiredStatusChecksParameters { requiredStatusChecks { context } }
			... on PullRequestParameters { requiredReviewThreadResolution } } } } } `

// gitHubBrief asks only for the overall result of the checks, which uses less of the rate limit.
var (
	gitHubBrief    = gitHubFields + gitHubCommitWith("")
	gitHubDetailed = gitHubFields + gitHubVerdictFields + gitHubCommitWith(gitHubContexts("", gitHubCheckFields))
)

type gitHubPull struct {
	Number                                     int
	URL, State, ReviewDecision                 string
	Mergeable, MergeStateStatus                string
	IsDraft, IsInMergeQueue, IsCrossRepository bool
	HeadRefName, BaseRefName, HeadRefOid       string
	HeadRepository                             struct{ NameWithOwner string }
	Commits                                    page[struct{ Commit gitHubCommit }]
	LatestOpinionatedReviews                   page[gitHubReview]
	ReviewThreads                              page[gitHubThread]
	MergeQueue                                 struct{ Configuration struct{ MergeMethod string } }
	BaseRepository                             struct{ MergeCommitAllowed, SquashMergeAllowed, RebaseMergeAllowed bool }
	BaseRef                                    gitHubRules
}

type gitHubReview struct {
	State, Body string
	Author      gitHubActor
}

func (r gitHubReview) asksForChanges() bool { return r.State == "CHANGES_REQUESTED" }

type gitHubRules struct {
	RefUpdateRule struct {
		RequiredStatusCheckContexts    []string
		RequiresConversationResolution bool
	}
	Rules page[struct {
		Parameters struct {
			RequiredStatusChecks           []struct{ Context string }
			RequiredReviewThreadResolution bool
		}
	}]
}

// required returns the checks that must pass, and whether threads must be resolved.
func (r gitHubRules) required() (checks []string, resolvedThreads bool) {
	checks = slices.Clone(r.RefUpdateRule.RequiredStatusCheckContexts)
	resolvedThreads = r.RefUpdateRule.RequiresConversationResolution
	for _, rule := range r.Rules.Nodes {
		for _, check := range rule.Parameters.RequiredStatusChecks {
			checks = append(checks, check.Context)
		}
		resolvedThreads = resolvedThreads || rule.Parameters.RequiredReviewThreadResolution
	}
	return checks, resolvedThreads
}

// lastCommit returns the last commit that GitHub lists, or an empty one.
func (p gitHubPull) lastCommit() gitHubCommit {
	if len(p.Commits.Nodes) == 0 {
		return gitHubCommit{}
	}
	return p.Commits.Nodes[0].Commit
}

func (p gitHubPull) pull(repo Repository) Pull {
	pull := Pull{
		Number: p.Number, URL: p.URL, Branch: p.HeadRefName, Base: p.BaseRefName, Head: p.HeadRefOid,
		From: p.HeadRepository.NameWithOwner, State: Open, Review: NoReview, Block: p.block(), Methods: p.methods(),
		NeedsSync: p.Mergeable == "CONFLICTING" || p.MergeStateStatus == "DIRTY" || p.MergeStateStatus == "BEHIND",
	}
	if !p.IsCrossRepository { // The remote's address may have the name from before a rename.
		pull.From = repo.Path
	}
	switch {
	case p.State == "MERGED":
		pull.State = Merged
	case p.State != "OPEN":
		pull.State = Closed
	case p.IsInMergeQueue:
		pull.State = Queued
	case p.IsDraft || p.MergeStateStatus == "DRAFT":
		pull.State = Draft
	}
	switch { // There is a reviewDecision only where reviews are required.
	case p.ReviewDecision == "CHANGES_REQUESTED" || slices.ContainsFunc(p.LatestOpinionatedReviews.Nodes, gitHubReview.asksForChanges):
		pull.Review = ChangesRequested
	case p.ReviewDecision == "REVIEW_REQUIRED":
		pull.Review = ReviewRequired
	case p.ReviewDecision == "APPROVED" || slices.ContainsFunc(p.LatestOpinionatedReviews.Nodes, func(r gitHubReview) bool { return r.State == "APPROVED" }):
		pull.Review = Approved
	}
	p.setChecks(&pull)
	return pull
}

// block reads GitHub's own verdict. That says BLOCKED for any rule that is not met, and never says which.
func (p gitHubPull) block() Block {
	switch p.MergeStateStatus {
	case "", "CLEAN", "HAS_HOOKS", "UNSTABLE", "DRAFT", "DIRTY", "BEHIND":
		return ""
	case "UNKNOWN":
		return StillChecking
	}
	_, mustResolve := p.BaseRef.required()
	if mustResolve && slices.ContainsFunc(p.ReviewThreads.Nodes, func(thread gitHubThread) bool { return !thread.IsResolved }) {
		return OpenThreads
	}
	return UnmetRule
}

func (p gitHubPull) methods() []Method {
	if queued := p.MergeQueue.Configuration.MergeMethod; queued != "" {
		return methodsWhere(queued == "MERGE", queued == "SQUASH", queued == "REBASE")
	}
	allowed := p.BaseRepository
	return methodsWhere(allowed.MergeCommitAllowed, allowed.SquashMergeAllowed, allowed.RebaseMergeAllowed)
}

func (p gitHubPull) setChecks(pull *Pull) {
	last := p.lastCommit()
	if last.OID != p.HeadRefOid { // GitHub has not caught up with a push.
		pull.Checks = Pending
		return
	}
	var reported []check
	if rollup := last.StatusCheckRollup; rollup != nil {
		for _, run := range newestRuns(rollup.Contexts.Nodes) {
			reported = append(reported, check{run.name(), run.result()})
		}
		if len(reported) == 0 { // The sum counts replaced runs too, so it serves only where the runs were not asked for.
			reported = []check{{"see its page", gitHubChecks(rollup.State)}}
		}
	}
	required, _ := p.BaseRef.required()
	if pull.Block == "" && p.MergeStateStatus != "" { // GitHub is content, so no check that it requires is in the way.
		pull.Checks, pull.Unpassed = sumUp(reported)
		if len(required) > 0 {
			pull.expectChecks(pull.Base + " requires some")
		}
	} else {
		pull.setChecks(reported, required, func(requirement, name string) bool { return requirement == name })
	}
	if p.MergeStateStatus == "UNSTABLE" {
		pull.expectChecks("GitHub says that some have not passed")
	}
}
