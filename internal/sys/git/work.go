package git

import (
	"bufio"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
)

// ToCommit lists the paths that a commit would change. During a merge, those
// are only the ones that differ from every parent.
func (g Git) ToCommit(ctx context.Context, admin string) ([]string, error) {
	head, err := g.Commit(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	if head == "" {
		out, err := g.read(ctx, "ls-files", "-z")
		return records(out, "\x00"), err
	}
	paths, err := g.StagedSince(ctx, head)
	if err != nil {
		return nil, err
	}
	merging, err := disk.Read(filepath.Join(admin, "MERGE_HEAD"))
	if err != nil && !disk.Absent(err) {
		return nil, err
	}
	for parent := range strings.FieldsSeq(string(merging)) {
		differing, err := g.StagedSince(ctx, parent)
		if err != nil {
			return nil, err
		}
		slices.Sort(differing)
		paths = slices.DeleteFunc(paths, func(path string) bool {
			_, differs := slices.BinarySearch(differing, path)
			return !differs
		})
	}
	return paths, nil
}

// IgnoresUntracked reports whether git ignores a path of the main checkout, and does not track it.
func (r *Repo) IgnoresUntracked(ctx context.Context, path string) (bool, error) {
	ignored, err := r.ask(ctx, "check-ignore", "--quiet", "--", "./"+path)
	if died(err) { // It will not look in the index for what is in a submodule.
		return r.Ignores(ctx, path)
	}
	return ignored, err
}

// TreeWithFiles returns the tree of a commit with some paths as they are on disk.
// Index is where it may put a scratch index.
func (g Git) TreeWithFiles(ctx context.Context, commit string, paths []string, index string) (string, error) {
	g = g.WithIndex(index).configured(plainIndex...).configured("core.sparseCheckout=false", "core.safecrlf=false")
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

// BlobsAt returns the id of what each revision has at a path, or "" where it has nothing.
func (g Git) BlobsAt(ctx context.Context, revisions []string, path string) ([]string, error) {
	names := make([]string, len(revisions))
	for i, revision := range revisions {
		names[i] = revision + ":" + path
	}
	ids := make([]string, len(names))
	batch := call{args: []string{"cat-file", "--batch-check", "--buffer", "-z"}, stdin: terminated(names, "\x00")}
	err := g.start(ctx, batch).consume(func(r io.Reader) (err error) {
		reader := bufio.NewReader(r)
		for i, name := range names {
			if ids[i], _, err = readObjectHeader(reader, name); err != nil {
				return err
			}
		}
		return nil
	})
	return ids, err
}

// IsChanged reports whether git status lists a path.
func (g Git) IsChanged(ctx context.Context, path string) (bool, error) {
	out, err := g.with("GIT_LITERAL_PATHSPECS=1").read(ctx, "status", "--porcelain", "--untracked-files=all", "--", path)
	return out != "", err
}

// Touching lists the commits in the history of tips, and not in that of others, that change a path.
func (g Git) Touching(ctx context.Context, tips, others []string, path string) ([]string, error) {
	args := slices.Concat([]string{"rev-list", "--no-merges", "--full-history"}, tips, []string{"--not"}, others, []string{"--", path})
	return g.with("GIT_LITERAL_PATHSPECS=1").query(ctx, args...).lines()
}

// Merged is the result of one merge. Its tree has conflict markers where there are conflicts.
type Merged struct {
	Tree string
	// Conflicts is nil if the merge is clean. It is empty if git blames no file,
	// as when it cannot tell where a renamed folder has gone.
	Conflicts []string
}

// MergeAll merges each span's To into its From.
func (m *Merger) MergeAll(ctx context.Context, merges []Span) ([]Merged, error) {
	plain := &Merger{Git: m.configured("merge.conflictStyle=merge", "core.compression=0")}
	if m.version.atLeast(version{2, 39}) {
		return plain.mergeBatch(ctx, merges)
	}
	results := make([]Merged, len(merges))
	for i, merge := range merges {
		tree, err := plain.Merge(ctx, merge.From, merge.To)
		results[i].Tree = tree
		if conflict, conflicts := errors.AsType[*Conflict](err); conflicts {
			results[i].Conflicts = conflict.Files
		} else if err != nil {
			return nil, err
		}
	}
	return results, nil
}
