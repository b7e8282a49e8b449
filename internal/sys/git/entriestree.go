package git

import "context"

// TreeWithEntries returns the tree of a commit with some entries in place of what it has at some paths.
// Index is the path for a scratch index.
func (g Git) TreeWithEntries(ctx context.Context, commit string, paths []string, entries []IndexEntry, index string) (string, error) {
	g = g.withFullIndex(index)
	if err := g.ReadTree(ctx, commit); err != nil {
		return "", err
	}
	if err := g.ReplaceIndexEntries(ctx, paths, entries, len(commit)); err != nil {
		return "", err
	}
	return g.WriteTree(ctx)
}
