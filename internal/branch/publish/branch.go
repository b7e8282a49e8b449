// Package publish takes a branch through a pull request. Propose pushes the branch and opens the pull request.
// Finish merges the pull request and removes the branch. Start reading at those two.
package publish

import (
	"context"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// branch is the work that a command is about, after a fetch.
type branch struct {
	w      *workspace.Workspace
	view   *view.View
	family *lineage.Family
	hub    lineage.Hub
	target view.Target
	// name is the local branch, and tip its commit.
	name, tip string
	// pushed is the remote branch, as the remote has it now.
	pushed trunk.RemoteBranch
}

// load finds the branch that a name stands for, and fetches. If there is no such branch, the result's name is "".
func load(ctx context.Context, w *workspace.Workspace, name, command string, dryRun bool) (*branch, error) {
	v, err := txn.LoadToChange(ctx, w, dryRun)
	if err != nil {
		return nil, err
	}
	b := &branch{w: w, view: v}
	if b.target, err = v.Pick(name, command); err != nil {
		return nil, err
	}
	branches, err := trunk.List(ctx, w)
	if err != nil {
		return nil, err
	}
	if b.name = v.BranchOf(b.target, branches); b.name == "" {
		return b, nil
	}
	if branches.Protected(b.name) {
		return nil, problem.New(problem.Refused, problem.Locked, "%s is trunk or a protected branch, which pull requests go into", b.name)
	}
	if err := b.checkIsCallers(); err != nil {
		return nil, err
	}
	return b, b.fetch(ctx)
}

// noBranch is the error for a name that stands for no branch.
func (b *branch) noBranch() error {
	if b.target.Tree != nil {
		return b.view.Detached(b.target.Tree, "for a pull request")
	}
	return view.NotFound(b.target.Name)
}

// checkIsCallers refuses a branch that someone else has claimed.
func (b *branch) checkIsCallers() error {
	for _, claim := range b.target.Claims {
		if b.view.BlocksCaller(claim) {
			return b.view.RefuseClaimed(claim.ID, claim).Hint(problem.RunOn("to take it over", "claim", claim.ID, "--force"))
		}
	}
	return nil
}

// fetch fetches trunk and the remote branch.
func (b *branch) fetch(ctx context.Context) error {
	branches, err := trunk.List(ctx, b.w)
	if err != nil {
		return err
	}
	var wanted []string
	for _, name := range lineage.New(b.view, branches).WithAncestors([]string{b.name}) {
		wanted = append(wanted, branches.RemoteBranchOf(name).Branch)
	}
	const asked = true
	if branches, err = branches.Refetch(ctx, asked, wanted...); err != nil {
		return err
	}
	b.family = lineage.New(b.view, branches)
	if err := b.family.CheckRecords(b.name); err != nil {
		return err
	}
	if b.hub, err = b.family.Hub(ctx); err != nil {
		return err
	}
	if b.hub.Remote == "" {
		return problem.New(problem.Failed, problem.NotFound, "this repository has no remote, and so no pull requests").
			Hint(problem.RunOn("land it here", "merge", b.target.Name))
	}
	return b.lookUpPushed(ctx)
}

// lookUpPushed sets tip and pushed. A remote-tracking ref stays after the remote has deleted the branch, so it asks the remote itself.
func (b *branch) lookUpPushed(ctx context.Context) error {
	b.tip = b.family.Tip(b.name)
	b.pushed = b.family.PushTarget(b.name)
	if err := b.checkPushedIsOwn(); err != nil {
		return err
	}
	head, err := lineage.FetchHead(ctx, b.w, b.pushed.Remote, git.Heads+b.pushed.Branch)
	b.pushed.Tip = head.Commit
	return err
}

// checkPushedIsOwn refuses a remote branch that still belongs to another local branch, which was renamed.
func (b *branch) checkPushedIsOwn() error {
	owner := b.family.RenamedOwnerOf(b.pushed, b.name)
	if owner == "" {
		return nil
	}
	refusal := problem.New(problem.Refused, problem.Exists, "%s is the remote branch of %s, which was renamed, so %s cannot use it", b.pushed, owner, b.name)
	if b.family.Settings[b.name].Get("merge") != "" { // A rename alone would keep this upstream.
		refusal.Hint(problem.Shell("stop following it", "git", "branch", "--unset-upstream", b.name))
	}
	if b.name == b.pushed.Branch {
		refusal.Hint(problem.Shell("take another name", "git", "branch", "--move", b.name, b.name+"-2"))
	}
	return refusal
}

// pull returns the branch's pull request, if the forge knows one.
func (b *branch) pull(ctx context.Context) (forge.Pull, bool, error) {
	pulls, err := b.family.FindPulls(ctx, b.hub, []string{b.name})
	pull, found := pulls[b.name]
	return pull, found, err
}

// refuseUnread refuses to push unread code. The pre-push hook would run on that code, and once it is on a branch of
// the remote it would no longer count as unread.
func (b *branch) refuseUnread(ctx context.Context) error {
	unread, err := lineage.HasUnread(ctx, b.w, b.tip)
	if err != nil || !unread {
		return err
	}
	return lineage.RefuseUnread(b.name, "it was not pushed", lineage.VouchFor(b.target.Name))
}

// push moves the remote branch to a commit, or deletes it for "". It fails if the remote branch has moved since
// the fetch. It returns the lines that the server printed.
func (b *branch) push(ctx context.Context, commit string) (said []string, err error) {
	err = b.w.OnNetwork(ctx, workspace.NetworkLimit, func(ctx context.Context, g git.Git) error {
		if tree := b.target.Tree; tree != nil && b.view.CheckUsable(tree) == nil { // The pre-push hook runs there.
			if g, err = b.w.Repo.PushingFrom(ctx, g, tree.Path, b.pushed.Remote); err != nil {
				return err
			}
		}
		said, err = g.Push(ctx, b.pushed.Remote, git.Update{Ref: git.Heads + b.pushed.Branch, Commit: commit, Expected: b.pushed.Tip})
		return err
	})
	if err != nil {
		return nil, err
	}
	return said, b.w.Repo.SetTrackingBranch(ctx, b.pushed.Remote, b.pushed.Branch, commit)
}

// uncommitted lists the changed and untracked files in the branch's worktree.
func (b *branch) uncommitted(ctx context.Context) ([]string, error) {
	return b.view.Uncommitted(ctx, b.target.Tree)
}

func (b *branch) edit(ctx context.Context, number int, changes forge.Proposal) error {
	return b.w.OnNetwork(ctx, lineage.ForgeLimit, func(ctx context.Context, _ git.Git) error { return b.hub.Edit(ctx, number, changes) })
}
