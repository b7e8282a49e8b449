package checkpoint

import (
	"context"
	"os"
	"slices"

	"github.com/activework/activework/internal/sys/disk"
)

// ExportDifference writes into dir each file of a saved state that differs from the checkout's. It returns all the
// paths that differ, which include the files that only the checkout has. It leaves out the files that git has begun to ignore.
func (r *Reading) ExportDifference(ctx context.Context, saved *State, dir string) ([]string, error) {
	writes, deletes := r.fileChanges(saved)
	writes = slices.DeleteFunc(writes, r.isIgnoredNow)
	var paths []string
	for _, file := range slices.Concat(writes, deletes) {
		paths = append(paths, string(file.Path))
	}
	plan := &Plan{Present: r, Target: saved}
	return paths, plan.Export(ctx, writes, dir)
}

// isIgnoredNow reports whether a file is on disk, and is missing from the reading only because git ignores it.
func (r *Reading) isIgnoredNow(file File) bool {
	if hasFile(r.Files, file.Path) || r.leavesOut(file.Path) {
		return false
	}
	info, err := os.Lstat(r.abs(file.Path))
	return err == nil && !info.IsDir() && disk.NewRealFolders(r.checkout.Path).LeadTo(string(file.Path))
}
