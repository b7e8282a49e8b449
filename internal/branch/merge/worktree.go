package merge

import (
	"context"

	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/worktree/scratch"
)

// mergeWorktree is the scratch worktree of one merge.
type mergeWorktree struct {
	*scratch.Worktree
	// git runs in that worktree, with the hooks of trunk's checkout.
	git git.Git
}

// inScratch calls do in a scratch worktree at commit.
func (l *landing) inScratch(ctx context.Context, commit string, do func(*mergeWorktree) error) error {
	req := scratch.Request{Activity: "merging", Branch: l.Branch, Commit: commit, Outside: l.Verify != "", Unread: l.unread}
	return scratch.With(ctx, l.w, req, func(tree *scratch.Worktree) error {
		g := l.w.Repo.In(tree.Path).WithHooksOf(l.hooks)
		if l.SkipHooks || l.unread {
			g = g.WithoutHooks()
		}
		g, done := workspace.Interruptible(ctx, g)
		defer done()
		return do(&mergeWorktree{Worktree: tree, git: g})
	})
}
