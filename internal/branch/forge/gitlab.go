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
type gitLab struct {
	client
	local clone
}

type gitLabProject struct {
	ID            string
	MergeRequests page[gitLabPull]
	MergeRequest  *gitLabPull
	Recent        page[gitLabPull]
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

// gitLabRecent asks whether the last merge requests had pipelines.
var gitLabRecent = fmt.Sprintf("recent: mergeRequests(state: merged, first: %d) { nodes { headPipeline { status } } }", recentPulls)

// list returns the merge requests that some arguments select.
func (g gitLab) list(ctx context.Context, filter string) ([]Pull, error) {
	var recent []gitLabPull
	nodes, err := allPages(func(after string) (page[gitLabPull], error) {
		project, err := g.project(ctx, fmt.Sprintf("mergeRequests(%s, first: 100%s) { nodes { %s } %s } %s", filter, after, gitLabBrief, pageInfo, gitLabRecent))
		recent = project.Recent.Nodes
		return project.MergeRequests, err
	})
	if err != nil {
		return nil, err
	}
	return g.describe(ctx, nodes, recent)
}

// describe converts merge requests, and looks for signs of CI.
func (g gitLab) describe(ctx context.Context, nodes, recent []gitLabPull) ([]Pull, error) {
	pulls := pullsOf(g.repo, nodes)
	if slices.ContainsFunc(recent, func(merged gitLabPull) bool { return merged.HeadPipeline != nil }) {
		for i := range pulls {
			pulls[i].expectChecks(recentPullsHadChecks)
		}
	}
	return pulls, g.local.expectChecksByFile(ctx, pulls, ".gitlab-ci.yml")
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

// withMergeRequest reads some fields of one merge request, and some more of the project.
func (g gitLab) withMergeRequest(ctx context.Context, number int, fields, projectFields string) (gitLabProject, error) {
	project, err := g.project(ctx, fmt.Sprintf(`mergeRequest(iid: "%d") { %s } %s`, number, fields, projectFields))
	if err == nil && project.MergeRequest == nil {
		err = g.notFound(fmt.Sprintf("merge request %d", number))
	}
	return project, err
}

// mergeRequest reads some fields of one merge request.
func (g gitLab) mergeRequest(ctx context.Context, number int, fields string) (gitLabPull, error) {
	project, err := g.withMergeRequest(ctx, number, fields, "")
	if err != nil {
		return gitLabPull{}, err
	}
	return *project.MergeRequest, nil
}

func (g gitLab) Numbered(ctx context.Context, number int) (Pull, error) {
	project, err := g.withMergeRequest(ctx, number, gitLabDetailed, gitLabRecent)
	if err != nil {
		return Pull{}, err
	}
	pulls, err := g.describe(ctx, []gitLabPull{*project.MergeRequest}, project.Recent.Nodes)
	return pulls[0], err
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
	Squash bool   `json:"squash,omitempty"`
}

// gitLabSquash is a merge request's own choice, and what the project's settings make of that.
type gitLabSquash struct {
	Squash        bool `json:"squash"`
	SquashOnMerge bool `json:"squash_on_merge,omitempty"`
}

// Merge joins the merge train if there is one. GitLab's plain merge would skip the train.
func (g gitLab) Merge(ctx context.Context, pull Pull, method Method) (err error) {
	if err := g.repo.CheckMethod(method); err != nil {
		return err
	}
	found, err := g.mergeRequest(ctx, pull.Number, "availableAutoMergeStrategies squash squashOnMerge")
	if err != nil {
		return err
	}
	self := fmt.Sprintf("%s/%d", mergeRequestsOf(g.repo), pull.Number)
	if method != DefaultMethod && found.Squash != (method == Squash) {
		// The choice is stored in the merge request, even if the merge is refused. After a lost answer the merge
		// may be under way, and must not change its method.
		defer func() {
			if _, mayPass := MayPass(err); err != nil && !mayPass {
				_, _ = send[gitLabSquash](ctx, g.client, "PUT", self, gitLabSquash{Squash: found.Squash}) // The first error says more.
			}
		}()
	}
	if method == MergeCommit && found.SquashOnMerge { // A merge ignores "squash": false.
		edited, err := send[gitLabSquash](ctx, g.client, "PUT", self, gitLabSquash{Squash: false})
		if err != nil {
			return err
		}
		if edited.SquashOnMerge {
			return problem.New(problem.Refused, problem.Policy, "the project squashes every merge request: leave out --merge")
		}
	}

	verb, endpoint := "PUT", self+"/merge"
	if slices.ContainsFunc(found.AvailableAutoMergeStrategies, func(strategy string) bool { return strings.Contains(strategy, mergeTrain) }) {
		verb = "POST"
		endpoint = fmt.Sprintf("projects/%s/merge_trains/merge_requests/%d", url.PathEscape(g.repo.Path), pull.Number)
	}
	_, err = send[json.RawMessage](ctx, g.client, verb, endpoint, gitLabMerge{Head: pull.Head, Squash: method == Squash})
	return err
}
