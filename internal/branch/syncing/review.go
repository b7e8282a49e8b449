package syncing

import (
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// followPull moves a checkout of a pull request to the present head, and puts any local commits on top.
func (j *job) followPull(ctx context.Context) error {
	family := j.r.family
	review, footing := &j.record.Review, &j.record.Footing
	j.Onto = fmt.Sprintf("pull request %d", review.Number)
	if err := j.fetchHead(ctx); err != nil {
		return err
	}
	own, err := family.Graph.Beyond(ctx, j.tip, j.head, footing.StandsOn, footing.StoodOn)
	if err != nil {
		return err
	}
	review.MayBeFromFork = review.MayBeFromFork || j.head != footing.StandsOn
	footing.MoveTo(j.head)

	containsHead, err := family.Contains(ctx, j.tip, j.head)
	switch {
	case err != nil:
	case !slices.ContainsFunc(own, git.Commit.IsMerge):
		err = j.replay(ctx, j.head, own, j.head)
	case !containsHead:
		err = j.merge(ctx, j.head, lineage.LeftOut{})
	}
	if j.tip != j.old {
		j.report("moved to the head of %s", j.Onto)
	}
	return err
}

// fetchHead sets head, unless the caller has.
func (j *job) fetchHead(ctx context.Context) error {
	if j.head != "" {
		return nil
	}
	remote := j.r.family.Settings[j.Branch].Get("remote")
	head, err := lineage.FetchHead(ctx, j.r.w, remote, forge.HeadRefs(j.record.Review.Number)...)
	if err != nil {
		return err
	}
	if head.Ref == "" {
		return problem.New(problem.Failed, problem.NotFound, "%s no longer has the %s", remote, j.Onto)
	}
	j.head = head.Commit
	if j.r.DryRun {
		return nil
	}
	return txn.RecordPull(ctx, j.r.w, head)
}
