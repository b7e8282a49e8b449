package forge

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// gitHub is a repository on GitHub. It is read through "gh api", since "gh pr list"
// takes one branch at a time and knows nothing of merge queues.
type gitHub struct {
	client
	local clone
}

// askRepository reads some fields of the repository. A fine-grained token may be denied the checks or the rules,
// and GitHub then answers with the rest. ChecksDenied is set if checks are missing for that reason.
func askRepository[Fields any](ctx context.Context, g gitHub, fields string) (found Fields, checksDenied bool, err error) {
	owner, name, _ := strings.Cut(g.repo.Path, "/")
	query, err := json.Marshal(graphQLRequest{fmt.Sprintf("query { repository(owner: %s, name: %s) { %s } }", quoted(owner), quoted(name), fields)})
	if err != nil {
		return found, false, err
	}
	out, err := g.request(ctx, "POST", "graphql", query)
	if err != nil {
		var onlyDenials bool
		if checksDenied, onlyDenials = readDenials(out); !onlyDenials {
			return found, false, err
		}
	}
	answer, err := decode[struct{ Data struct{ Repository *Fields } }](g.program, out)
	if err != nil {
		return found, false, err
	}
	if answer.Data.Repository == nil {
		return found, false, g.notFound("repository " + g.repo.Path)
	}
	return *answer.Data.Repository, checksDenied, nil
}

// readDenials reports whether all the errors of an answer deny fields that we can do without, and whether checks are among those.
func readDenials(answer []byte) (checksDenied, onlyDenials bool) {
	failures := readErrorBody(answer).Errors
	for _, failure := range failures {
		under := func(field string) bool { return strings.Contains(string(failure.Path), quoted(field)) }
		switch {
		case failure.Type != "FORBIDDEN":
			return false, false
		case under("workflowRun") || under("annotations") || under("baseRef") || under("mergeQueue"):
		case under("commits"):
			checksDenied = true
		default:
			return false, false
		}
	}
	return checksDenied, len(failures) > 0
}

// askPull reads some fields of one pull request.
func askPull[Fields any](ctx context.Context, g gitHub, number int, fields string) (found Fields, checksDenied bool, err error) {
	repository, checksDenied, err := askRepository[struct{ PullRequest *Fields }](ctx, g, fmt.Sprintf("pullRequest(number: %d) { %s }", number, fields))
	if err != nil {
		return found, false, err
	}
	if repository.PullRequest == nil {
		return found, false, g.notFound(fmt.Sprintf("pull request %d", number))
	}
	return *repository.PullRequest, checksDenied, nil
}

// One request asks about up to branchesPerRequest branches. For each it gets the newest open pull requests in
// detail, and the newest closed ones in brief. Those from a fork's branch of the same name count too.
const (
	branchesPerRequest = 50
	openPerBranch      = 2
	closedPerBranch    = 20
)

const gitHubNewest = "orderBy: {field: CREATED_AT, direction: DESC}"

// gitHubRecent asks whether the last pull requests had checks.
var gitHubRecent = fmt.Sprintf("recent: pullRequests(states: MERGED, first: %d, %s) { nodes { %s } }", recentPulls, gitHubNewest, gitHubCommitWith(""))

func (g gitHub) OfBranches(ctx context.Context, branches []string) ([]Pull, error) {
	var pulls []Pull
	for some := range slices.Chunk(branches, branchesPerRequest) {
		fields := []string{gitHubRecent}
		for i, branch := range some {
			const list = "%s%d: pullRequests(headRefName: %s, states: %s, first: %d, " + gitHubNewest + ") { nodes { %s } " + pageInfo + " }"
			fields = append(fields,
				fmt.Sprintf(list, "b", i, quoted(branch), "OPEN", openPerBranch, gitHubDetailed),
				fmt.Sprintf(list, "closed", i, quoted(branch), "[CLOSED, MERGED]", closedPerBranch, gitHubBrief))
		}
		lists, checksDenied, err := askRepository[map[string]page[gitHubPull]](ctx, g, strings.Join(fields, "\n"))
		if err != nil {
			return nil, err
		}
		var nodes []gitHubPull
		for i, branch := range some {
			open, err := restOf(lists[fmt.Sprintf("b%d", i)], func(after string) (page[gitHubPull], error) {
				next, denied, err := g.openPulls(ctx, "headRefName: "+quoted(branch)+after, gitHubDetailed)
				checksDenied = checksDenied || denied
				return next, err
			})
			if err != nil {
				return nil, err
			}
			nodes = slices.Concat(nodes, lists[fmt.Sprintf("closed%d", i)].Nodes, open)
		}
		described, err := g.describe(ctx, nodes, lists["recent"].Nodes, checksDenied)
		if err != nil {
			return nil, err
		}
		pulls = append(pulls, described...)
	}
	return newestFirst(pulls), nil
}

func (g gitHub) Into(ctx context.Context, base string) ([]Pull, error) {
	nodes, err := allPages(func(after string) (page[gitHubPull], error) {
		next, _, err := g.openPulls(ctx, "baseRefName: "+quoted(base)+after, gitHubBrief)
		return next, err
	})
	return pullsOf(g.repo, nodes), err
}

// openPulls returns one page of the open pull requests that some arguments select.
func (g gitHub) openPulls(ctx context.Context, filter, fields string) (next page[gitHubPull], checksDenied bool, err error) {
	list := fmt.Sprintf("pullRequests(%s, states: OPEN, first: 50, %s) { nodes { %s } %s }", filter, gitHubNewest, fields, pageInfo)
	found, checksDenied, err := askRepository[struct{ PullRequests page[gitHubPull] }](ctx, g, list)
	return found.PullRequests, checksDenied, err
}

func (g gitHub) Numbered(ctx context.Context, number int) (Pull, error) {
	type fields struct {
		PullRequest *gitHubPull
		Recent      page[gitHubPull]
	}
	found, checksDenied, err := askRepository[fields](ctx, g, fmt.Sprintf("pullRequest(number: %d) { %s } %s", number, gitHubDetailed, gitHubRecent))
	if err != nil {
		return Pull{}, err
	}
	if found.PullRequest == nil {
		return Pull{}, g.notFound(fmt.Sprintf("pull request %d", number))
	}
	pulls, err := g.describe(ctx, []gitHubPull{*found.PullRequest}, found.Recent.Nodes, checksDenied)
	if err != nil {
		return Pull{}, err
	}
	return pulls[0], nil
}

// describe converts pull requests. It reads the checks that did not fit in the first answer, and looks for signs of CI.
func (g gitHub) describe(ctx context.Context, nodes, recent []gitHubPull, checksDenied bool) ([]Pull, error) {
	hadChecks := slices.ContainsFunc(recent, func(merged gitHubPull) bool { return merged.lastCommit().StatusCheckRollup != nil })
	pulls := make([]Pull, len(nodes))
	for i, node := range nodes {
		denied, err := g.readAllChecks(ctx, node.Number, node.lastCommit(), gitHubCheckFields)
		if err != nil {
			return nil, err
		}
		pulls[i] = node.pull(g.repo)
		if checksDenied || denied {
			pulls[i].Checks, pulls[i].Unpassed, pulls[i].SignOfCI = UnknownChecks, nil, ""
			pulls[i].RequiredChecks, pulls[i].RequiredUnpassed = "", nil
		}
		if hadChecks {
			pulls[i].expectChecks(recentPullsHadChecks)
		}
	}
	return pulls, g.local.expectChecksByFile(ctx, pulls, ".github/workflows")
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

// Merge does not use "gh pr merge", which turns auto-merge on where there is a merge queue.
func (g gitHub) Merge(ctx context.Context, pull Pull, method Method) error {
	type fields struct {
		ViewerDefaultMergeMethod string
		PullRequest              struct {
			ID                  string
			IsMergeQueueEnabled bool
		}
	}
	found, _, err := askRepository[fields](ctx, g, fmt.Sprintf("viewerDefaultMergeMethod pullRequest(number: %d) { id isMergeQueueEnabled }", pull.Number))
	if err != nil {
		return err
	}
	if method == DefaultMethod {
		method = Method(strings.ToLower(found.ViewerDefaultMergeMethod))
	}
	if method != Squash && method != Rebase {
		method = MergeCommit
	}
	input := fmt.Sprintf("pullRequestId: %s, expectedHeadOid: %s", quoted(found.PullRequest.ID), quoted(pull.Head))
	mutation := fmt.Sprintf("mergePullRequest(input: {%s, mergeMethod: %s})", input, strings.ToUpper(string(method)))
	if found.PullRequest.IsMergeQueueEnabled {
		mutation = fmt.Sprintf("enqueuePullRequest(input: {%s})", input)
	}
	_, err = ask[json.RawMessage](ctx, g.client, "mutation { "+mutation+" { clientMutationId } }")
	if err != nil && strings.Contains(err.Error(), "Base branch was modified") { // Another merge came just before.
		return ErrStillChecking
	}
	return err
}
