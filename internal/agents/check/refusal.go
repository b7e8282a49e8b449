package check

import (
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/worktree/guard"
)

// Refusal presents blocked paths as one error, with a reason for each claim. It is nil if no path is blocked.
func Refusal(v *view.View, blocked []Blocked) error {
	var reasons []*problem.Error
	for len(blocked) > 0 {
		first := blocked[0]
		var paths []string
		var rest []Blocked
		for _, other := range blocked {
			if other.Reason == first.Reason && other.Claim == first.Claim {
				paths = append(paths, result.ShortPath(v.Workspace.Repo.Root, other.Path))
			} else {
				rest = append(rest, other)
			}
		}
		reasons = append(reasons, first.explain(v, text.FirstFew(paths)).Hint(first.Instead))
		blocked = rest
	}
	return problem.Join(reasons)
}

func (b Blocked) explain(v *view.View, paths string) *problem.Error {
	if b.Reason == MainCheckout {
		return problem.New(problem.Refused, problem.Locked, "Do not change %s: protect_main keeps work out of the main checkout", paths)
	}
	what := "worktree"
	if b.Reason == ClaimedFiles {
		what = "files (" + text.FirstFew(b.Claim.Files) + ")"
	}
	refusal := problem.New(problem.Refused, problem.Claimed, "Do not change %s: %s has claimed the %s as %s", paths, v.WhoHolds(b.Claim), what, b.Claim.ID)
	return refusal.Detail("owner", guard.Holder(b.Claim.Claim))
}
