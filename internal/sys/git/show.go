package git

import (
	"context"
	"os"
	"strconv"
)

// plainPatch keeps the user's diff programs from being started.
var plainPatch = []string{"--patch", "--no-color", "--no-ext-diff", "--no-textconv"}

// PatchSince returns up to limit bytes of the patch from a commit to the tracked
// files on disk. Unlike git diff, it never refreshes the index.
func (g Git) PatchSince(ctx context.Context, commit string, limit int) (string, error) {
	args := append([]string{"diff-index", "--find-renames"}, plainPatch...)
	return g.configured("core.quotePath=false").query(ctx, append(args, commit, "--")...).head(limit)
}

// PatchAdding returns up to limit bytes of the patch that adds an untracked file.
func (g Git) PatchAdding(ctx context.Context, path string, limit int) (string, error) {
	if path == "-" { // That would be stdin.
		path = "./-"
	}
	args := append([]string{"diff", "--no-index"}, plainPatch...)
	patch, err := g.configured("core.quotePath=false").query(ctx, append(args, "--", os.DevNull, path)...).head(limit)
	if saidNo(err) && patch != "" { // The two differ.
		return patch, nil
	}
	return patch, err
}

// OneLineLog describes the newest commits that HEAD adds to base, one to a line.
func (g Git) OneLineLog(ctx context.Context, base string, count int) ([]string, error) {
	return g.query(ctx, "rev-list", "--no-commit-header", "--encoding=UTF-8", "--format=%h %s (%aN, %cr)",
		"--max-count="+strconv.Itoa(count), "HEAD", "^"+base, "--").lines()
}
