//go:build clients && unix

package forges

import (
	"cmp"
	"fmt"
	"net/http"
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
	request, ok := decode[struct{ Query query }](w, r)
	if !ok {
		return
	}
	q := request.Query
	fields := object{"id": encode(fmt.Sprintf("gid://gitlab/Project/%d", upstreamID))}
	switch number := q.number("iid"); {
	case number != 0 && q.has("headPipeline"):
		fields["mergeRequest"] = encode(g.describe(g.look(number)))
	case number != 0:
		fields["mergeRequest"] = encode(g.describe(g.pulls[number-1]))
	default:
		wanted := func(p *pull) bool {
			return q.allows("sourceBranches", p.branch) && q.allows("targetBranches", p.base) && (p.isOpen() || !q.has("opened"))
		}
		fields["mergeRequests"] = encode(pageOf(g.standIn, q, wanted, g.describe))
	}
	q.answer(w, "project", fields)
}

func (g gitLabAPI) describe(p *pull) object {
	state := "opened"
	if !p.isOpen() {
		state = string(p.state)
	}
	sourceID := upstreamID
	if p.from != upstream {
		sourceID = forkID
	}
	var approvers connection[object]
	if p.review == forge.Approved {
		approvers.Nodes = []object{{"id": encode("gid://gitlab/User/2")}}
	}
	strategies := []string{}
	if g.hasQueue {
		strategies = []string{"merge_train"}
	}
	described := object{
		"iid":                          encode(strconv.Itoa(p.number)),
		"webUrl":                       encode(g.url(p)),
		"state":                        encode(state),
		"draft":                        encode(p.state == forge.Draft),
		"autoMergeEnabled":             encode(p.state == forge.Queued),
		"availableAutoMergeStrategies": encode(strategies),
		"sourceBranch":                 encode(p.branch),
		"targetBranch":                 encode(p.base),
		"diffHeadSha":                  encode(p.head),
		"detailedMergeStatus":          encode(gitLabMergeStatus(p)),
		"sourceProjectId":              encode(sourceID),
		"targetProjectId":              encode(upstreamID),
		"sourceProject":                encode(object{"fullPath": encode(g.currentName(p.from))}),
		"approvedBy":                   encode(approvers),
		"headPipeline":                 encode(gitLabPipeline(p.checks)),
	}
	if p.state == forge.Queued {
		described["autoMergeStrategy"] = encode("merge_train")
	}
	return described
}

func gitLabMergeStatus(p *pull) string {
	switch {
	case !p.isOpen():
		return "NOT_OPEN"
	case p.state == forge.Draft:
		return "DRAFT_STATUS"
	case p.conflicts:
		return "CONFLICT"
	case p.review == forge.ChangesRequested:
		return "REQUESTED_CHANGES"
	case p.review == forge.ReviewRequired:
		return "NOT_APPROVED"
	}
	return "MERGEABLE"
}

// gitLabPipeline describes "lint" as a job that is allowed to fail, and does.
func gitLabPipeline(checks forge.Checks) object {
	status := encode("SUCCESS")
	switch checks {
	case forge.NoChecks:
		return nil
	case forge.Pending:
		status = encode("RUNNING")
	case forge.Failing:
		status = encode("FAILED")
	}
	jobs := []object{
		{"name": encode("lint"), "status": encode("FAILED"), "allowFailure": encode(true)},
		{"name": encode("unit"), "status": status, "allowFailure": encode(false)},
	}
	return object{"status": status, "jobs": encode(connection[object]{Nodes: jobs})}
}

type gitLabProposal struct {
	Title, Description string
	Branch             string `json:"source_branch"`
	Base               string `json:"target_branch"`
	Project            int    `json:"target_project_id"`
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
		reply(w, http.StatusConflict, object{"message": encode([]string{err.Error()})})
		return
	}
	reply(w, http.StatusCreated, object{"iid": encode(p.number), "web_url": encode(g.url(p))})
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
	reply(w, http.StatusOK, object{"iid": encode(p.number)})
}

type gitLabMerge struct {
	SHA    string
	Squash *bool
}

// mergeOrJoinTrain serves both requests. As on GitLab, a plain merge jumps the train. The project squashes by default.
func (g gitLabAPI) mergeOrJoinTrain(w http.ResponseWriter, r *http.Request) {
	request, ok := decode[gitLabMerge](w, r)
	if !ok {
		return
	}
	method := forge.Squash
	if request.Squash != nil && !*request.Squash {
		method = forge.MergeCommit
	}
	number, _ := strconv.Atoi(r.PathValue("number"))
	joinsTrain := r.Method == http.MethodPost
	err := g.accept(g.pulls[number-1], request.SHA, method, joinsTrain)
	switch {
	case err != nil:
		refuse(w, http.StatusConflict, err.Error())
	case joinsTrain:
		reply(w, http.StatusCreated, []object{{"status": encode("idle")}})
	default:
		reply(w, http.StatusOK, object{"iid": encode(number)})
	}
}
