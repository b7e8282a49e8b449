package landed

import (
	"bufio"
	"context"
	"errors"
	"hash/maphash"
	"io"
	"slices"

	"github.com/activework/activework/internal/git"
)

// A branch can match a run and still hold a take-back that trunk lacks: trunk
// received an earlier state of a file, which the branch then undid in part.
// Where trunk also changed that file, only its lines can show this.

// revised is a file that a matched branch changed more than once.
type revised struct {
	*query
	// ends are its versions at the fork and at the tip, and drafts those in between.
	ends, drafts []versionID
	// landed are trunk's versions as of the match, under any name that it may have.
	landed []versionID
	// later are versions that trunk received afterwards.
	later []versionID
}

// maxLater bounds the later versions of a file that are read.
const maxLater = 20

// dropUndone clears the match of each query whose take-back trunk lacks.
func (h *history) dropUndone(ctx context.Context, queries []*query) error {
	var files []revised
	var versions []versionID
	for _, q := range queries {
		if q.match != nil {
			for _, file := range h.revisedFiles(q) {
				files, versions = append(files, file), append(versions, slices.Concat(file.ends, file.drafts, file.landed, file.later)...)
			}
		}
	}
	lines, err := h.readLines(ctx, versions)
	for _, file := range files {
		if err != nil || file.undone(lines) {
			file.match = nil
		}
	}
	return err
}

func (h *history) revisedFiles(q *query) []revised {
	own := map[pathID][]change{}
	for _, c := range h.ownChanges(q.line) {
		own[c.path] = append(own[c.path], c)
	}
	var files []revised
	for p, changes := range own {
		if len(changes) < 2 {
			continue
		}
		file := revised{query: q, ends: []versionID{changes[len(changes)-1].old, changes[0].new}}
		if net, ok := q.byPath[p]; ok {
			file.ends = append(file.ends, net.old, net.new)
		}
		for _, c := range changes[1:] {
			file.drafts = append(file.drafts, c.new)
		}
		names := &query{line: q.line, allowed: map[pathID]bool{}}
		h.allow(names, p)
		for name := range names.allowed {
			var later []versionID
			for i, theirs := range h.since(q.line, name) {
				if i >= q.match.last {
					file.landed = append(file.landed, theirs.new)
					break
				}
				if h.fits(q, i) && theirs.new != absent {
					later = append(later, theirs.new)
				}
			}
			file.later = append(file.later, later[max(0, len(later)-maxLater):]...)
		}
		file.landed = slices.DeleteFunc(file.landed, func(v versionID) bool { return v == absent || slices.Contains(file.ends, v) })
		if len(file.landed)+len(file.later) > 0 {
			files = append(files, file)
		}
	}
	return files
}

// undone reports whether trunk has what a draft had and the branch gave up.
func (f revised) undone(lines map[versionID][]uint32) bool {
	ends := make([]map[uint32]int, len(f.ends))
	for i, v := range f.ends {
		ends[i] = tally(lines[v])
	}
	// lean is 1 if a version has a line more often than any end, and -1 if less often.
	lean := func(version map[uint32]int, line uint32) (direction, most int) {
		least := ends[0][line]
		for _, end := range ends {
			least, most = min(least, end[line]), max(most, end[line])
		}
		return min(1, max(0, version[line]-most)) - min(1, max(0, least-version[line])), most
	}
	for _, v := range f.drafts {
		draft, given := tally(lines[v]), map[uint32]int{}
		for _, line := range slices.Concat(lines[v], lines[f.ends[0]]) {
			if direction, _ := lean(draft, line); direction != 0 {
				given[line] = direction
			}
		}
		if len(given) == 0 {
			continue
		}
		for i, v := range slices.Concat(f.landed, f.later) {
			theirs, shared := tally(lines[v]), 0
			for line, direction := range given {
				if got, most := lean(theirs, line); got == direction {
					// One line that only the draft had is proof enough, if trunk had it by the match.
					if shared++; most == 0 && i < len(f.landed) {
						return true
					}
				}
			}
			if shared == len(given) {
				return true
			}
		}
	}
	return false
}

func tally(lines []uint32) map[uint32]int {
	counts := make(map[uint32]int, len(lines))
	for _, line := range lines {
		counts[line]++
	}
	return counts
}

// readLines returns the hashes of each version's lines.
func (lib *library) readLines(ctx context.Context, ids []versionID) (map[versionID][]uint32, error) {
	slices.Sort(ids)
	ids = slices.DeleteFunc(slices.Compact(ids), func(id versionID) bool { return id == absent || lib.versions[id].Mode == git.ModeSubmodule })
	lines := map[versionID][]uint32{}
	return lines, lib.eachLine(ctx, ids, func(id versionID, hash uint64) { lines[id] = append(lines[id], uint32(hash)) })
}

// eachLine streams the hash of every line of the versions to visit.
func (lib *library) eachLine(ctx context.Context, ids []versionID, visit func(id versionID, hash uint64)) error {
	if len(ids) == 0 {
		return nil
	}
	oids := make([]string, len(ids))
	for i, id := range ids {
		oids[i] = lib.versions[id].OID
	}
	reader := bufio.NewReaderSize(nil, 1<<16)
	return lib.repo.Blobs(ctx, oids, func(i int, content io.Reader) error {
		for reader.Reset(content); ; {
			line, err := reader.ReadSlice('\n')
			if len(line) > 0 {
				visit(ids[i], maphash.Bytes(lib.seed, line))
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
