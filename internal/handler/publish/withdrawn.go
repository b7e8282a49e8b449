package publish

import (
	"context"

	"github.com/activework/activework/internal/lineage"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/text"
	"github.com/activework/activework/internal/trunk"
)

// checkNothingWithdrawn refuses to publish again what someone has taken off the remote's copy of the branch or of a parent. It may be a secret.
func (b *branch) checkNothingWithdrawn(ctx context.Context) error {
	copies := []trunk.Copy{b.pushed}
	for _, parent := range b.family.Parents(ctx, b.name) {
		copies = append(copies, b.family.CopyOf(parent))
	}
	for _, pushed := range copies {
		withdrawn, err := b.withdrawnFrom(ctx, pushed)
		if err != nil {
			return err
		}
		if len(withdrawn.Commits) == 0 {
			continue
		}
		refusal := problem.New(problem.Refused, problem.Behind, "Not pushed: %s", withdrawn).
			Hint(problem.Shell("see it, to drop it here too", "git", "show", text.Short(withdrawn.Newest())))
		if pushed != b.pushed {
			refusal = refusal.Hint(problem.RunOn("bring the stack up to date", "sync", b.snap.NameOfBranch(pushed.Branch), b.target.Name))
		}
		lease := "--force-with-lease=" + b.name + ":" + text.Short(b.pushed.Tip)
		return refusal.Hint(problem.Shell("or publish it again", "git", "push", lease, b.pushed.Remote, b.name))
	}
	return nil
}

// withdrawnFrom finds what has been taken off a remote's branch, and would be back on the remote after the push.
func (b *branch) withdrawnFrom(ctx context.Context, pushed trunk.Copy) (lineage.Withdrawn, error) {
	rewrite, err := b.family.RewriteOf(ctx, pushed)
	if err != nil {
		return lineage.Withdrawn{}, err
	}
	withdrawn, err := b.family.Withdrawn(ctx, rewrite, b.name, b.tip)
	if err != nil || pushed == b.pushed || b.pushed.Tip == "" {
		return withdrawn, err
	}
	stillThere, err := b.family.Withdrawn(ctx, rewrite, b.name, b.pushed.Tip)
	return withdrawn.Beyond(stillThere), err
}
