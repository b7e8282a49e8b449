package create

import (
	"cmp"
	"context"
	"fmt"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
)

// FindRevision returns the commit that a flag such as --base names. A branch wins over a tag with the same name.
func FindRevision(ctx context.Context, w *workspace.Workspace, branches *trunk.Branches, flag, revision string) (string, error) {
	if tip := branches.Tip(revision); tip != "" {
		return tip, nil
	}
	commit, err := w.CallersGit().ResolveCommit(ctx, revision)
	if err != nil {
		return "", fmt.Errorf("look up %s %q: %w", flag, revision, err)
	}
	if commit != "" {
		return commit, nil
	}
	if ref, _ := branches.OnRemote(revision); ref != "" {
		return branches.Refs[ref].OID, nil
	}
	if branches.Fetched {
		return "", problem.New(problem.Usage, problem.BadBase, "%s: %q is not a branch, tag or commit here, nor a branch on the remote", flag, revision)
	}
	return "", problem.New(problem.Usage, problem.BadBase, "%s: %q is not a branch, tag or commit here; --fetch gets new ones from the remote", flag, revision)
}

// planOnTrunk starts a new branch from trunk. If the local trunk has a commit that someone took off the remote's, it
// starts from the remote's.
func (c *creation) planOnTrunk(ctx context.Context, family *lineage.Family, intent *journal.CreateIntent) error {
	base, err := family.BaseOf(ctx, intent.Branch)
	if err != nil {
		return err
	}
	start, err := family.NewestTrunk(ctx)
	if err != nil {
		return err
	}
	if base.LacksLocalTrunk {
		start = base.Point
		c.w.Log.Warn(fmt.Sprintf("%s has a commit that someone has taken off %s, so %s starts from %[2]s", family.Trunk, start.Name, intent.Branch))
	}
	intent.Base = start.Name
	intent.Head = start.Commit
	c.record.Footing.Parent.Trunk = true
	return c.saveDropped(ctx, family)
}

// planOnBase records what --base names as the new branch's parent. It refuses a base with a dropped commit.
func (c *creation) planOnBase(ctx context.Context, family *lineage.Family, intent *journal.CreateIntent) error {
	parent, err := family.ParentNamed(ctx, cmp.Or(c.Parent, c.Base), intent.Head)
	if err != nil {
		return err
	}
	parent.Trunk = parent.Trunk || parent.IsZero()
	c.record.Footing.Parent = parent
	if !parent.Trunk {
		c.record.Footing.StandsOn = intent.Head
	}

	allowed, err := lineage.ResolveAllowed(ctx, c.w, c.Allow)
	if err != nil {
		return err
	}
	if err := family.NoticeDropped(ctx, parent.BranchName()); err != nil {
		return err
	}
	dropped, err := family.DroppedBeyondTrunk(ctx, intent.Head, allowed)
	if err := cmp.Or(err, c.saveDropped(ctx, family)); err != nil || len(dropped) == 0 {
		return err
	}
	return problem.New(problem.Refused, problem.NotOurs, "%s was not created: %s", c.Name, lineage.DescribeDropped(c.Base, dropped)).Hint(
		problem.RunOn("leave that out", "worktree", c.Name, "--base="+lineage.TrackingName(dropped[0].Mark.From)),
		problem.Again("or start from it all the same", "worktree", c.Name, lineage.AllowFlag(lineage.CommitsOf(dropped))))
}

func (c *creation) saveDropped(ctx context.Context, family *lineage.Family) error {
	if c.onlyChecks {
		return nil
	}
	return family.SaveDropped(ctx)
}
