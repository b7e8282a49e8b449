// Package checkpoint saves the whole state of a checkout, and brings it back.
//
// A checkpoint is a record, a description of how the checkout differed from its
// HEAD, and a hold on the blobs and commits that the description names.
package checkpoint

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
)

// MaxFileSize is the size above which a file is left out.
const MaxFileSize = 50 << 20

// State is everything about a checkout that a checkpoint holds.
type State struct {
	Position
	// Index is in git's order.
	Index []git.IndexEntry
	// Files holds the tracked files in that order, and then the untracked ones.
	Files []File
	// Paused is the zero value if no operation is under way.
	Paused Operation
	// LeftOut lists what is not held, apart from ignored files.
	LeftOut []Omission
}

// Position is where HEAD is.
type Position struct {
	// Head is "" on a branch with no commits.
	Head string `json:"head,omitempty"`
	// Branch is checked out, or is the one that a paused operation returns to. Tip is its commit.
	Branch   string `json:"branch,omitempty"`
	Tip      string `json:"tip,omitempty"`
	Detached bool   `json:"detached,omitempty"`
}

// File is a file or a link on disk.
type File struct {
	Path Path `json:"path"`
	// Mode is its permissions, or fs.ModeSymlink.
	Mode fs.FileMode `json:"mode"`
	// OID is the blob with its exact bytes, or with the target of the link.
	OID string `json:"oid"`
	// Filtered is set if the bytes are instead what a checkout makes of the blob, as with LFS.
	Filtered bool `json:"filtered,omitempty"`
}

// Operation is a paused rebase, merge or the like.
type Operation struct {
	Name string `json:"name,omitempty"`
	// Files are relative to the checkout's git directory.
	Files []File         `json:"files,omitempty"`
	Refs  []git.NamedRef `json:"refs,omitempty"`
}

func (o Operation) equal(other Operation) bool {
	return o.Name == other.Name && slices.Equal(o.Files, other.Files) && slices.Equal(o.Refs, other.Refs)
}

// Omission is a file or folder that a checkpoint does not hold.
type Omission struct {
	Path Path   `json:"path"`
	Why  string `json:"why"`
}

func (o Omission) String() string { return string(o.Path) + " (" + o.Why + ")" }

// Path is a slash-separated path. JSON has it quoted, since it need not be valid UTF-8.
type Path string

// MarshalText implements encoding.TextMarshaler.
func (p Path) MarshalText() ([]byte, error) { return []byte(strconv.Quote(string(p))), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Path) UnmarshalText(text []byte) error {
	path, err := strconv.Unquote(string(text))
	*p = Path(path)
	return err
}

// digest is the same for two states exactly if they hold the same.
func (s *State) digest() string {
	hash := sha256.New()
	out := bufio.NewWriterSize(hash, 1<<16)
	write := func(number uint32, flags []bool, texts ...string) {
		for _, flag := range flags {
			number <<= 1
			if flag {
				number |= 1
			}
		}
		_, _ = out.Write(binary.BigEndian.AppendUint32(out.AvailableBuffer(), number))
		for _, text := range texts {
			_, _ = out.WriteString(text)
			_ = out.WriteByte(0)
		}
	}
	write(uint32(len(s.Index)), []bool{s.Detached}, s.Head, s.Branch, s.Tip)
	for _, entry := range s.Index {
		write(uint32(entry.Stage), []bool{entry.IntentToAdd, entry.AssumeUnchanged, entry.SkipWorktree}, entry.Path, entry.Mode, entry.OID)
	}
	for _, file := range s.Files {
		write(uint32(file.Mode), []bool{file.Filtered}, string(file.Path), file.OID)
	}
	_, _ = fmt.Fprint(out, s.Paused)
	_ = out.Flush()
	return hex.EncodeToString(hash.Sum(nil))
}

func (s *State) filesByPath() map[Path]File {
	files := make(map[Path]File, len(s.Files))
	for _, file := range s.Files {
		files[file.Path] = file
	}
	return files
}

// byPath groups index entries. A path in conflict has several.
func byPath(index []git.IndexEntry) map[string][]git.IndexEntry {
	entries := make(map[string][]git.IndexEntry, len(index))
	for i, entry := range index {
		if earlier := entries[entry.Path]; earlier != nil {
			entries[entry.Path] = append(earlier, entry)
		} else {
			entries[entry.Path] = index[i : i+1 : i+1]
		}
	}
	return entries
}

// changedEntries returns the paths at which two indexes differ, in order, and what the second has there.
func changedEntries(from, to []git.IndexEntry) (paths []string, entries []git.IndexEntry) {
	for len(from) > 0 || len(to) > 0 {
		var path string
		if len(to) == 0 || len(from) > 0 && from[0].Path < to[0].Path {
			path = from[0].Path
		} else {
			path = to[0].Path
		}
		var before, after []git.IndexEntry
		before, from = cutEntries(from, path)
		after, to = cutEntries(to, path)
		if !slices.Equal(before, after) {
			paths = append(paths, path)
			entries = append(entries, after...)
		}
	}
	return paths, entries
}

// cutEntries splits off the first entries of an index, as far as they are for one path.
func cutEntries(index []git.IndexEntry, path string) (entries, rest []git.IndexEntry) {
	end := 0
	for end < len(index) && index[end].Path == path {
		end++
	}
	return index[:end], index[end:]
}

// leavesOut reports whether a path is, or lies in, something that was left out.
func (s *State) leavesOut(path Path) bool {
	return slices.ContainsFunc(s.LeftOut, func(omitted Omission) bool {
		return path == omitted.Path || strings.HasPrefix(string(path), string(omitted.Path)+"/")
	})
}

// Difference is what going from one state to another changes.
type Difference struct {
	// Files lists those that are written or deleted, and Staged those whose index entry changes.
	Files, Staged []string
	From, To      Position
	// Ends names an operation that is paused before and not after. Resumes names one that is paused after.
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

// fileChanges returns the files to write and those to delete. What the other
// state left out may have been there, and so is not deleted.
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
		parts = append(parts, fmt.Sprintf("%s (%s)", text.Count(len(d.Files), "file"), text.Some(d.Files)))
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

// String is as in "main at a1b2c3d".
func (p Position) String() string {
	name := p.Branch
	if p.Detached {
		name = "no branch"
	}
	if p.Head == "" {
		return name + ", with no commits"
	}
	return name + " at " + text.Short(p.Head)
}
