//go:build clients && unix

package forges

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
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
		mux.HandleFunc("GET /api/v3/repos/team/app/actions/jobs/{id}/logs", serveLog)
		return mux
	},
	rateLimit: func(w http.ResponseWriter, _ *http.Request) {
		refuseQuery(w, "API rate limit exceeded for user ID 1.")
	},
}

type gitHubAPI struct{ *standIn }

func (g gitHubAPI) graphQL(w http.ResponseWriter, r *http.Request) {
	serveGraphQL(w, r, object{
		"repository": object{
			"viewerDefaultMergeMethod": "SQUASH",
			"pullRequests":             resolver(g.list),
			"pullRequest": resolver(func(f field) any {
				if f.selects("mergeStateStatus") {
					g.look(f.number("number"))
				}
				return g.describe(g.pulls[f.number("number")-1])
			}),
		},
		"node": resolver(func(f field) any {
			var number, index int
			_, _ = fmt.Sscanf(f.text("id"), "thread %d %d", &number, &index)
			return g.thread(g.pulls[number-1], index)
		}),
		"mergePullRequest":   resolver(func(f field) any { return g.mergeOrEnqueue(f, false) }),
		"enqueuePullRequest": resolver(func(f field) any { return g.mergeOrEnqueue(f, true) }),
	})
}

func (g gitHubAPI) list(f field) any {
	var nodes []object
	for _, p := range slices.Backward(g.pulls) {
		if f.allows("headRefName", p.branch) && f.allows("baseRefName", p.base) && f.allows("states", gitHubState(p)) {
			nodes = append(nodes, g.describe(p))
		}
	}
	return g.connection(nodes)(f)
}

func (g gitHubAPI) mergeOrEnqueue(f field, queue bool) any {
	if queue != g.hasQueue {
		return errors.New("changes must be made through the merge queue, if there is one")
	}
	if err := g.accept(g.pulls[f.number("pullRequestId")-1], f.text("expectedHeadOid"), forge.Method(strings.ToLower(f.text("mergeMethod"))), queue); err != nil {
		return err
	}
	return object{"clientMutationId": nil}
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
		reply(w, http.StatusUnprocessableEntity, object{"message": "Validation Failed", "errors": []message{{err.Error()}}})
		return
	}
	reply(w, http.StatusCreated, object{"number": p.number, "html_url": g.url(p)})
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
	reply(w, http.StatusOK, object{"number": p.number})
}
