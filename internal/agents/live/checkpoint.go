package live

import (
	"context"

	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/keep/undo"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
)

// takeCheckpoint takes a checkpoint of an agent's checkout, if that is still there.
func takeCheckpoint(ctx context.Context, v *view.View, a roster.Agent, cause checkpoint.Cause) error {
	tree := checkoutOf(v, a)
	if tree == nil || v.FolderIsGone(tree) {
		return nil
	}
	if entry := v.UnfinishedAt(tree.Path); entry != nil {
		return entry.UnfinishedError()
	}
	if err := v.CheckUsable(tree); err != nil {
		return err
	}
	_, err := undo.Save(ctx, v, tree, cause)
	return err
}

// loadAndTakeCheckpoint is takeCheckpoint for a launcher, which runs for too long to keep a view.
func loadAndTakeCheckpoint(ctx context.Context, w *workspace.Workspace, a roster.Agent, cause checkpoint.Cause) error {
	v, err := view.LoadWorktrees(ctx, w)
	if err != nil {
		return err
	}
	return takeCheckpoint(ctx, v, a, cause)
}
