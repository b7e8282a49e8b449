package checkpoint

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/text"
)

// Difference is what going from one state to another changes.
type Difference struct {
	// Files lists those that are written or deleted, and Staged those whose index entry changes.
	Files, Staged []string
	// Folders lists the folders that get another mode, and the empty folders that are made or removed.
	Folders  []string
	From, To Position
	// Ends names a paused operation that the change ends. Resumes names a paused operation that the change brings back.
	Ends, Resumes string
}

// Compare returns what differs between the checkout and a state. PlanFor also knows what cannot be changed.
func (r *Reading) Compare(to *State) Difference {
	writes, deletes := r.fileChanges(to)
	return r.describe(to, slices.Concat(writes, r.missingIgnored(to)), deletes, r.folderChanges(to, deletes, nil))
}

func (r *Reading) describe(to *State, writes, deletes []File, folders FolderChanges) Difference {
	difference := Difference{From: r.Position, To: to.Position}
	withFiles := map[Path]bool{}
	for _, file := range slices.Concat(writes, deletes) {
		difference.Files = append(difference.Files, string(file.Path))
		addFoldersAbove(withFiles, file.Path)
	}
	slices.Sort(difference.Files)
	difference.Folders = folders.apartFrom(withFiles)
	difference.Staged, _ = changedEntries(r.Index, to.Index)
	switch {
	case r.Paused.Equal(to.Paused):
	case to.Paused.Name != "":
		difference.Resumes = to.Paused.Name
	default:
		difference.Ends = r.Paused.Name
	}
	return difference
}

// missingIgnored returns the ignored files of a state in whose place there is nothing now.
func (r *Reading) missingIgnored(to *State) []File {
	return slices.DeleteFunc(slices.Clone(to.Ignored), func(file File) bool {
		_, err := os.Lstat(r.abs(file.Path))
		return !disk.Absent(err)
	})
}

// fileChanges returns the files to write and the files to delete. A path that the other
// state left out or ignored is never deleted, because the file existed then.
func (s *State) fileChanges(to *State) (writes, deletes []File) {
	before, after := s.Files, to.Files
	for len(before) > 0 || len(after) > 0 {
		switch {
		case len(after) == 0 || len(before) > 0 && before[0].Path < after[0].Path:
			if path := before[0].Path; !to.leavesOut(path) && !hasFile(to.Ignored, path) {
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

// inOrder sorts files by path, and returns them.
func inOrder(files []File) []File {
	slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) }) // It is the quicker sort for what is nearly sorted.
	return files
}

// None reports whether nothing changes.
func (d Difference) None() bool {
	return len(d.Files)+len(d.Folders)+len(d.Staged) == 0 && d.From == d.To && d.Ends+d.Resumes == ""
}

// String describes the difference on one line.
func (d Difference) String() string {
	var parts []string
	if len(d.Files) > 0 {
		parts = append(parts, fmt.Sprintf("%s (%s)", text.Count(len(d.Files), "file"), text.FirstFew(d.Files)))
	}
	if len(d.Folders) > 0 {
		parts = append(parts, fmt.Sprintf("%s (%s)", text.Count(len(d.Folders), "folder"), text.FirstFew(d.Folders)))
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
