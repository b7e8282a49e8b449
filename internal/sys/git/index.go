package git

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
)

// IndexEntry is one path in the index.
type IndexEntry struct {
	Path, Mode, OID string
	// Stage is 0, or in a conflict 1 for the base, 2 for ours and 3 for theirs.
	Stage int
	// IntentToAdd marks a path from "git add -N". Index does not set it.
	IntentToAdd bool
	// Git status does not look at a file that has either of these bits.
	AssumeUnchanged, SkipWorktree bool
}

// Index lists the index, or only the given paths of it.
func (g Git) Index(ctx context.Context, paths ...string) ([]IndexEntry, error) {
	return g.with("GIT_LITERAL_PATHSPECS=1").index(ctx, paths)
}

func (g Git) index(ctx context.Context, paths []string) ([]IndexEntry, error) {
	out, err := g.run(ctx, call{
		args: append([]string{"ls-files", "--stage", "-v", "-z", "--"}, paths...), config: noStatCaches,
	})
	if err != nil {
		return nil, err
	}
	found := records(out, "\x00")
	entries := make([]IndexEntry, len(found))
	for i, record := range found {
		// The form is "H 100644 OID 0\tPATH".
		meta, path, ok := strings.Cut(record, "\t")
		if !ok || len(meta) < 51 {
			return nil, unexpected("ls-files", record)
		}
		entries[i] = IndexEntry{
			Path: path, Mode: meta[2:8], OID: meta[9 : len(meta)-2], Stage: int(meta[len(meta)-1] - '0'),
			AssumeUnchanged: meta[0] >= 'a', SkipWorktree: meta[0] == 'S' || meta[0] == 's',
		}
	}
	return entries, nil
}

// SetSkipWorktree sets or clears the bit that makes git leave a file alone.
func (g Git) SetSkipWorktree(ctx context.Context, path string, skip bool) error {
	flag := "--no-skip-worktree"
	if skip {
		flag = "--skip-worktree"
	}
	return g.write(ctx, "update-index", flag, "--", path)
}

// SetAssumeUnchanged sets or clears the bit that makes git take a file for unchanged.
func (g Git) SetAssumeUnchanged(ctx context.Context, path string, assume bool) error {
	flag := "--no-assume-unchanged"
	if assume {
		flag = "--assume-unchanged"
	}
	return g.write(ctx, "update-index", flag, "--", path)
}

// IsSparse reports whether the checkout is a sparse one, in which git itself sets and clears the skip-worktree bits.
func (g Git) IsSparse(ctx context.Context) (bool, error) {
	settings, err := g.Config(ctx, `^core\.sparsecheckout$`)
	return settings.Bool("core.sparsecheckout"), err
}

// RefreshIndex records the files' current times and sizes in the index.
func (g Git) RefreshIndex(ctx context.Context) error {
	return g.write(ctx, "update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh")
}

// MarkSkipWorktree marks index entries as lying outside a sparse checkout.
func (g Git) MarkSkipWorktree(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := g.run(ctx, call{args: []string{"update-index", "-z", "--skip-worktree", "--stdin"}, stdin: terminated(paths, "\x00"), writes: true})
	return err
}

// IntentsToAdd lists the paths that were added with "git add -N".
func (g Git) IntentsToAdd(ctx context.Context) ([]string, error) {
	out, err := g.run(ctx, call{args: []string{"diff-files", "--name-only", "--diff-filter=A", "--ignore-submodules", "-z"}, config: noStatCaches})
	return records(out, "\x00"), err
}

// ReplaceIndexEntries removes some paths from the index, with all their stages, and then adds entries.
// It changes no file. The file of an entry with IntentToAdd must exist.
func (g Git) ReplaceIndexEntries(ctx context.Context, paths []string, entries []IndexEntry, idLength int) error {
	var info strings.Builder
	for _, path := range paths {
		fmt.Fprintf(&info, "0 %s\t%s\x00", strings.Repeat("0", idLength), path)
	}
	var assumed, skipped, intended []string
	for _, entry := range entries {
		if entry.IntentToAdd {
			intended = append(intended, entry.Path)
		} else {
			fmt.Fprintf(&info, "%s %s %d\t%s\x00", entry.Mode, entry.OID, entry.Stage, entry.Path)
		}
		if entry.AssumeUnchanged {
			assumed = append(assumed, entry.Path)
		}
		if entry.SkipWorktree {
			skipped = append(skipped, entry.Path)
		}
	}
	for _, step := range []call{
		{args: []string{"update-index", "-z", "--index-info"}, stdin: info.String()},
		{args: []string{"add", "--intent-to-add", "--force", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul"}, stdin: terminated(intended, "\x00")},
		{args: []string{"update-index", "-z", "--assume-unchanged", "--stdin"}, stdin: terminated(assumed, "\x00")},
		{args: []string{"update-index", "-z", "--skip-worktree", "--stdin"}, stdin: terminated(skipped, "\x00")},
	} {
		if step.stdin == "" {
			continue
		}
		step.config = []string{noHooks}
		step.writes = true
		if _, err := g.with("GIT_LITERAL_PATHSPECS=1").run(ctx, step); err != nil {
			return err
		}
	}
	return nil
}

// MoveIndex moves an index to another git directory. The shared files of a split index are moved first.
func MoveIndex(from, to string) error {
	names, err := disk.List(from)
	if err != nil {
		return err
	}
	shared := slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, "sharedindex.") })
	for _, name := range append(shared, "index") {
		if err := disk.Move(filepath.Join(from, name), filepath.Join(to, name)); err != nil {
			return err
		}
	}
	return nil
}
