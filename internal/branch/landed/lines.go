package landed

import (
	"bufio"
	"context"
	"errors"
	"hash/maphash"
	"io"
	"slices"

	"github.com/activework/activework/internal/sys/git"
)

// lineHash stands for the text of one line.
type lineHash uint32

// hasLines reports whether a version is a file, and not a submodule or nothing.
func (s *diffStore) hasLines(id versionID) bool {
	return id != absent && s.versions[id].Mode != git.ModeSubmodule
}

// loadLineSums reads the files on both sides of the diffs. A submodule counts as empty, and so does a file that a
// partial clone lacks. Only a trial merge can compare those.
func (s *diffStore) loadLineSums(ctx context.Context, diffs map[*diff]bool) error {
	var ids []versionID
	listed := make([]bool, len(s.versions))
	for d := range diffs {
		for _, c := range d.changes {
			for _, id := range []versionID{c.old, c.new} {
				if !listed[id] && s.hasLines(id) {
					listed[id] = true
					ids = append(ids, id)
				}
			}
		}
	}
	s.lineSums = make([]uint64, len(s.versions))
	return s.eachLine(ctx, ids, func(id versionID, hash uint64) { s.lineSums[id] += hash })
}

// editFingerprint is a hash of the lines that the changes add and remove, whatever lines are
// around them. Call loadLineSums first.
func (s *diffStore) editFingerprint(changes ...change) uint64 {
	var sum uint64
	for _, c := range changes {
		sum += s.lineSums[c.new] - s.lineSums[c.old]
	}
	return sum
}

// readLines returns the lines of each version. It reorders ids.
func (s *diffStore) readLines(ctx context.Context, ids []versionID) (map[versionID][]lineHash, error) {
	slices.Sort(ids)
	ids = slices.Compact(ids)
	ids = slices.DeleteFunc(ids, func(id versionID) bool { return !s.hasLines(id) })
	lines := map[versionID][]lineHash{}
	err := s.eachLine(ctx, ids, func(id versionID, hash uint64) {
		lines[id] = append(lines[id], lineHash(hash))
	})
	if err != nil {
		return nil, err
	}
	return lines, nil
}

// eachLine calls visit with the hash of every line of the versions. A line
// that is longer than the buffer counts as several.
func (s *diffStore) eachLine(ctx context.Context, ids []versionID, visit func(id versionID, hash uint64)) error {
	if len(ids) == 0 {
		return nil
	}
	oids := make([]string, len(ids))
	for i, id := range ids {
		oids[i] = s.versions[id].OID
	}
	reader := bufio.NewReaderSize(nil, 64<<10)
	return s.repo.Blobs(ctx, oids, func(i int, content io.Reader) error {
		reader.Reset(content)
		for {
			line, err := reader.ReadSlice('\n')
			if len(line) > 0 {
				visit(ids[i], maphash.Bytes(s.seed, line))
			}
			if err == io.EOF {
				return nil
			}
			if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
				return err
			}
		}
	})
}
