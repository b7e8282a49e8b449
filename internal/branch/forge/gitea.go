package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// gitea is a repository on Gitea or Forgejo.
type gitea struct {
	giteaClient
	local clone
}

type giteaPull struct {
	Number    int       `json:"number"`
	URL       string    `json:"html_url"`
	State     string    `json:"state"`
	Draft     bool      `json:"draft"`
	Merged    bool      `json:"merged"`
	Mergeable bool      `json:"mergeable"`
	MergeBase string    `json:"merge_base"`
	Head      giteaSide `json:"head"`
	Base      giteaSide `json:"base"`
}

type giteaSide struct {
	// Label is the branch's name, even after the branch has been deleted.
	Label  string          `json:"label"`
	Commit string          `json:"sha"`
	Repo   giteaRepository `json:"repo"`
}

type giteaRepository struct {
	ID           int64  `json:"id"`
	FullName     string `json:"full_name"`
	AllowsMerge  bool   `json:"allow_merge_commits"`
	AllowsSquash bool   `json:"allow_squash_merge"`
	AllowsRebase bool   `json:"allow_rebase"`
	DefaultStyle string `json:"default_merge_style"`
}

// pull converts what a list says of a pull request. That has nothing of its checks and reviews.
func (p giteaPull) pull(repo Repository) Pull {
	allowed := p.Base.Repo
	pull := Pull{
		Number: p.Number, URL: p.URL, Branch: p.Head.Label, Base: p.Base.Label, Head: p.Head.Commit, From: p.Head.Repo.FullName,
		State: Open, Checks: UnknownChecks, Review: NoReview, Methods: methodsWhere(allowed.AllowsMerge, allowed.AllowsSquash, allowed.AllowsRebase),
	}
	if p.Head.Repo.ID == p.Base.Repo.ID { // The remote's address may have the name from before a rename.
		pull.From = repo.Path
	}
	switch {
	case p.Merged:
		pull.State = Merged
	case p.State != "open":
		pull.State = Closed
	case p.Draft:
		pull.State = Draft
	}
	return pull
}

// giteaRequestsAtOnce is how many pull requests are read at the same time. Each takes several requests.
const giteaRequestsAtOnce = 4

// OfBranches reads all the open pull requests, and the last page of closed ones. Gitea cannot select them by branch.
func (g gitea) OfBranches(ctx context.Context, branches []string) ([]Pull, error) {
	if len(branches) == 0 {
		return nil, nil
	}
	open, err := giteaList[giteaPull](ctx, g.giteaClient, "/pulls?state=open&sort=oldest")
	if err != nil {
		return nil, g.orNotFound(err, "repository "+g.repo.Path)
	}
	closed, err := g.recentlyClosed(ctx, giteaPageSize)
	if err != nil {
		return nil, err
	}
	nodes := slices.DeleteFunc(slices.Concat(closed, open), func(node giteaPull) bool { return !slices.Contains(branches, node.Head.Label) })
	pulls, err := g.describe(ctx, nodes)
	return newestFirst(pulls), err
}

func (g gitea) recentlyClosed(ctx context.Context, count int) ([]giteaPull, error) {
	return giteaGet[[]giteaPull](ctx, g.giteaClient, fmt.Sprintf("/pulls?state=closed&sort=recentupdate&limit=%d", count))
}

func (g gitea) Into(ctx context.Context, base string) ([]Pull, error) {
	open, err := giteaList[giteaPull](ctx, g.giteaClient, "/pulls?state=open&sort=oldest")
	return pullsOf(g.repo, slices.DeleteFunc(open, func(node giteaPull) bool { return node.Base.Label != base })), err
}

func (g gitea) Numbered(ctx context.Context, number int) (Pull, error) {
	node, err := giteaGet[giteaPull](ctx, g.giteaClient, fmt.Sprintf("/pulls/%d", number))
	if err != nil {
		return Pull{}, g.orNotFound(err, fmt.Sprintf("pull request %d", number))
	}
	// That answer gives the branch's present tip, even after a merge, and so would vouch for later commits.
	if node.Head.Commit, err = g.headOf(ctx, number); err != nil {
		return Pull{}, err
	}
	pulls, err := g.describe(ctx, []giteaPull{node})
	if err != nil {
		return Pull{}, err
	}
	return pulls[0], nil
}

// headOf returns the commit that a pull request has, or had when it was merged.
func (g gitea) headOf(ctx context.Context, number int) (string, error) {
	type ref struct {
		Ref    string
		Object struct{ SHA string }
	}
	name := HeadRefs(number)[0]
	refs, err := giteaGet[[]ref](ctx, g.giteaClient, "/git/"+name)
	if err != nil {
		return "", fmt.Errorf("read %s: %w", name, err)
	}
	at := slices.IndexFunc(refs, func(each ref) bool { return each.Ref == name })
	if at < 0 {
		return "", problem.New(problem.Failed, problem.Forge, "%s has no %s", g.repo.server(), name)
	}
	return refs[at].Object.SHA, nil
}

// describe converts pull requests, and reads what Judge needs of the open ones.
func (g gitea) describe(ctx context.Context, nodes []giteaPull) ([]Pull, error) {
	pulls := make([]Pull, len(nodes))
	reading, readingCtx := errgroup.WithContext(ctx)
	reading.SetLimit(giteaRequestsAtOnce)
	for i, node := range nodes {
		if pulls[i] = node.pull(g.repo); pulls[i].IsOpen() {
			reading.Go(func() error { return g.readVerdict(readingCtx, node, &pulls[i]) })
		}
	}
	if err := reading.Wait(); err != nil {
		return nil, err
	}
	return pulls, g.lookForCI(ctx, pulls)
}

// orNotFound explains a 404, which Gitea gives for a private repository too.
func (g gitea) orNotFound(err error, what string) error {
	if hasStatus(err, http.StatusNotFound) {
		return problem.New(problem.Failed, problem.NotFound, "%s has no %s that this login can see", g.repo.server(), what)
	}
	return err
}

type giteaProposal struct {
	Title string `json:"title,omitempty"`
	Body  string `json:"body,omitempty"`
	Head  string `json:"head,omitempty"`
	Base  string `json:"base,omitempty"`
}

var giteaDraftMark = text.Regexp(`^(?i:WIP:|\[WIP\])`)

// giteaTitle returns a proposal's title. On Gitea, only the title marks a draft.
func giteaTitle(p Proposal) string {
	if p.Draft && p.Title != "" && !giteaDraftMark().MatchString(p.Title) {
		return "WIP: " + p.Title
	}
	return p.Title
}

func (g gitea) Create(ctx context.Context, p Proposal) (Pull, error) {
	body := giteaProposal{Title: giteaTitle(p), Body: p.Body, Head: p.Branch, Base: p.Base}
	if !g.repo.Is(p.From.Path) {
		owner, _, _ := strings.Cut(p.From.Path, "/")
		body.Head = owner + ":" + p.Branch
	}
	out, err := giteaSend(ctx, g.giteaClient, http.MethodPost, "/pulls", body)
	if err != nil {
		return Pull{}, err
	}
	created, err := decode[giteaPull](g.repo.server(), out)
	return p.opened(created.Number, created.URL), err
}

func (g gitea) Edit(ctx context.Context, number int, p Proposal) error {
	_, err := giteaSend(ctx, g.giteaClient, http.MethodPatch, fmt.Sprintf("/pulls/%d", number), giteaProposal{Title: giteaTitle(p), Body: p.Body, Base: p.Base})
	return err
}

type giteaMerge struct {
	Style string `json:"Do"`
	Head  string `json:"head_commit_id"`
}

func (g gitea) Merge(ctx context.Context, pull Pull, method Method) error {
	style := string(method)
	if method == DefaultMethod {
		settings, err := giteaGet[giteaRepository](ctx, g.giteaClient, "")
		if err != nil {
			return err
		}
		style = cmp.Or(settings.DefaultStyle, string(MergeCommit))
		// Gitea keeps a default that has since been turned off.
		if isMethod := slices.Contains([]Method{MergeCommit, Squash, Rebase}, Method(style)); isMethod && !pull.allows(Method(style)) {
			style = string(pull.Methods[0])
		}
	}
	_, err := giteaSend(ctx, g.giteaClient, http.MethodPost, fmt.Sprintf("/pulls/%d/merge", pull.Number), giteaMerge{Style: style, Head: pull.Head})
	if err == nil {
		return nil
	}
	// Only the words tell these refusals apart.
	switch said := strings.ToLower(err.Error()); {
	case strings.Contains(said, "try again later") || strings.Contains(said, "out of date"):
		return ErrStillChecking
	case strings.Contains(said, "behind the base branch") || strings.Contains(said, "diverging"):
		return ErrNeedsSync
	case hasStatus(err, http.StatusMethodNotAllowed):
		return problem.Wrap(problem.Refused, problem.Policy, err)
	}
	return err
}
