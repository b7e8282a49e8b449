package remove

import (
	"strings"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/guard"
	"github.com/activework/activework/internal/worktree/inspect"
)

func keptFor(removal *inspect.Removal, reason guard.Reason) result.Kept {
	return result.Kept{Worktree: removal.Tree.Path, Branch: removal.Branch, Reason: reason.Code, Detail: reason.Message, Hints: reason.Hints}
}

// keptWithAllReasons lists a worktree with all of its reasons, and the one command that removes it.
func keptWithAllReasons(v *view.View, removal *inspect.Removal, reasons []guard.Reason) result.Kept {
	kept := keptFor(removal, reasons[0])
	if kept.Reason == problem.Claimed {
		return keptByClaim(v, removal, kept)
	}
	var briefs []string
	inUse := false
	for _, reason := range reasons {
		briefs = append(briefs, reason.Brief)
		inUse = inUse || reason.Code == problem.InUse
	}
	kept.Detail = strings.Join(briefs, "; ")
	hint := kept.Hints[len(kept.Hints)-1]
	hint.Label = strings.TrimPrefix(hint.Label, "or ")
	if inUse && hint.Name == removal.Name {
		hint = problem.RunOn("remove it anyway", "worktree-remove", removal.Name, "--force")
	}
	kept.Hints = []problem.Hint{hint}
	return kept
}

func keptByClaim(v *view.View, removal *inspect.Removal, kept result.Kept) result.Kept {
	holder := removal.Tree.Claims[0]
	kept.Detail = "claimed by " + guard.Holder(holder.Claim)
	hint := problem.RunOn("when it is done", "release-and-cleanup", holder.ID)
	if removal.Verdict.State == landed.Landed {
		kept.Detail += " (" + removal.Verdict.Proof + ")"
		hint.Label = "it has landed; release and remove it"
	}
	hint.ClaimOwner = holder.Owner
	if v.NeedsForceToRelease(holder) {
		hint.Args = []string{"--force"}
	}
	kept.Hints = []problem.Hint{hint}
	return kept
}
