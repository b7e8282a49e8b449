package forge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// gitHub is a repository on GitHub. It is read through "gh api", since "gh pr list"
// takes one branch at a time and knows nothing of merge queues.
type gitHub struct{ client }

const gitHubFields = `number url state isDraft isInMergeQueue isCrossRepository mergeable
	headRefName baseRefName headRefOid reviewDecision headRepository { nameWithOwner }
	commits(last: 1) { nodes { commit { oid statusCheckRollup { state %s } } } }`

const gitHubCheckNames = `contexts(first: 100) { nodes { ... on CheckRun { name conclusion } ... on StatusContext { context state } } }`

// gitHubBrief asks only for the overall result of the checks, which uses less of the rate limit. gitHubDetailed also
// asks for the names of the first hundred checks.
var (
	gitHubBrief    = fmt.Sprintf(gitHubFields, "")
	gitHubDetailed = fmt.Sprintf(gitHubFields, gitHubCheckNames)
)

type gitHubPull struct {
	Number                                     int
	URL, State, ReviewDecision, Mergeable      string
	IsDraft, IsInMergeQueue, IsCrossRepository bool
	HeadRefName, BaseRefName, HeadRefOid       string
	HeadRepository                             struct{ NameWithOwner string }
	Commits                                    page[struct{ Commit gitHubCommit }]
}

type gitHubCommit struct {
	OID               string
	StatusCheckRollup *struct {
		State    string
		Contexts page[gitHubCheck]
	}
}

// gitHubCheck is a check run, with a name, or a commit status, with a context.
type gitHubCheck struct{ Name, Conclusion, Context, State string }

func gitHubChecks(state string) Checks {
	switch state {
	case "SUCCESS", "NEUTRAL", "SKIPPED":
		return Passing
	case "", "PENDING", "EXPECTED":
		return Pending
	}
	return Failing
}

func (p gitHubPull) pull(repo Repository) Pull {
	pull := Pull{
		Number: p.Number, URL: p.URL, Branch: p.HeadRefName, Base: p.BaseRefName, Head: p.HeadRefOid,
		From: p.HeadRepository.NameWithOwner, State: Open, Checks: NoChecks, Review: NoReview,
		NeedsSync: p.Mergeable == "CONFLICTING",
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
	case p.IsDraft:
		pull.State = Draft
	}
	switch p.ReviewDecision {
	case "APPROVED":
		pull.Review = Approved
	case "CHANGES_REQUESTED":
		pull.Review = ChangesRequested
	case "REVIEW_REQUIRED":
		pull.Review = ReviewRequired
	}

	for _, last := range p.Commits.Nodes {
		rollup := last.Commit.StatusCheckRollup
		switch {
		case last.Commit.OID != p.HeadRefOid: // The forge has not caught up with a push.
			pull.Checks = Pending
		case rollup != nil:
			pull.Checks = gitHubChecks(rollup.State)
			for _, check := range rollup.Contexts.Nodes {
				if result := gitHubChecks(cmp.Or(check.Conclusion, check.State)); result == pull.Checks && result != Passing {
					pull.Unpassed = append(pull.Unpassed, cmp.Or(check.Name, check.Context))
				}
			}
		}
	}
	return pull
}

// askRepository reads some fields of the repository.
func askRepository[Fields any](ctx context.Context, g gitHub, fields string) (Fields, error) {
	owner, name, _ := strings.Cut(g.repo.Path, "/")
	query := fmt.Sprintf("query { repository(owner: %s, name: %s) { %s } }", quoted(owner), quoted(name), fields)
	data, err := ask[struct{ Repository *Fields }](ctx, g.client, query)
	if err == nil && data.Repository == nil {
		err = g.notFound("repository " + g.repo.Path)
	}
	if err != nil {
		var none Fields
		return none, err
	}
	return *data.Repository, nil
}

// One request asks for the newest pullsPerBranch pull requests of up to branchesPerRequest branches. Pull requests
// from a fork's branch of the same name count towards that number.
const (
	pullsPerBranch     = 20
	branchesPerRequest = 100
)

func (g gitHub) OfBranches(ctx context.Context, branches []string) ([]Pull, error) {
	var nodes []gitHubPull
	for some := range slices.Chunk(branches, branchesPerRequest) {
		var fields strings.Builder
		for i, branch := range some {
			fmt.Fprintf(&fields, "b%d: pullRequests(headRefName: %s, first: %d, orderBy: {field: CREATED_AT, direction: DESC}) { nodes { %s } %s }\n",
				i, quoted(branch), pullsPerBranch, gitHubBrief, pageInfo)
		}
		lists, err := askRepository[map[string]page[gitHubPull]](ctx, g, fields.String())
		if err != nil {
			return nil, err
		}
		for i, branch := range some {
			newest := lists[fmt.Sprintf("b%d", i)]
			nodes = append(nodes, newest.Nodes...)
			if !newest.PageInfo.HasNextPage {
				continue
			}
			// Pull requests from forks may have pushed ours off the first page.
			open, err := g.listOpen(ctx, "headRefName: "+quoted(branch))
			if err != nil {
				return nil, err
			}
			nodes = append(nodes, open...)
		}
	}
	return pullsOf(g.repo, nodes), nil
}

func (g gitHub) Into(ctx context.Context, base string) ([]Pull, error) {
	nodes, err := g.listOpen(ctx, "baseRefName: "+quoted(base))
	return pullsOf(g.repo, nodes), err
}

// listOpen returns all the open pull requests that an argument selects.
func (g gitHub) listOpen(ctx context.Context, filter string) ([]gitHubPull, error) {
	return allPages(func(after string) (page[gitHubPull], error) {
		fields := fmt.Sprintf("pullRequests(%s, states: OPEN, first: 100%s) { nodes { %s } %s }", filter, after, gitHubBrief, pageInfo)
		found, err := askRepository[struct{ PullRequests page[gitHubPull] }](ctx, g, fields)
		return found.PullRequests, err
	})
}

func (g gitHub) Numbered(ctx context.Context, number int) (Pull, error) {
	found, err := askRepository[struct{ PullRequest *gitHubPull }](ctx, g, fmt.Sprintf("pullRequest(number: %d) { %s }", number, gitHubDetailed))
	if err != nil {
		return Pull{}, err
	}
	if found.PullRequest == nil {
		return Pull{}, g.notFound(fmt.Sprintf("pull request %d", number))
	}
	return found.PullRequest.pull(g.repo), nil
}

type gitHubProposal struct {
	Title string `json:"title,omitempty"`
	Body  string `json:"body,omitempty"`
	Head  string `json:"head,omitempty"`
	// HeadRepository tells a fork from its parent when both have the same owner.
	HeadRepository string `json:"head_repo,omitempty"`
	Base           string `json:"base,omitempty"`
	Draft          bool   `json:"draft,omitempty"`
}

type gitHubCreated struct {
	Number int    `json:"number"`
	URL    string `json:"html_url"`
}

func (g gitHub) Create(ctx context.Context, p Proposal) (Pull, error) {
	body := gitHubProposal{Title: p.Title, Body: p.Body, Head: p.Branch, Base: p.Base, Draft: p.Draft}
	if !g.repo.Is(p.From.Path) {
		owner, _, _ := strings.Cut(p.From.Path, "/")
		body.Head = owner + ":" + p.Branch
		body.HeadRepository = p.From.Path
	}
	created, err := send[gitHubCreated](ctx, g.client, "POST", "repos/"+g.repo.Path+"/pulls", body)
	return p.opened(created.Number, created.URL), err
}

func (g gitHub) Edit(ctx context.Context, number int, p Proposal) error {
	path := fmt.Sprintf("repos/%s/pulls/%d", g.repo.Path, number)
	_, err := send[gitHubCreated](ctx, g.client, "PATCH", path, gitHubProposal{Title: p.Title, Body: p.Body, Base: p.Base})
	return err
}

// Merge lets gh decide whether to use a merge queue. It never passes --delete-branch, which removes worktrees.
func (g gitHub) Merge(ctx context.Context, pull Pull, method Method) error {
	if method == DefaultMethod {
		found, err := askRepository[struct{ ViewerDefaultMergeMethod string }](ctx, g, "viewerDefaultMergeMethod")
		if err != nil {
			return err
		}
		method = Method(strings.ToLower(found.ViewerDefaultMergeMethod))
	}
	if method != Squash && method != Rebase {
		method = MergeCommit
	}
	_, err := g.run(ctx, nil, "pr", "merge", strconv.Itoa(pull.Number), "--repo="+g.repo.Host+"/"+g.repo.Path, "--"+string(method), "--match-head-commit="+pull.Head)
	return err
}
