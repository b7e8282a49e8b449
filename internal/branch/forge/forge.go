// Package forge reads, opens and merges pull requests on GitHub, GitLab and Gitea. For the first two it runs gh
// and glab, which have the user's login. It asks Gitea, and Forgejo, over HTTP.
//
// Start reading at the Forge interface, and at Judge, which says whether a pull request may merge.
//
// To add a forge:
//  1. Implement Forge, in files like those of GitHub.
//  2. Add a Kind to repository.go, with cases in Locate and Needs, and a case to Connect.
//  3. Add its hosts to address.go, and its template to templatePaths in package publish.
//  4. Add it to onAllForges in tests/forges.
package forge

import (
	"context"
	"fmt"

	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/shell"
)

// State is where a pull request stands.
type State string

// The states. A queued pull request is open, and will be merged by the forge itself.
const (
	Open   State = "open"
	Draft  State = "draft"
	Queued State = "queued"
	Merged State = "merged"
	Closed State = "closed"
)

// Checks sums up the checks of a pull request's head.
type Checks string

// The overall results of the checks. NoChecks means that there is no sign of any to come, either.
const (
	NoChecks Checks = "none"
	Pending  Checks = "pending"
	Passing  Checks = "passing"
	Failing  Checks = "failing"
	// UnknownChecks have not been read, usually because the login may not read them.
	UnknownChecks Checks = "unknown"
)

// Review is what the reviewers say.
type Review string

// The reviews.
const (
	NoReview         Review = "none"
	ReviewRequired   Review = "required"
	Approved         Review = "approved"
	ChangesRequested Review = "changes_requested"
)

// Block is a reason of the forge's own not to merge, apart from checks, reviews and NeedsSync. It is "" for none.
type Block string

// The blocks.
const (
	// StillChecking passes by itself, within moments.
	StillChecking Block = "checking"
	OpenThreads   Block = "threads"
	// BrokenRule is a rule that the forge names, and that someone must act on.
	BrokenRule Block = "rule"
	// UnmetRule is a rule that may be met in time. The forge may not say which.
	UnmetRule Block = "unmet"
)

// Pull is a pull request, which GitLab calls a merge request.
type Pull struct {
	Number int    `json:"number"`
	URL    string `json:"url"`
	State  State  `json:"state"`
	// The pull request merges Branch into Base. Head is Branch's commit, as far as the forge knows.
	Branch string `json:"branch"`
	Base   string `json:"base"`
	Head   string `json:"head"`
	// From is the path of the repository that has Branch, or "" if that repository is gone.
	From   string `json:"from"`
	Checks Checks `json:"checks"`
	// Unpassed names the failing checks or, if none fails, the pending checks. It may be incomplete.
	Unpassed []string `json:"unpassed,omitempty"`
	// SignOfCI is set if Checks is pending only because none has appeared. It says why some are expected.
	SignOfCI string `json:"sign_of_ci,omitempty"`
	// RequiredChecks and RequiredUnpassed are Checks and Unpassed for the checks that the forge itself insists on.
	RequiredChecks   Checks   `json:"required_checks,omitempty"`
	RequiredUnpassed []string `json:"required_unpassed,omitempty"`
	Review           Review   `json:"review"`
	// NeedsSync is set if the forge cannot merge until Branch is brought up to date with Base.
	NeedsSync bool  `json:"needs_sync,omitempty"`
	Block     Block `json:"block,omitempty"`
	// Rule describes a broken or unmet rule, as in "its title must name a Jira issue". It may be "".
	Rule string `json:"rule,omitempty"`
	// Methods are the ways in which it can be merged. It is empty if they are not known.
	Methods []Method `json:"methods,omitempty"`
}

// IsOpen reports whether the pull request is neither merged nor closed.
func (p Pull) IsOpen() bool { return p.State != Merged && p.State != Closed }

// AfterPush returns what is still known of the pull request once it has a new head.
func (p Pull) AfterPush(head string) Pull {
	return Pull{Number: p.Number, URL: p.URL, State: p.State, Branch: p.Branch, Base: p.Base, Head: head, From: p.From, Checks: Pending, Review: p.Review}
}

// Proposal describes a pull request to open, or what to change in one. An empty field changes nothing.
type Proposal struct {
	Title, Body  string
	Branch, Base string
	// From is the repository that has the branch.
	From  Repository
	Draft bool
}

// opened returns the pull request that a proposal has just become.
func (p Proposal) opened(number int, address string) Pull {
	pull := Pull{Number: number, URL: address, State: Open, Branch: p.Branch, Base: p.Base, From: p.From.Path, Checks: Pending, Review: NoReview}
	if p.Draft {
		pull.State = Draft
	}
	return pull
}

// Method is a way to merge.
type Method string

// The methods. DefaultMethod is whichever the forge suggests to this user.
const (
	DefaultMethod Method = ""
	MergeCommit   Method = "merge"
	Squash        Method = "squash"
	Rebase        Method = "rebase"
)

// Forge is one repository on a forge.
type Forge interface {
	// OfBranches lists the pull requests of some branches, newest first, including those from forks. Every open
	// pull request is listed. Old closed or merged ones may be missing. An open one has all that Judge needs.
	// GitHub and GitLab answer for many branches in one request.
	OfBranches(ctx context.Context, branches []string) ([]Pull, error)
	// Into lists the open pull requests into a branch. Their checks and reviews may be missing.
	Into(ctx context.Context, base string) ([]Pull, error)
	// Numbered reads one pull request, with the names of its checks.
	Numbered(ctx context.Context, number int) (Pull, error)
	Create(ctx context.Context, proposal Proposal) (Pull, error)
	Edit(ctx context.Context, number int, changes Proposal) error
	// Merge merges a pull request, or queues it, if its head is still the same. It never turns auto-merge on.
	// Call Judge first, since a forge may let an administrator past its rules.
	Merge(ctx context.Context, pull Pull, method Method) error

	// FailedChecks lists the checks of the pull request's head whose newest run has failed.
	FailedChecks(ctx context.Context, pull Pull) ([]FailedCheck, error)
	// Log returns the end of a failed check's log, or "" if the forge keeps none.
	Log(ctx context.Context, pull Pull, check FailedCheck) (string, error)
	// Threads lists the unresolved review threads, and the reviews that ask for changes.
	Threads(ctx context.Context, pull Pull) ([]Thread, error)
}

// Connect returns the forge of a repository, which is the given remote of a local clone. It returns nil if the
// repository lacks what Repository.Needs names.
func Connect(ctx context.Context, repo Repository, local *git.Repo, remote string) (Forge, error) {
	here := clone{repo: local, remote: remote}
	switch {
	case repo.Kind == GitHub && shell.Installed("gh"):
		return gitHub{client{program: "gh", repo: repo}, here}, nil
	case repo.Kind == GitLab && shell.Installed("glab"):
		return gitLab{client{program: "glab", repo: repo}, here}, nil
	case repo.Kind == Gitea:
		login, err := findGiteaLogin(ctx, repo, here)
		if err != nil || login.Password == "" {
			return nil, err
		}
		return gitea{giteaClient{repo: repo, login: login}, here}, nil
	}
	return nil, nil
}

// HeadRefs are the refs at which forges keep the head of a pull request.
func HeadRefs(number int) []string {
	return []string{fmt.Sprintf("refs/pull/%d/head", number), fmt.Sprintf("refs/merge-requests/%d/head", number)}
}
