package git

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/tempdir"
)

// The calls here work on a scratch index, so the checkout's own index is not touched.

// WithIndex returns a Git that uses another index file than the checkout's own. It runs no hook.
func (g Git) WithIndex(file string) Git {
	return g.with("GIT_INDEX_FILE=" + file).WithoutHooks().configured(noStatCaches...)
}

// SwitchIndex changes the index from one commit's files to another commit's, and keeps any staged changes.
// It fails if a staged change is in the way. It does not look at the files on disk.
func (g Git) SwitchIndex(ctx context.Context, from, to string) error {
	return g.write(ctx, "read-tree", "-m", "-i", "--no-recurse-submodules", from, to)
}

// plainIndex are the settings for a scratch index that is one file, with an entry for every path.
var plainIndex = []string{"core.splitIndex=false", "index.sparse=false", "core.ignoreStat=false"}

// withFullIndex is like WithIndex, but ignores the checkout's sparse patterns.
func (g Git) withFullIndex(file string) Git {
	return g.WithIndex(file).configured(plainIndex...).configured("core.sparseCheckout=false")
}

// Export writes some files of a commit below dir, as a checkout would write
// them. Index is the path for a scratch index.
func (g Git) Export(ctx context.Context, commit string, paths []string, dir, index string) error {
	g = g.withFullIndex(index)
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

// OutsideSparse returns the paths of the entries that lie outside a checkout's sparse patterns.
func (g Git) OutsideSparse(ctx context.Context, admin string, entries []IndexEntry) ([]string, error) {
	if len(entries) == 0 || !disk.Exists(filepath.Join(admin, sparsePatterns)) {
		return nil, nil
	}
	if sparse, err := g.IsSparse(ctx); err != nil || !sparse {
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

// DifferingFiles returns the paths of the entries whose files have changed. It also checks
// files that are marked skip-worktree or assume-unchanged.
func (g Git) DifferingFiles(ctx context.Context, entries []IndexEntry) ([]string, error) {
	temp, err := tempdir.New()
	if err != nil {
		return nil, err
	}
	defer temp.Remove()
	hooksOff := g.configuredHooksOff(ctx)
	g = g.withFullIndex(filepath.Join(temp.Path, "index"))
	var input strings.Builder
	for _, entry := range entries {
		fmt.Fprintf(&input, "%s %s\t%s\x00", entry.Mode, entry.OID, entry.Path)
	}
	var out string
	for _, c := range []call{
		{args: []string{"update-index", "-z", "--index-info"}, stdin: input.String()},
		{args: []string{"update-index", "-q", "--refresh"}},
		{args: []string{"diff-files", "--name-only", "-z"}},
	} {
		c.config = hooksOff
		if out, err = g.run(ctx, c); err != nil {
			return nil, err
		}
	}
	return records(out, "\x00"), nil
}

// TreeWithFiles returns the tree of a commit with some paths as they are on disk.
// Index is the path for a scratch index.
func (g Git) TreeWithFiles(ctx context.Context, commit string, paths []string, index string) (string, error) {
	g = g.withFullIndex(index).configured("core.safecrlf=false")
	if err := g.ReadTree(ctx, commit); err != nil {
		return "", err
	}
	// Git refuses to look for a file whose folder has become a link.
	folders := disk.NewRealFolders(g.dir)
	var gone, reachable []string
	for _, path := range paths {
		if folders.LeadTo(path) {
			reachable = append(reachable, path)
		} else {
			gone = append(gone, path)
		}
	}
	for _, update := range []call{
		{args: []string{"update-index", "--force-remove", "-z", "--stdin"}, stdin: terminated(gone, "\x00"), writes: true},
		{args: []string{"update-index", "--add", "--remove", "--replace", "-z", "--stdin"}, stdin: terminated(reachable, "\x00"), writes: true},
	} {
		if update.stdin == "" {
			continue
		}
		if _, err := g.run(ctx, update); err != nil {
			return "", err
		}
	}
	return g.WriteTree(ctx)
}

// IndexTree returns a checkout's index as a tree. Scratch is the path for a copy of the index.
func (g Git) IndexTree(ctx context.Context, admin, scratch string) (string, error) {
	if err := disk.Copy(filepath.Join(admin, "index"), scratch, nil); err != nil {
		return "", err
	}
	return g.WithIndex(scratch).WriteTree(ctx)
}
