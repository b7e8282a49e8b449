package git

import (
	"context"
	"path/filepath"
)

// BranchTip returns the commit of a branch, or "" if it has none. It starts no process if the branch has a file of its own.
func (r *Repo) BranchTip(ctx context.Context, branch string) (string, error) {
	if tip, _ := readLine(filepath.Join(r.Common, Heads+branch)); IsOID(tip) {
		return tip, nil
	}
	return r.ResolveCommit(ctx, Heads+branch)
}
