// Package inspect gathers the facts about a worktree or branch that is to be removed, and asks the
// guards. Every removal needs a Permit, and only this package can make one.
//
// Start reading at Removal. Gather fills in its facts, and Removal.Check turns them into a permit or a refusal.
package inspect

import (
	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/worktree/contents"
	"github.com/activework/activework/internal/worktree/guard"
)

// Removal is the plan for one worktree and its branch, or for either alone.
type Removal struct {
	Target
	Policy
	Facts
}

// Target is what a removal is about.
type Target struct {
	Name string
	// Tree is nil if there is no worktree to remove.
	Tree *view.Tree
	// Branch is "" if there is none.
	Branch string
	// Releases lists the claims that end with the removal, and so do not block it.
	Releases []*view.Claim
}

// OfTree returns the target that is a worktree and its branch.
func OfTree(v *view.View, tree *view.Tree) Target {
	return Target{Name: v.NameOf(tree), Tree: tree, Branch: tree.WorkBranch()}
}

// OfBranch returns the target that is a branch alone.
func OfBranch(branch string) Target { return Target{Name: branch, Branch: branch} }

// BranchPolicy says when a removal deletes the branch.
type BranchPolicy int

// The policies for a branch.
const (
	// DeleteIfLanded deletes it only if that loses nothing.
	DeleteIfLanded BranchPolicy = iota
	// AlwaysDelete deletes it even if that needs a rescue.
	AlwaysDelete
	NeverDelete
)

// Policy is what the caller allows.
type Policy struct {
	Lift      guard.Overrides
	ForBranch BranchPolicy
	// ByName is set when the caller asked for this very worktree, so their own processes do not block it.
	// The removal then also ends an agent that start has launched there.
	ByName bool
	// Sweep is set by cleanup, which looks at many worktrees and needs the verdict on each branch to
	// choose among them.
	Sweep bool
	// JustLanded is a commit that the caller knows to have landed. A branch that is still at that commit
	// is not checked again.
	JustLanded LandedCommit
	// Command is the command that hints suggest. The default is worktree-remove.
	Command string
	// Cause is recorded in a rescue, and Commit in the history of released claims.
	Cause, Commit string
}

// LandedCommit is a commit whose work has landed, and how.
type LandedCommit struct{ Tip, Proof string }

// Facts are what Gather has found out about the worktree and its branch.
type Facts struct {
	// Missing is set if the worktree's folder is gone.
	Missing bool
	// Contents is nil until the worktree has been inspected.
	Contents *contents.Report
	// Scanned is set once the processes in the worktree have been listed in Users.
	Scanned bool
	Users   []occupancy.Process
	// AgentsToEnd are the agents that must be ended before the removal. Users does not list their processes.
	AgentsToEnd []roster.Agent
	// Err is why some fact about the worktree could not be established.
	Err error

	// Tip is the branch's commit, or "" if there is no such branch.
	Tip       string
	Protected bool
	// BranchRecord is the branch's record, or nil if it has none.
	BranchRecord *state.Branch
	Verdict      landed.Verdict
	// OnlyRemoteCommits is set if the branch came from a remote, and we have added no commit to it.
	OnlyRemoteCommits bool
	// Fetched is set if the verdict followed a fetch.
	Fetched bool
	// TrunkTips are the commits of trunk and its upstream.
	TrunkTips []string
}

// keepsBranch reports whether the branch stays whatever the verdict on it is.
func (r *Removal) keepsBranch() bool { return r.ForBranch == NeverDelete || r.Tip == "" || r.Protected }

// MayNeedRescue reports whether the removal may have to save something, which makes it slow.
func (r *Removal) MayNeedRescue() bool {
	return r.ForBranch == AlwaysDelete || r.Contents != nil && len(r.Contents.DescribeWork()) > 0
}
