package create

import (
	"context"

	"github.com/activework/activework/internal/repo/workspace"
)

// IncludedFiles lists the paths of the main checkout that .worktreeinclude has copied into a new worktree.
func IncludedFiles(ctx context.Context, w *workspace.Workspace) ([]string, error) {
	return (&copier{w: w}).selectIncluded(ctx)
}
