package landed

import (
	"context"
	"hash/maphash"

	"github.com/activework/activework/internal/sys/git"
)

// Paths and file versions are numbered, so that a long history stays small.
type (
	pathID    int32
	versionID int32
)

// absent is the version of a path that does not exist.
const absent versionID = 0

// change is one path going from one version to another.
type change struct {
	path     pathID
	old, new versionID
}

// diff is the changes between two commits.
type diff struct {
	changes []change
	// fingerprint is the sum of the new versions' hashes, minus the sum of the old versions' hashes. Adding up the
	// fingerprints of consecutive commits therefore gives the fingerprint of their net change.
	fingerprint uint64
}

// diffStore keeps the diffs read so far, and the paths and versions in them.
type diffStore struct {
	repo *git.Repo
	seed maphash.Seed
	// paths and versions are indexed by their ids.
	paths      []string
	versions   []git.Version
	pathIDs    map[string]pathID
	versionIDs map[git.Version]versionID
	diffs      map[git.Span]*diff
	// lineSums has, for each version, the sum of the hashes of its lines.
	lineSums []uint64
}

func newDiffStore(repo *git.Repo) *diffStore {
	return &diffStore{
		repo:       repo,
		seed:       maphash.MakeSeed(),
		versions:   []git.Version{absent: {}},
		pathIDs:    map[string]pathID{},
		versionIDs: map[git.Version]versionID{},
		diffs:      map[git.Span]*diff{},
	}
}

// spanOf returns the step from a commit's first parent to the commit. For a root commit the step is empty.
func spanOf(commit *git.Commit) git.Span {
	if len(commit.Parents) == 0 {
		return git.Span{From: commit.OID, To: commit.OID}
	}
	return git.Span{From: commit.Parents[0], To: commit.OID}
}

// loadDiffs reads the diffs that are not known yet.
func (s *diffStore) loadDiffs(ctx context.Context, spans []git.Span) error {
	var missing []git.Span
	var diffs []*diff // One for each missing span.
	for _, span := range spans {
		if s.diffs[span] != nil {
			continue
		}
		d := new(diff)
		s.diffs[span] = d
		missing = append(missing, span)
		diffs = append(diffs, d)
	}
	if len(missing) == 0 {
		return nil
	}
	return s.repo.Diffs(ctx, missing, func(i int, found git.Change) {
		c := change{path: s.pathID(found.Path), old: s.versionID(found.Old), new: s.versionID(found.New)}
		diffs[i].changes = append(diffs[i].changes, c)
		diffs[i].fingerprint += s.hash(c.path, c.new) - s.hash(c.path, c.old)
	})
}

// hash fingerprints one version at one path.
func (s *diffStore) hash(path pathID, version versionID) uint64 {
	return maphash.Comparable(s.seed, [2]int32{int32(path), int32(version)})
}

// pathID returns a path's number, and gives it one if it is new.
func (s *diffStore) pathID(path string) pathID {
	if id, known := s.pathIDs[path]; known {
		return id
	}
	id := pathID(len(s.paths))
	s.pathIDs[path] = id
	s.paths = append(s.paths, path)
	return id
}

// versionID returns a version's number, and gives it one if it is new.
func (s *diffStore) versionID(version git.Version) versionID {
	if version.Mode == git.ModeAbsent {
		return absent
	}
	if id, known := s.versionIDs[version]; known {
		return id
	}
	id := versionID(len(s.versions))
	s.versionIDs[version] = id
	s.versions = append(s.versions, version)
	return id
}
