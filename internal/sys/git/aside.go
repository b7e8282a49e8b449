package git

import (
	"context"
	"path/filepath"

	"github.com/activework/activework/internal/sys/tempdir"
)

// The calls here prepare a change of a checkout without touching it.

// WithIndex returns a Git that uses another index file than the checkout's own. It runs no hook.
func (g Git) WithIndex(file string) Git {
	return g.with("GIT_INDEX_FILE=" + file).WithoutHooks().configured(trustNoCache...)
}

// SwitchIndex takes the index from one commit's files to another's, and keeps what
// is staged besides. It fails if that is in the way, and looks at no file.
func (g Git) SwitchIndex(ctx context.Context, from, to string) error {
	return g.write(ctx, "read-tree", "-m", "-i", "--no-recurse-submodules", from, to)
}

// Skip marks index entries as lying outside a sparse checkout.
func (g Git) Skip(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := g.run(ctx, call{args: []string{"update-index", "-z", "--skip-worktree", "--stdin"}, stdin: terminated(paths, "\x00"), writes: true})
	return err
}

// plainIndex are the settings for a scratch index that lists every file by itself.
var plainIndex = []string{"core.splitIndex=false", "index.sparse=false", "core.ignoreStat=false"}

// Export writes some files of a commit below dir, as a checkout would write
// them. Index is where it may put a scratch index.
func (g Git) Export(ctx context.Context, commit string, paths []string, dir, index string) error {
	g = g.WithIndex(index).configured(plainIndex...).configured("core.sparseCheckout=false")
	if err := g.ReadTree(ctx, commit); err != nil {
		return err
	}
	args := []string{"checkout-index", "--force", "-z", "--stdin"}
	if dir != g.dir {
		args = append(args, "--prefix="+dir+string(filepath.Separator))
	}
	_, err := g.run(ctx, call{args: args, stdin: terminated(paths, "\x00"), writes: true})
	return err
}

// OutsideSparse returns the paths of those entries that a checkout's sparse patterns leave out.
func (g Git) OutsideSparse(ctx context.Context, admin string, entries []IndexEntry) ([]string, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	settings, err := g.Config(ctx, `^core\.sparsecheckout$`)
	if err != nil || !settings.Bool("core.sparsecheckout") {
		return nil, err
	}
	temp, err := tempdir.New()
	if err != nil {
		return nil, err
	}
	defer temp.Remove()
	g = g.Pinned(admin, temp.Path).WithIndex(filepath.Join(temp.Path, ".aw-index")).configured(plainIndex...)
	if err := g.ReplaceIndexEntries(ctx, nil, entries, 0); err != nil {
		return nil, err
	}
	if err := g.write(ctx, "sparse-checkout", "reapply"); err != nil {
		return nil, err
	}
	marked, err := g.configured("sparse.expectFilesOutsideOfPatterns=true").Index(ctx)
	var outside []string
	for _, entry := range marked {
		if entry.SkipWorktree {
			outside = append(outside, entry.Path)
		}
	}
	return outside, err
}

// Changes lists the paths that differ between two commits.
func (g Git) Changes(ctx context.Context, from, to string) ([]Change, error) {
	var changes []Change
	err := g.Diffs(ctx, []Span{{From: from, To: to}}, func(_ int, change Change) { changes = append(changes, change) })
	return changes, err
}

// IsFile reports whether the version is a file or a link.
func (v Version) IsFile() bool { return v.Mode != ModeAbsent && v.Mode != ModeSubmodule }

// At returns the version as an index entry.
func (v Version) At(path string) IndexEntry { return IndexEntry{Path: path, Mode: v.Mode, OID: v.OID} }
