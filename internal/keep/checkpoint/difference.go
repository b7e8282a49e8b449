package checkpoint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/text"
)

// Difference is what going from one state to another changes.
type Difference struct {
	// Files lists those that are written or deleted, and Staged those whose index entry changes.
	Files, Staged []string
	From, To      Position
	// Ends names a paused operation that the change ends. Resumes names a paused operation that the change brings back.
	Ends, Resumes string
}

// Compare returns what going from this state to another changes.
func (s *State) Compare(to *State) Difference {
	difference := Difference{From: s.Position, To: to.Position}
	writes, deletes := s.fileChanges(to)
	for _, file := range slices.Concat(writes, deletes) {
		difference.Files = append(difference.Files, string(file.Path))
	}
	slices.Sort(difference.Files)
	difference.Staged, _ = changedEntries(s.Index, to.Index)
	switch {
	case s.Paused.equal(to.Paused):
	case to.Paused.Name != "":
		difference.Resumes = to.Paused.Name
	default:
		difference.Ends = s.Paused.Name
	}
	return difference
}

// fileChanges returns the files to write and the files to delete. A path that the other
// state left out is never deleted, because the file may have existed then.
func (s *State) fileChanges(to *State) (writes, deletes []File) {
	before, after := inOrder(s.Files), inOrder(to.Files)
	for len(before) > 0 || len(after) > 0 {
		switch {
		case len(after) == 0 || len(before) > 0 && before[0].Path < after[0].Path:
			if !to.leavesOut(before[0].Path) {
				deletes = append(deletes, before[0])
			}
			before = before[1:]
		case len(before) == 0 || after[0].Path < before[0].Path:
			writes = append(writes, after[0])
			after = after[1:]
		default:
			if before[0] != after[0] {
				writes = append(writes, after[0])
			}
			before, after = before[1:], after[1:]
		}
	}
	return writes, deletes
}

// inOrder returns the files sorted by path.
func inOrder(files []File) []File {
	byName := func(a, b File) int { return cmp.Compare(a.Path, b.Path) }
	if slices.IsSortedFunc(files, byName) {
		return files
	}
	files = slices.Clone(files)
	slices.SortStableFunc(files, byName) // It is the quicker one for what is nearly sorted.
	return files
}

// None reports whether nothing changes.
func (d Difference) None() bool {
	return len(d.Files)+len(d.Staged) == 0 && d.From == d.To && d.Ends+d.Resumes == ""
}

// String describes the difference on one line.
func (d Difference) String() string {
	var parts []string
	if len(d.Files) > 0 {
		parts = append(parts, fmt.Sprintf("%s (%s)", text.Count(len(d.Files), "file"), text.FirstFew(d.Files)))
	}
	if len(d.Staged) > 0 && d.From.Head == d.To.Head {
		parts = append(parts, "the index")
	}
	if d.From != d.To {
		parts = append(parts, "HEAD on "+d.To.String())
	}
	if d.Resumes != "" {
		parts = append(parts, "a paused "+d.Resumes)
	}
	if d.Ends != "" {
		parts = append(parts, "no paused "+d.Ends)
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing")
}
