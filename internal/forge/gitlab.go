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

	"github.com/activework/activework/internal/problem"
)

// gitLab is a project on GitLab.
type gitLab struct{ client }

const gitLabFields = `iid webUrl state draft autoMergeEnabled sourceBranch targetBranch diffHeadSha detailedMergeStatus
	sourceProject { fullPath } approvedBy(first: 1) { nodes { id } } headPipeline { status }`

type gitLabPull struct {
	IID                                     int `json:"iid,string"`
	WebURL, State, DetailedMergeStatus      string
	Draft, AutoMergeEnabled                 bool
	SourceBranch, TargetBranch, DiffHeadSha string
	SourceProject                           struct{ FullPath string }
	ApprovedBy                              page[struct{}]
	HeadPipeline                            *struct{ Status string }
}

func (p gitLabPull) pull() Pull {
	pull := Pull{
		Number: p.IID, URL: p.WebURL, Branch: p.SourceBranch, Base: p.TargetBranch, Head: p.DiffHeadSha,
		From: p.SourceProject.FullPath, State: Open, Checks: NoChecks, Review: NoReview,
	}
	switch {
	case p.State == "merged":
		pull.State = Merged
	case p.State == "closed":
		pull.State = Closed
	case p.AutoMergeEnabled || p.State == "locked": // It is locked while it is being merged.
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

	switch {
	case p.DetailedMergeStatus == "PREPARING": // It has not caught up with a push.
		pull.Checks = Pending
	case p.HeadPipeline == nil || p.HeadPipeline.Status == "SKIPPED":
	case p.HeadPipeline.Status == "SUCCESS":
		pull.Checks = Passing
	default:
		pull.Checks = Pending
		if slices.Contains([]string{"FAILED", "CANCELED", "CANCELING"}, p.HeadPipeline.Status) {
			pull.Checks = Failing
		}
		pull.Unpassed = []string{"the pipeline (" + strings.ToLower(p.HeadPipeline.Status) + ")"}
	}
	return pull
}

type gitLabProject struct {
	ID            string
	MergeRequests page[gitLabPull]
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
		project, err := g.project(ctx, fmt.Sprintf("mergeRequests(%s, first: 100%s) { nodes { %s } %s }", filter, after, gitLabFields, pageInfo))
		return project.MergeRequests, err
	})
	return pullsOf(nodes), err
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

func (g gitLab) Numbered(ctx context.Context, number int) (Pull, error) {
	pulls, err := g.list(ctx, fmt.Sprintf(`iids: ["%d"]`, number))
	if err != nil {
		return Pull{}, err
	}
	if len(pulls) == 0 {
		return Pull{}, g.notFound(fmt.Sprintf("merge request %d", number))
	}
	return pulls[0], nil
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
	if !g.repo.Is(p.From.Path) { // It is opened in the fork, which names its target by number.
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
	if p.Draft && p.Title != "" { // The title is what makes it one.
		body.Title = "Draft: " + body.Title
	}
	_, err := send[gitLabCreated](ctx, g.client, "PUT", fmt.Sprintf("%s/%d", mergeRequestsOf(g.repo), number), body)
	return err
}

type gitLabMerge struct {
	Head   string `json:"sha"`
	Squash *bool  `json:"squash,omitempty"`
}

func (g gitLab) Merge(ctx context.Context, pull Pull, method Method) error {
	body := gitLabMerge{Head: pull.Head}
	if method == Rebase {
		return problem.New(problem.Usage, problem.BadUsage, "on GitLab the project's settings say whether a merge is a fast-forward: leave out --rebase")
	}
	if method != DefaultMethod {
		body.Squash = new(method == Squash)
	}
	_, err := send[gitLabCreated](ctx, g.client, "PUT", fmt.Sprintf("%s/%d/merge", mergeRequestsOf(g.repo), pull.Number), body)
	return err
}
