// Package checkpoint saves the whole state of a checkout, and works out the way back to it.
//
// A checkpoint is a record, and a Delta that describes how the checkout differed from its HEAD. The delta and
// all uncommitted bytes are in the user's private store of chunks. Git only holds the commits.
//
// Start reading at State, and then at take.go for saving. Going back is planned in plan.go,
// and the package swap moves the files. expire.go says which checkpoints are too old, and collect.go drops them and keeps the store within its budget.
package checkpoint

import (
	"cmp"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/activework/activework/internal/keep/chunks"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
)

// MaxFileSize is the size above which a file is left out.
const MaxFileSize = 50 << 20

// IsTooLarge reports whether a file is too large for a checkpoint. It looks on disk, because a checkpoint
// does not list such a file as left out if git has its content.
func IsTooLarge(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() > MaxFileSize
}

// maxIgnoredSize is the size above which an ignored file is not saved.
const maxIgnoredSize = 1 << 20

// State is everything about a checkout that a checkpoint saves.
type State struct {
	Position
	// Index is in git's order.
	Index []git.IndexEntry
	// Files lists the tracked and untracked files, by path.
	Files []File
	// Ignored lists the small ignored files that are not in an ignored folder, by path.
	Ignored []File
	// Folders lists the folders that git does not ignore, by path.
	Folders []Folder
	// Paused is the zero value if no operation is under way.
	Paused Operation
	// LeftOut lists what is not saved, apart from ignored files.
	LeftOut []Omission
	// Changing lists the files that were written while they were read. Each is saved as it was read.
	Changing []Path
	// Pruned is set if git no longer has the commit at HEAD. The state then has only the files that were not committed.
	Pruned bool

	// contents has the chunks of each blob that is in the private store. Git has the others.
	contents map[string]chunks.Content
	// withoutFolders is set for a checkpoint that recorded neither empty folders nor the modes of folders.
	withoutFolders bool
}

// Folder is a folder below the top of the checkout.
type Folder struct {
	Path Path        `json:"path"`
	Mode fs.FileMode `json:"mode"`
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
	// OID is the id that its exact bytes, or the target of the link, have as a blob.
	OID string `json:"oid"`
	// Filtered is set if the blob does not have the exact bytes, and a checkout filter such as LFS produces them.
	Filtered bool `json:"filtered,omitempty"`
	// Modified is the time of an ignored file, in nanoseconds. It is 0 for any other file.
	Modified int64 `json:"modified,omitempty"`
}

// Operation is a paused rebase, merge or the like.
type Operation struct {
	Name string `json:"name,omitempty"`
	// Files are relative to the checkout's git directory.
	Files []File         `json:"files,omitempty"`
	Refs  []git.NamedRef `json:"refs,omitempty"`
}

// Equal reports whether two operations are paused at the same point.
func (o Operation) Equal(other Operation) bool {
	return o.Name == other.Name && slices.Equal(o.Files, other.Files) && slices.Equal(o.Refs, other.Refs)
}

// Omission is a file or folder that a checkpoint does not save.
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

// cutEntries splits an index after its leading entries for path.
func cutEntries(index []git.IndexEntry, path string) (entries, rest []git.IndexEntry) {
	end := 0
	for end < len(index) && index[end].Path == path {
		end++
	}
	return index[:end], index[end:]
}

// leavesOut reports whether a path is, or lies in, something that was left out.
func (s *State) leavesOut(path Path) bool {
	return slices.ContainsFunc(s.LeftOut, func(omitted Omission) bool { return path.isIn(omitted.Path) })
}

// isIn reports whether p is another path, or lies below it. Every path lies below "".
func (p Path) isIn(other Path) bool {
	rest, found := strings.CutPrefix(string(p), string(other))
	return found && (other == "" || rest == "" || rest[0] == '/')
}

// folder returns the folder that p is in, or "" at the top.
func (p Path) folder() Path { return p[:max(strings.LastIndexByte(string(p), '/'), 0)] }

// name returns the last part of p.
func (p Path) name() string { return string(p[strings.LastIndexByte(string(p), '/')+1:]) }

// addFoldersAbove adds to a set each folder that a path lies in.
func addFoldersAbove(set map[Path]bool, path Path) {
	for folder := path.folder(); folder != "" && !set[folder]; folder = folder.folder() {
		set[folder] = true
	}
}

// hasFile reports whether files, which are in order, have one at path.
func hasFile(files []File, path Path) bool {
	_, found := slices.BinarySearchFunc(files, path, func(file File, path Path) int { return cmp.Compare(file.Path, path) })
	return found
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
	return name + " at " + text.ShortID(p.Head)
}
