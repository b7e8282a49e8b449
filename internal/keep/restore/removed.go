package restore

import (
	"context"

	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
)

// Removed is something that is gone, and that Restore would bring back.
type Removed struct {
	// ID is that of the rescue, history or checkpoint that it comes from. It is "" for a deleted folder without a checkpoint.
	ID         string
	Name, Path string
}

// FindRemoved returns what Restore would bring back for a name. It is nil if a checkout has that name, or nothing has.
func FindRemoved(ctx context.Context, w *workspace.Workspace, name string) (*Removed, error) {
	v, err := view.Load(ctx, w)
	if err != nil {
		return nil, err
	}
	r := &restoration{Request: Request{Name: name}, w: w}
	if tree := r.missingWorktree(v); tree != nil {
		removed := &Removed{Name: v.NameOf(tree), Path: tree.Path}
		if saved := w.Checkpoints.SeriesOf(tree.Worktree).Current(); saved != nil {
			removed.ID = saved.ID
		}
		return removed, nil
	}
	if target, err := v.Find(name, "undo"); err != nil || target.Tree != nil {
		return nil, err
	}
	rescues, histories, err := r.sources(ctx, v)
	var source rescue.Manifest
	switch {
	case err != nil:
		return nil, err
	case comesFromRescue(rescues, histories):
		source = rescues[0].Manifest
	case len(histories) > 0:
		source = histories[0].Manifest
	default:
		return nil, nil
	}
	return &Removed{ID: source.ID, Name: source.Name, Path: source.Path}, nil
}
