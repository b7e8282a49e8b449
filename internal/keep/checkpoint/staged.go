package checkpoint

import (
	"cmp"
	"context"
	"slices"

	"github.com/activework/activework/internal/sys/git"
)

// indexDelta is how an index differs from HEAD.
type indexDelta struct {
	// Restaged lists the paths at which they differ, and Staged has the index's entries for them.
	Restaged []Path       `json:"restaged,omitempty"`
	Staged   []indexEntry `json:"staged,omitempty"`
	// StagedBlobs lists the blobs of those entries, unless HEAD has the same blob at the same path.
	StagedBlobs []string `json:"staged_blobs,omitempty"`
	// IndexDigest is a hash of the whole index.
	IndexDigest string `json:"index_digest,omitempty"`
}

type indexEntry struct {
	Path            Path   `json:"path"`
	Mode            string `json:"mode"`
	OID             string `json:"oid"`
	Stage           int    `json:"stage,omitempty"`
	IntentToAdd     bool   `json:"intent_to_add,omitempty"`
	AssumeUnchanged bool   `json:"assume_unchanged,omitempty"`
	SkipWorktree    bool   `json:"skip_worktree,omitempty"`
}

// compareIndex works out how the index differs from HEAD. It starts no process if neither has changed since the previous delta.
func (r *Reading) compareIndex(ctx context.Context, previous *Delta) (indexDelta, error) {
	if previous.Head == r.Head && previous.IndexDigest == r.indexDigest {
		return previous.indexDelta, nil
	}
	if r.Head != "" && r.indexIsPlain { // Asking for the differences is quicker than listing all of HEAD's files.
		paths, err := r.git.StagedSince(ctx, r.Head)
		if err != nil {
			return indexDelta{}, err
		}
		if r.stampIndex() == r.indexStamp {
			paths = slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return r.store.isClaimsFile(r.checkout, path) })
			return r.newIndexDelta(paths, entriesAt(r.Index, paths), nil), nil
		}
	}
	committed, err := r.store.committed(ctx, r.checkout, r.Head)
	if err != nil {
		return indexDelta{}, err
	}
	paths, entries := changedEntries(committed, r.Index)
	return r.newIndexDelta(paths, entries, committed), nil
}

func (r *Reading) newIndexDelta(paths []string, entries, committed []git.IndexEntry) indexDelta {
	d := indexDelta{IndexDigest: r.indexDigest}
	for _, path := range paths {
		d.Restaged = append(d.Restaged, Path(path))
	}
	for _, e := range entries {
		d.Staged = append(d.Staged, indexEntry{Path(e.Path), e.Mode, e.OID, e.Stage, e.IntentToAdd, e.AssumeUnchanged, e.SkipWorktree})
	}
	d.findStagedBlobs(committed)
	return d
}

// findStagedBlobs fills in StagedBlobs. In a sparse checkout, most entries differ from HEAD only by a flag.
func (d *indexDelta) findStagedBlobs(committed []git.IndexEntry) {
	for _, entry := range d.Staged {
		if entry.Mode != git.ModeSubmodule && !entry.IntentToAdd && !hasBlobAt(committed, entry.Path, entry.OID) {
			d.StagedBlobs = append(d.StagedBlobs, entry.OID)
		}
	}
}

// entriesAt returns an index's entries for some paths.
func entriesAt(index []git.IndexEntry, paths []string) []git.IndexEntry {
	var found []git.IndexEntry
	for _, path := range paths {
		start, _ := slices.BinarySearchFunc(index, path, func(entry git.IndexEntry, path string) int { return cmp.Compare(entry.Path, path) })
		entries, _ := cutEntries(index[start:], path)
		found = append(found, entries...)
	}
	return found
}

func hasBlobAt(index []git.IndexEntry, path Path, oid string) bool {
	return slices.ContainsFunc(entriesAt(index, []string{string(path)}), func(entry git.IndexEntry) bool { return entry.OID == oid })
}
