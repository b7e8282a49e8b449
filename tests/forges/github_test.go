//go:build clients && unix

package forges

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/activework/activework/internal/branch/forge"
)

// gitHub has a host that exists nowhere, which gh takes for a GitHub Enterprise Server.
var gitHub = product{
	program: "gh", host: "github.test", tokenVariable: "GH_ENTERPRISE_TOKEN", headRef: "refs/pull/%d/head",
	routes: func(s *standIn) *http.ServeMux {
		api := gitHubAPI{s}
		mux := http.NewServeMux()
		mux.HandleFunc("POST /api/graphql", api.graphQL)
		mux.HandleFunc("POST /api/v3/repos/team/app/pulls", api.create)
		mux.HandleFunc("PATCH /api/v3/repos/team/app/pulls/{number}", api.edit)
		return mux
	},
	rateLimit: func(w http.ResponseWriter, _ *http.Request) {
		refuseQuery(w, "API rate limit exceeded for user ID 1.")
	},
}

type gitHubAPI struct{ *standIn }

type gitHubRequest struct {
	Query     query
	Variables struct {
		Number int `json:"pr_number"`
		Input  struct{ PullRequestID, ExpectedHeadOid, MergeMethod string }
	}
}

// gitHubLists finds each list of pull requests in a query, with its alias and its arguments.
var gitHubLists = regexp.MustCompile(`(?:(\w+): )?pullRequests\(((?:` + quotedText + `|[^)"])*)\)`)

func (g gitHubAPI) graphQL(w http.ResponseWriter, r *http.Request) {
	request, ok := decode[gitHubRequest](w, r)
	if !ok {
		return
	}
	q := request.Query
	switch {
	case strings.HasPrefix(string(q), "mutation"):
		g.mergeMutation(w, request)
	case q.has("__type"): // gh asks whether this server has merge queues.
		q.answer(w, "PullRequest", object{"fields": json.RawMessage(`[{"name": "isInMergeQueue"}]`)})
	case request.Variables.Number != 0: // gh reads the pull request that it is to merge.
		q.answer(w, "repository", object{"pullRequest": encode(g.describe(g.pulls[request.Variables.Number-1]))})
	case q.number("number") != 0:
		q.answer(w, "repository", object{"pullRequest": encode(g.describe(g.look(q.number("number"))))})
	default:
		fields := object{"viewerDefaultMergeMethod": encode("SQUASH")}
		for _, list := range gitHubLists.FindAllStringSubmatch(string(q), -1) {
			fields[cmp.Or(list[1], "pullRequests")] = encode(g.list(query(list[2])))
		}
		q.answer(w, "repository", fields)
	}
}

func (g gitHubAPI) list(arguments query) connection[object] {
	wanted := func(p *pull) bool {
		return arguments.allows("headRefName", p.branch) && arguments.allows("baseRefName", p.base) && (p.isOpen() || !arguments.has("OPEN"))
	}
	return pageOf(g.standIn, arguments, wanted, g.describe)
}

func (g gitHubAPI) describe(p *pull) object {
	state := "OPEN"
	if !p.isOpen() {
		state = strings.ToUpper(string(p.state))
	}
	mergeable := "MERGEABLE"
	if p.conflicts {
		mergeable = "CONFLICTING"
	}
	reviews := map[forge.Review]json.RawMessage{
		forge.Approved:         encode("APPROVED"),
		forge.ChangesRequested: encode("CHANGES_REQUESTED"),
		forge.ReviewRequired:   encode("REVIEW_REQUIRED"),
	}
	commit := object{"oid": encode(p.head), "statusCheckRollup": encode(gitHubRollup(p.checks))}
	return object{
		"id":                  encode(strconv.Itoa(p.number)),
		"number":              encode(p.number),
		"url":                 encode(g.url(p)),
		"state":               encode(state),
		"isDraft":             encode(p.state == forge.Draft),
		"isInMergeQueue":      encode(p.state == forge.Queued),
		"isMergeQueueEnabled": encode(g.hasQueue),
		"isCrossRepository":   encode(p.from != upstream),
		"mergeable":           encode(mergeable),
		"mergeStateStatus":    encode("CLEAN"),
		"headRefName":         encode(p.branch),
		"baseRefName":         encode(p.base),
		"headRefOid":          encode(p.head),
		"reviewDecision":      reviews[p.review],
		"headRepository":      encode(object{"nameWithOwner": encode(g.currentName(p.from))}),
		"commits":             encode(connection[object]{Nodes: []object{{"commit": encode(commit)}}}),
	}
}

// gitHubRollup describes "lint" as a commit status, and "unit" as a check run.
func gitHubRollup(checks forge.Checks) object {
	state := encode("SUCCESS")
	conclusion := encode("SKIPPED")
	switch checks {
	case forge.NoChecks:
		return nil
	case forge.Pending:
		state = encode("PENDING")
		conclusion = nil
	case forge.Failing:
		state = encode("FAILURE")
		conclusion = encode("TIMED_OUT")
	}
	contexts := []object{{"context": encode("lint"), "state": encode("SUCCESS")}, {"name": encode("unit"), "conclusion": conclusion}}
	return object{"state": state, "contexts": encode(connection[object]{Nodes: contexts})}
}

func (g gitHubAPI) mergeMutation(w http.ResponseWriter, request gitHubRequest) {
	input := request.Variables.Input
	number, _ := strconv.Atoi(input.PullRequestID)
	queue := !request.Query.has("mergePullRequest")
	if err := g.accept(g.pulls[number-1], input.ExpectedHeadOid, forge.Method(strings.ToLower(input.MergeMethod)), queue); err != nil {
		refuseQuery(w, err.Error())
		return
	}
	reply(w, http.StatusOK, object{"data": encode(object{})})
}

type gitHubProposal struct {
	Title, Body, Head, Base string
	Draft                   bool
}

func (g gitHubAPI) create(w http.ResponseWriter, r *http.Request) {
	proposal, ok := decode[gitHubProposal](w, r)
	if !ok {
		return
	}
	wanted := pull{title: proposal.Title, body: proposal.Body, from: upstream, branch: proposal.Head, base: proposal.Base}
	if owner, branch, named := strings.Cut(proposal.Head, ":"); named {
		wanted.from = owner + "/app"
		wanted.branch = branch
	}
	if proposal.Draft {
		wanted.state = forge.Draft
	}
	p, err := g.open(wanted)
	if err != nil {
		reply(w, http.StatusUnprocessableEntity, object{"message": encode("Validation Failed"), "errors": encode([]message{{err.Error()}})})
		return
	}
	reply(w, http.StatusCreated, object{"number": encode(p.number), "html_url": encode(g.url(p))})
}

func (g gitHubAPI) edit(w http.ResponseWriter, r *http.Request) {
	changes, ok := decode[gitHubProposal](w, r)
	if !ok {
		return
	}
	number, _ := strconv.Atoi(r.PathValue("number"))
	p := g.pulls[number-1]
	p.title = cmp.Or(changes.Title, p.title)
	p.body = cmp.Or(changes.Body, p.body)
	p.base = cmp.Or(changes.Base, p.base)
	reply(w, http.StatusOK, object{"number": encode(p.number)})
}
