package landed

import (
	"context"
	"slices"
)

// Trunk may have received a draft of a file, which the branch then partly undid. The branch can still match a run,
// although trunk lacks the undoing. If trunk also changed the file, whole versions cannot show this, so the code
// here compares lines.

// maxLaterVersions is how many of a file's versions from after the match are read.
const maxLaterVersions = 20

// revisedFile is a file that a matched branch changed more than once.
type revisedFile struct {
	work *branchWork
	// ends are the file's versions at the fork and at the tip. The version at the fork comes first.
	ends []versionID
	// drafts are the branch's versions in between.
	drafts []versionID
	// atMatch are trunk's versions at the time of the match, under any name that the file may have there.
	atMatch []versionID
	// later are versions that trunk received afterwards.
	later []versionID
}

// dropUndoneMatches clears the match of each query that undid something which
// trunk still has.
func (h *history) dropUndoneMatches(ctx context.Context, queries []*query) error {
	var files []revisedFile
	for _, q := range queries {
		if q.match != nil && h.mayHaveTakeBack(q, *q.match) {
			files = append(files, h.revisedFiles(q)...)
		}
	}
	var versions []versionID
	for _, file := range files {
		versions = append(versions, slices.Concat(file.ends, file.drafts, file.atMatch, file.later)...)
	}
	lines, err := h.readLines(ctx, versions)
	if err != nil {
		return err
	}
	for _, file := range files {
		if file.trunkHasUndoneLines(lines) {
			file.work.match = nil
		}
	}
	return nil
}

// revisedFiles returns the files that the branch changed more than once. It leaves out a file if trunk has no
// version of it that could contain part of a draft.
func (h *history) revisedFiles(q *query) []revisedFile {
	changesTo := map[pathID][]change{} // Newest first.
	for _, c := range h.ownChanges(q.branchWork) {
		changesTo[c.path] = append(changesTo[c.path], c)
	}
	var files []revisedFile
	for p, changes := range changesTo {
		if len(changes) < 2 {
			continue
		}
		newest := changes[0]
		oldest := changes[len(changes)-1]
		file := revisedFile{work: q.branchWork, ends: []versionID{oldest.old, newest.new}}
		if net, ok := q.netByPath[p]; ok {
			file.ends = append(file.ends, net.old, net.new)
		}
		for _, c := range changes[1:] {
			file.drafts = append(file.drafts, c.new)
		}

		names := map[pathID]bool{}
		h.addWithRenames(names, q.branchWork, p)
		for name := range names {
			atMatch, later := h.trunkVersions(q, name)
			if atMatch != absent && !slices.Contains(file.ends, atMatch) {
				file.atMatch = append(file.atMatch, atMatch)
			}
			file.later = append(file.later, later...)
		}
		if len(file.atMatch) > 0 || len(file.later) > 0 {
			files = append(files, file)
		}
	}
	return files
}

// trunkVersions returns trunk's version of a path at the time of the match, or absent if trunk had not changed the
// path. It also returns the first few versions that fitting commits made afterwards.
func (h *history) trunkVersions(q *query, p pathID) (atMatch versionID, later []versionID) {
	atMatch = absent
	for i, theirs := range h.trunkChanges(q.branchWork, p) {
		if i >= q.match.newest {
			atMatch = theirs.new
			break
		}
		if h.fits(q, i) && theirs.new != absent {
			later = append(later, theirs.new)
		}
	}
	excess := max(0, len(later)-maxLaterVersions)
	return atMatch, later[excess:]
}

// lineCounts says how often a version has each line.
type lineCounts map[lineHash]int

func countLines(lines []lineHash) lineCounts {
	counts := make(lineCounts, len(lines))
	for _, line := range lines {
		counts[line]++
	}
	return counts
}

// deviation says whether a version has a line more often, or less often, than all of the file's ends.
type deviation int

const (
	likeEnds deviation = iota
	moreThanEnds
	fewerThanEnds
)

// endCounts has the line counts of each of a file's ends.
type endCounts []lineCounts

// bounds returns the fewest and the most times that any end has a line.
func (ends endCounts) bounds(line lineHash) (fewest, most int) {
	fewest = ends[0][line]
	for _, end := range ends {
		fewest = min(fewest, end[line])
		most = max(most, end[line])
	}
	return fewest, most
}

func (ends endCounts) deviationOf(version lineCounts, line lineHash) deviation {
	fewest, most := ends.bounds(line)
	switch count := version[line]; {
	case count > most:
		return moreThanEnds
	case count < fewest:
		return fewerThanEnds
	}
	return likeEnds
}

// trunkHasUndoneLines reports whether trunk has an edit that a draft made and the branch later undid.
func (f revisedFile) trunkHasUndoneLines(lines map[versionID][]lineHash) bool {
	ends := make(endCounts, len(f.ends))
	for i, version := range f.ends {
		ends[i] = countLines(lines[version])
	}
	for _, draft := range f.drafts {
		undone := ends.undoneIn(lines[draft], lines[f.ends[0]])
		if len(undone) == 0 {
			continue
		}
		for _, version := range f.atMatch {
			// One line that only the draft had is proof enough, if trunk had it by the match.
			all, draftOnlyLine := ends.sharedWith(countLines(lines[version]), undone)
			if all || draftOnlyLine {
				return true
			}
		}
		for _, version := range f.later {
			all, _ := ends.sharedWith(countLines(lines[version]), undone)
			if all {
				return true
			}
		}
	}
	return false
}

// undoneIn returns the lines that a draft added or removed, and that the
// branch then put back as they were.
func (ends endCounts) undoneIn(draft, atFork []lineHash) map[lineHash]deviation {
	counts := countLines(draft)
	undone := map[lineHash]deviation{}
	for _, line := range slices.Concat(draft, atFork) {
		if d := ends.deviationOf(counts, line); d != likeEnds {
			undone[line] = d
		}
	}
	return undone
}

// sharedWith compares a trunk version with the lines that the branch undid. All is set if trunk has every one of
// those edits. DraftOnlyLine is set if trunk has a line that only the draft had.
func (ends endCounts) sharedWith(trunk lineCounts, undone map[lineHash]deviation) (all, draftOnlyLine bool) {
	all = true
	for line, inDraft := range undone {
		if ends.deviationOf(trunk, line) != inDraft {
			all = false
			continue
		}
		if _, most := ends.bounds(line); most == 0 {
			draftOnlyLine = true
		}
	}
	return all, draftOnlyLine
}
