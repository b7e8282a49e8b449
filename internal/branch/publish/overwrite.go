package publish

import (
	"context"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// checkNothingOverwritten refuses a push that would take someone's commits off the remote.
func (b *branch) checkNothingOverwritten(ctx context.Context, rewrite lineage.Rewrite) error {
	incoming, err := b.family.Incoming(ctx, b.name, b.pushed.Tip)
	if err != nil {
		return err
	}
	if len(incoming.Foreign) == 0 {
		return b.warnOfReturned(ctx, rewrite, incoming)
	}
	if b.family.ReadOnlyJudge().VerdictOnCommit(ctx, b.pushed.Tip).State == landed.Landed {
		return nil
	}

	there := b.pushed.Remote + "/" + b.name
	count := text.Count(len(incoming.Foreign), "commit")
	newest := text.ShortID(incoming.Foreign[len(incoming.Foreign)-1].OID)
	if incoming.IsOnlyDropped() {
		return problem.New(problem.Refused, problem.Behind, "%s has %s from another clone that %s has dropped, the newest being %s", there, count, b.name, newest).
			Hint(problem.RunOn("bring them back", "sync", b.target.Name), b.pushAnyway("or drop them there too"))
	}
	return problem.New(problem.Refused, problem.Behind, "%s has %s that %s has not taken in, the newest being %s", there, count, b.name, newest).
		Hint(problem.RunOn("take them in", "sync", b.target.Name))
}

// warnOfReturned warns if someone has pushed old versions of our commits, which this push replaces again.
func (b *branch) warnOfReturned(ctx context.Context, rewrite lineage.Rewrite, incoming lineage.Incoming) error {
	returned, err := b.family.DescribeReturned(ctx, rewrite, incoming)
	if returned != "" {
		b.w.Log.Warn(returned + "; a push replaces that")
	}
	return err
}

// pushAnyway suggests the command that overwrites the remote branch, unless that branch moves again first.
func (b *branch) pushAnyway(label string) problem.Hint {
	force := "--force-with-lease=" + b.name + ":" + text.ShortID(b.pushed.Tip)
	return problem.Shell(label, "git", "push", force, b.pushed.Remote, b.name)
}
