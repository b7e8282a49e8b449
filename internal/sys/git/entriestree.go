package git

import (
	"context"
	"fmt"
)

// TreeWithEntries returns a commit's tree, with whatever is at the given paths replaced by the given entries.
// A path that has no entry is deleted. It builds the tree in a temporary index, at indexFile.
func (g Git) TreeWithEntries(ctx context.Context, commit string, paths []string, entries []IndexEntry, indexFile string) (string, error) {
	g = g.withFullIndex(indexFile)
	if err := g.ReadTree(ctx, commit); err != nil {
		return "", fmt.Errorf("fill a temporary index: %w", err)
	}
	if err := g.ReplaceIndexEntries(ctx, paths, entries, len(commit)); err != nil {
		return "", fmt.Errorf("replace entries in a temporary index: %w", err)
	}
	return g.WriteTree(ctx)
}
