package merge

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/agents/check"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/worktree/guard"
)

// warnOfClaimedFiles warns if the branch changes files that another claim lists.
func (l *landing) warnOfClaimedFiles(ctx context.Context) error {
	own := slices.Concat(l.view.TargetOfBranch(l.Branch).Claims, l.view.ClaimsOnBranch(l.Branch))
	othersHaveFiles := slices.ContainsFunc(l.view.EveryonesClaims(), func(claim *view.Claim) bool {
		return len(claim.Files) > 0 && !slices.Contains(own, claim)
	})
	if !othersHaveFiles {
		return nil
	}
	changes, err := l.repo.Changes(ctx, cmp.Or(l.stackedOn, l.forks[0]), l.Tip)
	if err != nil {
		return err
	}
	touched := map[*view.Claim][]string{}
	for _, change := range changes {
		holder := check.HolderOf(l.view, own, change.Path)
		touched[holder] = append(touched[holder], change.Path)
	}
	for _, holder := range l.view.EveryonesClaims() {
		if files := touched[holder]; len(files) > 0 {
			l.w.Log.Warn(fmt.Sprintf("%s changes %s, which the claim %s covers (%s)", l.Branch, text.FirstFew(files), holder.ID, guard.Holder(holder.Claim)))
		}
	}
	return nil
}
