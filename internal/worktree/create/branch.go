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
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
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
		return errors.Join(c.reuseBranch(v, intent), c.planFastForward(ctx, branches, intent))
	}
	if other := branches.InTheWayOf(intent.Branch); other != "" {
		return problem.New(problem.Failed, problem.Exists, "git cannot have a branch %s beside the branch %s: use another name", intent.Branch, other)
	}
	intent.NewBranch = true
	if c.Base != "" {
		if ref, _ := branches.OnRemote(intent.Branch); ref != "" && c.Branch == "" && !strings.HasSuffix(ref, "/"+c.Base) {
			c.w.Log.Info(strings.TrimPrefix(ref, git.Remotes) + " exists, but with --base the new branch does not start from it")
		}
		branches.Fetched = c.fetched
		intent.Base = c.Base
		if parent := cmp.Or(c.Parent, parentNamedBy(ctx, c.w, branches, c.Base)); parent != "" {
			family, err := lineage.Read(ctx, v, branches)
			if err != nil {
				return err
			}
			c.notes = family.StackOn(c.notes, parent)
		}
		intent.Head, err = findBase(ctx, c.w, branches, cmp.Or(c.fetchedBase, c.Base))
		return err
	}
	if c.Branch == "" && c.trackRemote(ctx, branches, intent) {
		return nil
	}
	start, err := branches.Start(ctx)
	intent.Base = start.Name
	intent.Head = start.Commit
	return err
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

func (c *creation) reuseBranch(v *view.View, intent *journal.CreateIntent) error {
	if c.Branch != "" {
		return problem.New(problem.Refused, problem.Exists, "the branch %s already exists, and was not made for this task", intent.Branch)
	}
	if c.Base != "" {
		c.w.Log.Warn("--base has no effect: the branch " + intent.Branch + " exists")
	}
	intent.Base = cmp.Or(v.Ledger.Branches[intent.Branch].Base, intent.Branch)
	return v.CheckBranchFree(intent.Branch)
}

// ResolveAndRecordBase returns the commit that --base names. If --base is a pull request's ref, it records the
// commit as unread, since later steps see only the commit.
func ResolveAndRecordBase(ctx context.Context, w *workspace.Workspace, branches *trunk.Branches, base string) (string, error) {
	commit, err := findBase(ctx, w, branches, base)
	if err != nil {
		return "", err
	}
	return commit, recordIfPull(ctx, w, base, commit)
}

// findBase returns the commit that --base names. A branch wins over a tag with the same name.
func findBase(ctx context.Context, w *workspace.Workspace, branches *trunk.Branches, base string) (string, error) {
	if tip := branches.Tip(base); tip != "" {
		return tip, nil
	}
	commit, err := w.CallersGit().ResolveCommit(ctx, base)
	if err != nil {
		return "", fmt.Errorf("look up --base %q: %w", base, err)
	}
	if commit != "" {
		return commit, nil
	}
	if ref, _ := branches.OnRemote(base); ref != "" {
		return branches.Refs[ref].OID, nil
	}
	if branches.Fetched {
		return "", problem.New(problem.Usage, problem.BadBase, "--base: %q is not a branch, tag or commit here, nor a branch on the remote", base)
	}
	return "", problem.New(problem.Usage, problem.BadBase, "--base: %q is not a branch, tag or commit here; --fetch gets new ones from the remote", base)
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
	return true
}

// parentNamedBy returns the branch that --base names, so that the new branch can be stacked on it. It
// returns "" for trunk, and for anything that is not a branch.
func parentNamedBy(ctx context.Context, w *workspace.Workspace, branches *trunk.Branches, base string) string {
	if base == "HEAD" || base == "@" {
		base, _ = w.CallersGit().CurrentBranch(ctx) // On a detached HEAD, the new branch has no parent.
	}
	name := strings.TrimPrefix(base, git.Heads)
	if _, onRemote, _ := strings.Cut(name, "/"); branches.Tip(name) == "" && branches.Refs[git.Remotes+name].OID != "" {
		name = onRemote
	}
	if ref, _ := branches.OnRemote(name); name == branches.Trunk || name == "HEAD" || branches.Tip(name) == "" && ref == "" {
		return ""
	}
	return name
}

// planFastForward plans to fast-forward an existing branch that is only behind its remote.
func (c *creation) planFastForward(ctx context.Context, branches *trunk.Branches, intent *journal.CreateIntent) error {
	pushed := branches.RemoteBranchOf(intent.Branch)
	if pushed.Tip == "" || pushed.Tip == intent.Head {
		return nil
	}
	behind, err := c.w.Repo.IsAncestor(ctx, intent.Head, pushed.Tip)
	if err != nil {
		return fmt.Errorf("compare the branch %s with its remote: %w", intent.Branch, err)
	}
	if behind {
		c.fastForwardFrom = intent.Head
		intent.Head = pushed.Tip
	}
	return nil
}

// recordBranch writes a new branch's notes to git's config, or fast-forwards an existing branch. The
// worktree has no files yet, so moving the branch is safe.
func (c *creation) recordBranch(ctx context.Context, intent *journal.CreateIntent) error {
	if c.fastForwardFrom == "" {
		return c.w.Repo.SetBranchConfig(ctx, intent.Branch, c.notes.Changes(lineage.Notes{}))
	}
	update := git.RefUpdate{Name: git.Heads + intent.Branch, Old: c.fastForwardFrom, New: intent.Head}
	if err := c.w.Repo.UpdateRefs(ctx, lineage.SyncReason("its remote", ""), update); err != nil {
		return fmt.Errorf("fast-forward the branch %s: %w", intent.Branch, err)
	}
	c.w.Log.Info("Fast-forwarded " + intent.Branch + ", which was behind its remote")
	return nil
}
