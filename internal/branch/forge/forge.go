// Package forge reaches pull requests on GitHub and GitLab, through gh and glab,
// which hold the user's login.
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

// The sums.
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
	// Branch is merged into Base. Head is its commit, as far as the forge knows.
	Branch string `json:"branch"`
	Base   string `json:"base"`
	Head   string `json:"head"`
	// From is the path of the repository that has the branch, or "" if that is gone.
	From   string `json:"from"`
	Checks Checks `json:"checks"`
	// Unpassed names the checks that fail, or else those that are pending, as far as they are known.
	Unpassed []string `json:"unpassed,omitempty"`
	Review   Review   `json:"review"`
	// NeedsSync is set if the forge cannot merge it until it has taken in its base.
	NeedsSync bool `json:"needs_sync,omitempty"`
}

// IsOpen reports whether it is neither merged nor closed.
func (p Pull) IsOpen() bool { return p.State != Merged && p.State != Closed }

// Proposal describes a pull request to open, or what to change in one. An empty field changes nothing.
type Proposal struct {
	Title, Body  string
	Branch, Base string
	// From is the repository that has the branch.
	From  Repository
	Draft bool
}

// Method is a way to merge.
type Method string

// The methods. The default is the one that the forge suggests to this user.
const (
	DefaultMethod Method = ""
	MergeCommit   Method = "merge"
	Squash        Method = "squash"
	Rebase        Method = "rebase"
)

// Forge is one repository on a forge.
type Forge interface {
	// OfBranches lists the pull requests of some branches, newest first, those of forks included.
	// It has every open one, but may lack old ones that have ended.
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

// Connect returns the forge of a repository, or nil if its host is none that we know or its program is not installed.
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
