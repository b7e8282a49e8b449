package api

import (
	"fmt"
	"strings"
	"time"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/publish"
	"github.com/activework/activework/internal/branch/syncing"
)

// Sync is the answer of sync.
type Sync struct {
	// Synced has the linked worktrees.
	Synced []Synced `json:"synced"`
	DryRun bool     `json:"dry_run"`
	Failure

	// All has trunk and the main checkout too.
	All []Synced `json:"-"`
}

// Synced is what came of one worktree.
type Synced struct {
	Name   string         `json:"name"`
	Branch string         `json:"branch"`
	Status syncing.Status `json:"status"`
	Onto   string         `json:"onto"`
	Files  []string       `json:"files"`
	Detail string         `json:"detail"`
}

// NewSync describes what a sync did.
func NewSync(results []syncing.Synced, dryRun bool) *Sync {
	answer := &Sync{Synced: []Synced{}, DryRun: dryRun}
	for _, done := range results {
		described := Synced{Name: done.Name, Branch: done.Branch, Status: done.Status, Onto: done.Onto, Files: List(done.Files), Detail: done.Detail}
		answer.All = append(answer.All, described)
		if !done.Main {
			answer.Synced = append(answer.Synced, described)
		}
	}
	return answer
}

// Proposed is the answer of pr. It describes the named branch, or after a failure below that the last one to be pushed.
type Proposed struct {
	ProposedBranch
	// Stack is set by --stack. It is bottom first.
	Stack  []ProposedBranch `json:"stack,omitempty"`
	DryRun bool             `json:"dry_run"`
	Failure

	All []ProposedBranch `json:"-"`
}

// ProposedBranch is one pushed branch and its pull request.
type ProposedBranch struct {
	Name   string `json:"name"`
	Branch string `json:"branch"`
	Base   string `json:"base"`
	// Number is null if no pull request is known.
	Number  *int   `json:"number"`
	URL     string `json:"url"`
	Created bool   `json:"created"`
	Pushed  bool   `json:"pushed"`

	Remote       string `json:"-"`
	RemoteBranch string `json:"-"`
	ForgeNeeds   string `json:"-"`
}

// NewProposed describes some pushes and their pull requests.
func NewProposed(all []*publish.Proposed, req publish.ProposeRequest) *Proposed {
	answer := &Proposed{DryRun: req.DryRun}
	isFound := false
	for _, done := range all {
		described := ProposedBranch{
			Name: done.Name, Branch: done.Branch, Base: done.Base, Number: orNull(done.Number), URL: done.URL,
			Created: done.Created, Pushed: done.Pushed, Remote: done.Remote, RemoteBranch: done.RemoteBranch, ForgeNeeds: done.ForgeNeeds,
		}
		answer.All = append(answer.All, described)
		if !isFound {
			answer.ProposedBranch, isFound = described, done.IsNamed
		}
	}
	if req.Stack {
		answer.Stack = answer.All
	}
	return answer
}

// Finished is the answer of finish.
type Finished struct {
	Number *int `json:"number"`
	Merged bool `json:"merged"`
	*Outcome

	// MergedNow is set if this command has merged the pull request, or in a dry run would merge it.
	MergedNow bool `json:"-"`
}

// Finished describes a merge and the removal that followed.
func (f Front) Finished(done *publish.Finished, dryRun bool) *Finished {
	return &Finished{Number: orNull(done.Number), Merged: done.Merged, MergedNow: done.MergedNow, Outcome: f.Outcome(done.Outcome, dryRun)}
}

// Pull is a worktree's pull request, as the forge last described it.
type Pull struct {
	Number int          `json:"number"`
	URL    string       `json:"url"`
	State  forge.State  `json:"state"`
	Checks forge.Checks `json:"checks"`
	Review forge.Review `json:"review"`
	At     time.Time    `json:"fetched_at"`
}

func newPull(pull *forge.Pull, at time.Time) *Pull {
	if pull == nil {
		return nil
	}
	return &Pull{Number: pull.Number, URL: pull.URL, State: pull.State, Checks: pull.Checks, Review: pull.Review, At: at.Truncate(time.Second)}
}

// String sums the pull request up, as in "#12 open, checks passing, approved".
func (p *Pull) String() string {
	parts := []string{fmt.Sprintf("#%d %s", p.Number, p.State)}
	if p.State != forge.Merged && p.State != forge.Closed {
		if p.Checks != forge.NoChecks {
			parts = append(parts, "checks "+string(p.Checks))
		}
		if p.Review != forge.NoReview {
			parts = append(parts, "review "+strings.ReplaceAll(string(p.Review), "_", " "))
		}
	}
	return strings.Join(parts, ", ")
}

func orNull(number int) *int {
	if number == 0 {
		return nil
	}
	return &number
}
