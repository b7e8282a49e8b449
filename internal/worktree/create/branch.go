package create

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// chooseBranch reuses a local branch, tracks a remote one, or plans a new one.
func (c *creation) chooseBranch(ctx context.Context, v *view.View, intent *journal.CreateIntent) error {
	branches, err := trunk.List(ctx, c.w)
	if err != nil {
		return err
	}
	if c.Pull != nil {
		return c.planPullBranch(ctx, v, branches, intent)
	}
	intent.Branch = c.branchName(branches)
	if tip := branches.Tip(intent.Branch); tip != "" {
		intent.Head = tip
		return errors.Join(c.reuseBranch(v, branches, intent), c.planFastForward(ctx, lineage.New(v, branches), intent))
	}
	if other := branches.InTheWayOf(intent.Branch); other != "" {
		return problem.New(problem.Failed, problem.Exists, "git cannot have a branch %s beside the branch %s: use another name", intent.Branch, other)
	}
	if err := c.checkRemoteNameIsFree(v, branches, intent.Branch); err != nil {
		return err
	}
	intent.NewBranch = true
	if c.Base != "" {
		if ref, _ := branches.OnRemote(intent.Branch); ref != "" && c.Branch == "" && !strings.HasSuffix(ref, "/"+c.Base) {
			c.w.Log.Info(strings.TrimPrefix(ref, git.Remotes) + " exists, but with --base the new branch does not start from it")
		}
		branches.Fetched = c.fetched
		intent.Base = c.Base
		if intent.Head, err = FindRevision(ctx, c.w, branches, "--base", cmp.Or(c.fetchedBase, c.Base)); err != nil {
			return err
		}
		return c.planOnBase(ctx, lineage.New(v, branches), intent)
	}
	if c.Branch == "" && c.trackRemote(ctx, branches, intent) {
		return nil
	}
	return c.planOnTrunk(ctx, lineage.New(v, branches), intent)
}

// checkRemoteNameIsFree refuses a new branch if its remote branch still belongs to a branch that was renamed.
func (c *creation) checkRemoteNameIsFree(v *view.View, branches *trunk.Branches, branch string) error {
	remote := branches.RemoteBranchOf(branch)
	if c.remote != "" {
		remote = trunk.RemoteBranch{Remote: c.remote, Branch: branch}
	}
	owner := branches.RenamedOwnerOf(remote, branch)
	if owner == "" {
		return nil
	}
	return problem.New(problem.Refused, problem.Exists, "%s is the remote branch of %s, which was renamed: use another name", remote, owner).
		Hint(v.WorkOn("or work on that", owner, branches))
}

// branchName returns the name with the configured prefix. It leaves the prefix out if a branch exists
// without the prefix and none exists with it.
func (c *creation) branchName(branches *trunk.Branches) string {
	if c.Branch != "" {
		return c.Branch
	}
	if c.remote != "" {
		return c.Name
	}
	known := func(name string) bool {
		ref, _ := branches.OnRemote(name)
		return ref != "" || branches.Tip(name) != ""
	}
	prefixed := c.w.BranchFor(c.Name)
	if !known(prefixed) && known(c.Name) {
		return c.Name
	}
	return prefixed
}

func (c *creation) reuseBranch(v *view.View, branches *trunk.Branches, intent *journal.CreateIntent) error {
	if c.Branch != "" {
		return problem.New(problem.Refused, problem.Exists, "the branch %s already exists, and was not made for this task", intent.Branch)
	}
	if c.Base != "" {
		c.w.Log.Warn("--base has no effect: the branch " + intent.Branch + " exists")
	}
	intent.Base = cmp.Or(branches.Record(intent.Branch).Base, intent.Branch)
	return v.CheckBranchFree(intent.Branch)
}

// trackRemote plans a branch that tracks the remote's branch of the same name. It reports false if
// there is no such branch, or if that branch has already landed.
func (c *creation) trackRemote(ctx context.Context, branches *trunk.Branches, intent *journal.CreateIntent) bool {
	ref, remote := branches.OnRemote(intent.Branch)
	if c.remote != "" {
		ref, remote = git.Remotes+c.remote+"/"+intent.Branch, c.remote
	}
	if ref == "" {
		return false
	}
	name := strings.TrimPrefix(ref, git.Remotes)
	tip := branches.Refs[ref].OID
	verdict := branches.ReadOnlyJudge().VerdictOnCommit(ctx, tip)
	onTrunk := verdict.OnTrunk()
	if onTrunk && c.remote == "" && !branches.Protected(intent.Branch) {
		c.w.Log.Info(fmt.Sprintf("%s has landed, so %s starts afresh", name, intent.Branch))
		return false
	}
	intent.Base = name
	intent.Head = tip
	intent.Remote = remote
	c.record.Seen = state.Seen{Ref: ref, Position: state.Position{Tip: tip}, LocalTip: tip}
	return true
}

// planFastForward plans to fast-forward an existing branch that is only behind its remote.
func (c *creation) planFastForward(ctx context.Context, family *lineage.Family, intent *journal.CreateIntent) error {
	newest, err := family.NewestTip(ctx, intent.Branch)
	if err != nil {
		return fmt.Errorf("compare the branch %s with its remote: %w", intent.Branch, err)
	}
	if newest != intent.Head {
		c.fastForwardFrom = intent.Head
		intent.Head = newest
	}
	return nil
}

// fastForward moves an existing branch, if that was planned. The worktree has no files yet, so moving the branch is safe.
func (c *creation) fastForward(ctx context.Context, intent *journal.CreateIntent) error {
	if c.fastForwardFrom == "" {
		return nil
	}
	update := git.RefUpdate{Name: git.Heads + intent.Branch, Old: c.fastForwardFrom, New: intent.Head}
	if err := c.w.Repo.UpdateRefs(ctx, "activework: fast-forward to its remote", update); err != nil {
		return fmt.Errorf("fast-forward the branch %s: %w", intent.Branch, err)
	}
	c.w.Log.Info("Fast-forwarded " + intent.Branch + ", which was behind its remote")
	return nil
}
