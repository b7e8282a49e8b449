package git

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/sys/tempdir"
)

// The modes of tree and index entries that need special care.
const (
	ModeAbsent    = "000000"
	ModeSubmodule = "160000"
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

// Filtered lists the index entries that have a clean filter, apart from the
// well-known filters that lose nothing.
func (g Git) Filtered(ctx context.Context) ([]IndexEntry, error) {
	return g.withFilter(ctx, func(name string) bool { return !isLossless(name) })
}

// StoredElsewhere lists the index entries whose blobs are pointers or ciphertext,
// from which a well-known filter gives the exact bytes back.
func (g Git) StoredElsewhere(ctx context.Context) ([]IndexEntry, error) {
	return g.withFilter(ctx, isLossless)
}

func isLossless(filter string) bool { return filter == "lfs" || strings.HasPrefix(filter, "git-crypt") }

// withFilter lists the index entries that have one of the configured filters which are wanted.
func (g Git) withFilter(ctx context.Context, wanted func(name string) bool) ([]IndexEntry, error) {
	settings, err := g.Config(ctx, `^filter\.[A-Za-z0-9_-]+\.(clean|process)$`)
	if err != nil {
		return nil, err
	}
	var specs []string
	for _, setting := range settings {
		if name := strings.Split(setting.Key, ".")[1]; wanted(name) {
			specs = append(specs, ":(attr:filter="+name+")")
		}
	}
	if len(specs) == 0 {
		return nil, nil
	}
	return g.index(ctx, specs)
}

// Ignores reports whether git would ignore a file at path.
func (g Git) Ignores(ctx context.Context, path string) (bool, error) {
	return g.ask(ctx, "check-ignore", "--quiet", "--no-index", "--", "./"+path)
}

func (g Git) index(ctx context.Context, paths []string) ([]IndexEntry, error) {
	out, err := g.run(ctx, call{
		args: append([]string{"ls-files", "--stage", "-v", "-z", "--"}, paths...), config: trustNoCache,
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

// Differing returns the entries whose files differ from them, ignoring the
// bits that hide a file from git status. It works on a scratch index.
func (g Git) Differing(ctx context.Context, entries []IndexEntry) ([]string, error) {
	temp, err := tempdir.New()
	if err != nil {
		return nil, err
	}
	defer temp.Remove()
	g = g.with("GIT_INDEX_FILE=" + filepath.Join(temp.Path, "index"))
	config := append([]string{"core.ignoreStat=false", "core.sparseCheckout=false", "core.splitIndex=false",
		"index.sparse=false", noHooks}, trustNoCache...)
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
		c.config = append(config, g.configuredHooksOff(ctx)...)
		if out, err = g.run(ctx, c); err != nil {
			return nil, err
		}
	}
	return records(out, "\x00"), nil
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

// CheckedOut returns a blob as a checkout would write it to path.
func (g Git) CheckedOut(ctx context.Context, oid, path string) ([]byte, error) {
	var content bytes.Buffer
	err := g.WriteCheckedOut(ctx, oid, path, &content)
	return content.Bytes(), err
}
