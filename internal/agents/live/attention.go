package live

import (
	"context"

	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/worktree/hook"
)

// CallForAttention starts the on_attention hook for an agent, if there is such a hook. It does not wait.
func CallForAttention(ctx context.Context, w *workspace.Workspace, a roster.Agent, reason string) error {
	if w.Config.Commands.OnAttention == "" {
		return nil
	}
	v, err := view.LoadWorktrees(ctx, w)
	if err != nil {
		return err
	}
	if tree := checkoutOf(v, a); tree != nil {
		site := v.SiteOf(tree)
		site.Owner = w.ExplicitOwner
		hook.CallForAttention(w, site, reason)
	}
	return nil
}
