//go:build clients && unix

package forges

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/activework/activework/internal/branch/forge"
)

// gitLab has a host that exists nowhere.
var gitLab = product{
	program: "glab", host: "gitlab.test", tokenVariable: "GITLAB_TOKEN", headRef: "refs/merge-requests/%d/head",
	routes: func(s *standIn) *http.ServeMux {
		api := gitLabAPI{s}
		mux := http.NewServeMux()
		mux.HandleFunc("POST /api/graphql", api.graphQL)
		mux.HandleFunc("POST /api/graphql/", api.graphQL)
		mux.HandleFunc("POST /api/v4/projects/{project}/merge_requests", api.create)
		mux.HandleFunc("PUT /api/v4/projects/team%2Fapp/merge_requests/{number}", api.edit)
		mux.HandleFunc("PUT /api/v4/projects/team%2Fapp/merge_requests/{number}/merge", api.mergeOrJoinTrain)
		mux.HandleFunc("POST /api/v4/projects/team%2Fapp/merge_trains/merge_requests/{number}", api.mergeOrJoinTrain)
		mux.HandleFunc("GET /api/v4/projects/{project}/pipelines/{number}/{list}", api.failedJobs)
		mux.HandleFunc("GET /api/v4/projects/{project}/jobs/{id}/trace", serveLog)
		return mux
	},
	rateLimit: func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "Retry later", http.StatusTooManyRequests)
	},
}

const (
	upstreamID = 7
	forkID     = 8
)

type gitLabAPI struct{ *standIn }

func (g gitLabAPI) graphQL(w http.ResponseWriter, r *http.Request) {
	serveGraphQL(w, r, object{"project": object{
		"id":            fmt.Sprintf("gid://gitlab/Project/%d", upstreamID),
		"mergeRequests": resolver(g.list),
		"mergeRequest": resolver(func(f field) any {
			if f.selects("detailedMergeStatus") {
				g.look(f.number("iid"))
			}
			return g.describe(g.pulls[f.number("iid")-1])
		}),
	}})
}

func (g gitLabAPI) list(f field) any {
	var nodes []object
	for _, p := range slices.Backward(g.pulls) {
		if f.allows("sourceBranches", p.branch) && f.allows("targetBranches", p.base) && f.allows("state", gitLabState(p)) {
			nodes = append(nodes, g.describe(p))
		}
	}
	return g.connection(nodes)(f)
}

// failedJobs lists the jobs or the bridges of a pipeline. "unit" runs in a child pipeline, whose id is 0.
func (g gitLabAPI) failedJobs(w http.ResponseWriter, r *http.Request) {
	number, _ := strconv.Atoi(r.PathValue("number"))
	jobs := []object{}
	switch list := r.PathValue("list"); {
	case number == 0 && list == "jobs":
		jobs = append(jobs, object{"id": 2, "name": "unit", "stage": "test", "failure_reason": "script_failure"})
	case list == "jobs":
		jobs = append(jobs, object{"id": 1, "name": "lint", "stage": "test", "allow_failure": true})
	case number != 0 && g.pulls[number-1].checks == forge.Failing:
		jobs = append(jobs, object{"id": 3, "name": "child", "stage": "test", "downstream_pipeline": object{"id": 0, "project_id": upstreamID}})
	}
	reply(w, http.StatusOK, jobs)
}

type gitLabProposal struct {
	Title, Description string
	Branch             string `json:"source_branch"`
	Base               string `json:"target_branch"`
	Project            int    `json:"target_project_id"`
	Squash             *bool
}

// setTitle gives a merge request its title, whose start makes it a draft or not.
func setTitle(p *pull, title string) {
	var isDraft bool
	p.title, isDraft = strings.CutPrefix(title, "Draft: ")
	p.state = forge.Open
	if isDraft {
		p.state = forge.Draft
	}
}

func (g gitLabAPI) create(w http.ResponseWriter, r *http.Request) {
	proposal, ok := decode[gitLabProposal](w, r)
	if !ok {
		return
	}
	wanted := pull{body: proposal.Description, from: r.PathValue("project"), branch: proposal.Branch, base: proposal.Base}
	setTitle(&wanted, proposal.Title)
	if wanted.from != upstream && proposal.Project != upstreamID {
		refuse(w, http.StatusBadRequest, "it would go into the fork itself")
		return
	}
	p, err := g.open(wanted)
	if err != nil {
		reply(w, http.StatusConflict, object{"message": []string{err.Error()}})
		return
	}
	reply(w, http.StatusCreated, object{"iid": p.number, "web_url": g.url(p)})
}

func (g gitLabAPI) edit(w http.ResponseWriter, r *http.Request) {
	changes, ok := decode[gitLabProposal](w, r)
	if !ok {
		return
	}
	number, _ := strconv.Atoi(r.PathValue("number"))
	p := g.pulls[number-1]
	if changes.Title != "" {
		setTitle(p, changes.Title)
	}
	p.body = cmp.Or(changes.Description, p.body)
	p.base = cmp.Or(changes.Base, p.base)
	if changes.Squash != nil {
		p.squash = *changes.Squash
	}
	reply(w, http.StatusOK, object{"iid": p.number, "squash_on_merge": g.squashes(p)})
}

type gitLabMerge struct {
	SHA    string
	Squash bool
}

// mergeOrJoinTrain serves both requests. As on GitLab, a plain merge jumps the train. The project squashes by default,
// and a merge can turn squashing on, but not off.
func (g gitLabAPI) mergeOrJoinTrain(w http.ResponseWriter, r *http.Request) {
	request, ok := decode[gitLabMerge](w, r)
	if !ok {
		return
	}
	number, _ := strconv.Atoi(r.PathValue("number"))
	p := g.pulls[number-1]
	p.squash = p.squash || request.Squash
	method := forge.MergeCommit
	if g.squashes(p) {
		method = forge.Squash
	}
	joinsTrain := r.Method == http.MethodPost
	err := g.accept(p, request.SHA, method, joinsTrain)
	switch {
	case err != nil:
		refuse(w, http.StatusConflict, err.Error())
	case joinsTrain:
		reply(w, http.StatusCreated, []object{{"status": "idle"}})
	default:
		reply(w, http.StatusOK, object{"iid": number})
	}
}
