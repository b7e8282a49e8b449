package merge

import (
	"context"

	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/worktree/scratch"
)

// checkout is the scratch worktree of one merge.
type checkout struct {
	*scratch.Worktree
	// git runs there, with the hooks that the merge is to meet.
	git git.Git
}

// inScratch calls do in a scratch worktree at commit.
func (l *landing) inScratch(ctx context.Context, commit string, do func(*checkout) error) error {
	req := scratch.Request{Activity: "merging", Branch: l.Branch, Commit: commit, Outside: l.Verify != "", Unread: l.unread}
	return scratch.With(ctx, l.w, req, func(tree *scratch.Worktree) error {
		g := l.w.Repo.In(tree.Path).Using(l.hooks)
		if l.SkipHooks || l.unread {
			g = g.WithoutHooks()
		}
		g, done := workspace.Interruptible(ctx, g)
		defer done()
		return do(&checkout{Worktree: tree, git: g})
	})
}
