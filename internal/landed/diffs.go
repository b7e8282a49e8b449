package landed

import (
	"context"
	"hash/maphash"

	"github.com/activework/activework/internal/git"
)

// Paths and file versions are numbered, so that a long history stays small.
type (
	pathID    int32
	versionID int32
)

// absent is the version of a path that does not exist.
const absent versionID = 0

type change struct {
	path     pathID
	old, new versionID
}

// diff is the step between two commits.
type diff struct {
	changes []change
	// sum is a fingerprint that adds up: a run of commits has the sum of its net change.
	sum uint64
}

// library holds the diffs and file fingerprints read so far.
type library struct {
	repo       *git.Repo
	seed       maphash.Seed
	paths      []string
	pathIDs    map[string]pathID
	versions   []git.Version
	versionIDs map[git.Version]versionID
	diffs      map[git.Span]*diff
	// lineSums add up the hashes of a version's lines. The difference between
	// two depends on the lines added and removed, not on those around them.
	lineSums []uint64
}

func newLibrary(repo *git.Repo) *library {
	return &library{
		repo: repo, seed: maphash.MakeSeed(), versions: []git.Version{absent: {}},
		pathIDs: map[string]pathID{}, versionIDs: map[git.Version]versionID{},
		diffs: map[git.Span]*diff{},
	}
}

func step(commit *git.Commit) git.Span {
	if len(commit.Parents) == 0 {
		return git.Span{From: commit.OID, To: commit.OID}
	}
	return git.Span{From: commit.Parents[0], To: commit.OID}
}

// load reads the diffs that are not known yet.
func (lib *library) load(ctx context.Context, spans []git.Span) error {
	var missing []git.Span
	var diffs []*diff
	for _, span := range spans {
		if lib.diffs[span] == nil {
			lib.diffs[span] = new(diff)
			missing, diffs = append(missing, span), append(diffs, lib.diffs[span])
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return lib.repo.Diffs(ctx, missing, func(i int, found git.Change) {
		c := change{lib.path(found.Path), lib.version(found.Old), lib.version(found.New)}
		diffs[i].changes = append(diffs[i].changes, c)
		diffs[i].sum += maphash.Comparable(lib.seed, change{c.path, c.new, 0}) - maphash.Comparable(lib.seed, change{c.path, c.old, 0})
	})
}

func (lib *library) path(name string) pathID {
	id, known := lib.pathIDs[name]
	if !known {
		id = pathID(len(lib.paths))
		lib.pathIDs[name], lib.paths = id, append(lib.paths, name)
	}
	return id
}

func (lib *library) version(v git.Version) versionID {
	id, known := lib.versionIDs[v]
	if !known && v.Mode != git.ModeAbsent {
		id = versionID(len(lib.versions))
		lib.versionIDs[v], lib.versions = id, append(lib.versions, v)
	}
	return id
}

// loadLines reads the files on both sides of the diffs. A submodule, or a file
// that a partial clone lacks, counts as empty: only a merge can then tell.
func (lib *library) loadLines(ctx context.Context, diffs map[*diff]bool) error {
	wanted := make([]bool, len(lib.versions))
	var ids []versionID
	for d := range diffs {
		for _, c := range d.changes {
			for _, id := range []versionID{c.old, c.new} {
				if id != absent && !wanted[id] && lib.versions[id].Mode != git.ModeSubmodule {
					wanted[id], ids = true, append(ids, id)
				}
			}
		}
	}
	lib.lineSums = make([]uint64, len(lib.versions))
	return lib.eachLine(ctx, ids, func(id versionID, hash uint64) { lib.lineSums[id] += hash })
}

// edit fingerprints the lines that the changes add and remove.
func (lib *library) edit(changes ...change) uint64 {
	var sum uint64
	for _, c := range changes {
		sum += lib.lineSums[c.new] - lib.lineSums[c.old]
	}
	return sum
}
