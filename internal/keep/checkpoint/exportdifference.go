package checkpoint

import (
	"context"
	"slices"
)

// ExportDifference writes into dir each file of a saved state that differs from the checkout's. It returns all the
// paths that differ, which include the files that only the checkout has.
func (r *Reading) ExportDifference(ctx context.Context, saved *State, dir string) ([]string, error) {
	writes, deletes := r.fileChanges(saved)
	var paths []string
	for _, file := range slices.Concat(writes, deletes) {
		paths = append(paths, string(file.Path))
	}
	plan := &Plan{Present: r, Target: saved}
	return paths, plan.Export(ctx, writes, dir)
}
