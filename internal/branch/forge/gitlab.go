package forge

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/activework/activework/internal/sys/problem"
)

// gitLab is a project on GitLab.
type gitLab struct{ client }

const gitLabFields = `iid webUrl state draft autoMergeEnabled autoMergeStrategy sourceBranch targetBranch diffHeadSha
	detailedMergeStatus sourceProjectId targetProjectId sourceProject { fullPath } approvedBy(first: 1) { nodes { id } }
	headPipeline { status %s }`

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
	HeadPipeline                            *gitLabPipeline
}

type gitLabPipeline struct {
	Status string
	Jobs   page[gitLabJob]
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
	case p.Draft:
		pull.State = Draft
	}
	switch {
	case p.DetailedMergeStatus == "REQUESTED_CHANGES":
		pull.Review = ChangesRequested
	case p.DetailedMergeStatus == "NOT_APPROVED":
		pull.Review = ReviewRequired
	case len(p.ApprovedBy.Nodes) > 0:
		pull.Review = Approved
	}

	if p.HeadPipeline != nil {
		pull.Checks = gitLabChecks(p.HeadPipeline.Status)
		pull.Unpassed = p.HeadPipeline.unpassed()
	}
	// In these states GitLab has not noticed a push yet, or waits for a required pipeline or external check.
	awaited := []string{"PREPARING", "CI_MUST_PASS", "CI_STILL_RUNNING", "EXTERNAL_STATUS_CHECKS"}
	if pull.Checks != Failing && slices.Contains(awaited, p.DetailedMergeStatus) {
		pull.Checks = Pending
	}
	return pull
}

type gitLabProject struct {
	ID            string
	MergeRequests page[gitLabPull]
	MergeRequest  *gitLabPull
}

func (g gitLab) project(ctx context.Context, fields string) (gitLabProject, error) {
	query := fmt.Sprintf("query { project(fullPath: %s) { %s } }", quoted(g.repo.Path), fields)
	data, err := ask[struct{ Project *gitLabProject }](ctx, g.client, query)
	if err != nil {
		return gitLabProject{}, err
	}
	if data.Project == nil {
		return gitLabProject{}, g.notFound("project " + g.repo.Path)
	}
	return *data.Project, nil
}

// list returns the merge requests that some arguments select.
func (g gitLab) list(ctx context.Context, filter string) ([]Pull, error) {
	nodes, err := allPages(func(after string) (page[gitLabPull], error) {
		project, err := g.project(ctx, fmt.Sprintf("mergeRequests(%s, first: 100%s) { nodes { %s } %s }", filter, after, gitLabBrief, pageInfo))
		return project.MergeRequests, err
	})
	return pullsOf(g.repo, nodes), err
}

func (g gitLab) OfBranches(ctx context.Context, branches []string) ([]Pull, error) {
	if len(branches) == 0 {
		return nil, nil
	}
	names, _ := json.Marshal(branches)
	return g.list(ctx, "sourceBranches: "+string(names))
}

func (g gitLab) Into(ctx context.Context, base string) ([]Pull, error) {
	return g.list(ctx, "targetBranches: ["+quoted(base)+"], state: opened")
}

// mergeRequest reads some fields of one merge request.
func (g gitLab) mergeRequest(ctx context.Context, number int, fields string) (gitLabPull, error) {
	project, err := g.project(ctx, fmt.Sprintf(`mergeRequest(iid: "%d") { %s }`, number, fields))
	if err != nil {
		return gitLabPull{}, err
	}
	if project.MergeRequest == nil {
		return gitLabPull{}, g.notFound(fmt.Sprintf("merge request %d", number))
	}
	return *project.MergeRequest, nil
}

func (g gitLab) Numbered(ctx context.Context, number int) (Pull, error) {
	found, err := g.mergeRequest(ctx, number, gitLabDetailed)
	if err != nil {
		return Pull{}, err
	}
	return found.pull(g.repo), nil
}

type gitLabProposal struct {
	Title   string `json:"title,omitempty"`
	Body    string `json:"description,omitempty"`
	Branch  string `json:"source_branch,omitempty"`
	Base    string `json:"target_branch,omitempty"`
	Project int    `json:"target_project_id,omitempty"`
}

type gitLabCreated struct {
	Number int    `json:"iid"`
	URL    string `json:"web_url"`
}

func mergeRequestsOf(repo Repository) string {
	return "projects/" + url.PathEscape(repo.Path) + "/merge_requests"
}

func (g gitLab) Create(ctx context.Context, p Proposal) (Pull, error) {
	body := gitLabProposal{Title: p.Title, Body: p.Body, Branch: p.Branch, Base: p.Base}
	if p.Draft {
		body.Title = "Draft: " + body.Title
	}
	if !g.repo.Is(p.From.Path) { // A fork opens the merge request, and names the target project by its id.
		project, err := g.project(ctx, "id")
		if err != nil {
			return Pull{}, err
		}
		if body.Project, err = strconv.Atoi(path.Base(project.ID)); err != nil {
			return Pull{}, fmt.Errorf("read the id of %s: %w", g.repo.Path, err)
		}
	}
	created, err := send[gitLabCreated](ctx, g.client, "POST", mergeRequestsOf(p.From), body)
	return p.opened(created.Number, created.URL), err
}

func (g gitLab) Edit(ctx context.Context, number int, p Proposal) error {
	body := gitLabProposal{Title: p.Title, Body: p.Body, Base: p.Base}
	if p.Draft && p.Title != "" { // On GitLab, only the title marks a draft.
		body.Title = "Draft: " + body.Title
	}
	_, err := send[gitLabCreated](ctx, g.client, "PUT", fmt.Sprintf("%s/%d", mergeRequestsOf(g.repo), number), body)
	return err
}

type gitLabMerge struct {
	Head   string `json:"sha"`
	Squash *bool  `json:"squash,omitempty"`
}

// Merge joins the merge train if there is one. GitLab's plain merge would skip the train.
func (g gitLab) Merge(ctx context.Context, pull Pull, method Method) error {
	body := gitLabMerge{Head: pull.Head}
	if method == Rebase {
		return problem.New(problem.Usage, problem.BadUsage, "on GitLab the project's settings say whether a merge is a fast-forward: leave out --rebase")
	}
	if method != DefaultMethod {
		body.Squash = new(method == Squash)
	}
	found, err := g.mergeRequest(ctx, pull.Number, "availableAutoMergeStrategies")
	if err != nil {
		return err
	}
	verb := "PUT"
	endpoint := fmt.Sprintf("%s/%d/merge", mergeRequestsOf(g.repo), pull.Number)
	if slices.ContainsFunc(found.AvailableAutoMergeStrategies, func(strategy string) bool { return strings.Contains(strategy, mergeTrain) }) {
		verb = "POST"
		endpoint = fmt.Sprintf("projects/%s/merge_trains/merge_requests/%d", url.PathEscape(g.repo.Path), pull.Number)
	}
	_, err = send[json.RawMessage](ctx, g.client, verb, endpoint, body)
	return err
}
