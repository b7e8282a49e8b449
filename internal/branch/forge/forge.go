// Package forge reads, opens and merges pull requests on GitHub and GitLab. It runs gh and
// glab, which have the user's login.
//
// Start reading at the Forge interface. A new forge needs a file like github.go, a Kind in
// repository.go, and a case in Connect.
package forge

import (
	"context"
	"fmt"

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

// The overall results of the checks.
const (
	NoChecks Checks = "none"
	Pending  Checks = "pending"
	Passing  Checks = "passing"
	Failing  Checks = "failing"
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
	Review   Review   `json:"review"`
	// NeedsSync is set if the forge cannot merge until Branch is brought up to date with Base.
	NeedsSync bool `json:"needs_sync,omitempty"`
}

// IsOpen reports whether the pull request is neither merged nor closed.
func (p Pull) IsOpen() bool { return p.State != Merged && p.State != Closed }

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
	// pull request is listed. Old closed or merged ones may be missing.
	OfBranches(ctx context.Context, branches []string) ([]Pull, error)
	// Into lists the open pull requests into a branch.
	Into(ctx context.Context, base string) ([]Pull, error)
	// Numbered reads one pull request, with the names of its checks.
	Numbered(ctx context.Context, number int) (Pull, error)
	Create(ctx context.Context, proposal Proposal) (Pull, error)
	Edit(ctx context.Context, number int, changes Proposal) error
	// Merge merges a pull request, or queues it, if its head is still the same.
	Merge(ctx context.Context, pull Pull, method Method) error
}

// Connect returns the forge of a repository. It returns nil if the host is unknown, or if the
// forge's program is not installed.
func Connect(repo Repository) Forge {
	switch {
	case repo.Kind == GitHub && shell.Installed("gh"):
		return gitHub{client{program: "gh", repo: repo}}
	case repo.Kind == GitLab && shell.Installed("glab"):
		return gitLab{client{program: "glab", repo: repo}}
	}
	return nil
}

// HeadRefs are the refs at which forges keep the head of a pull request.
func HeadRefs(number int) []string {
	return []string{fmt.Sprintf("refs/pull/%d/head", number), fmt.Sprintf("refs/merge-requests/%d/head", number)}
}
