// Package checkpoint saves the whole state of a checkout, and brings it back.
//
// A checkpoint has three parts: a record, a delta that describes how the checkout
// differed from its HEAD, and a hold on the blobs and commits that the delta names.
//
// Start reading at State, and then at take.go for saving. Going back has three
// steps, in plan.go, stage.go and apply.go.
package checkpoint

import (
	"bufio"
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

// State is everything about a checkout that a checkpoint saves.
type State struct {
	Position
	// Index is in git's order.
	Index []git.IndexEntry
	// Files lists the tracked files in that order, and then the untracked ones.
	Files []File
	// Paused is the zero value if no operation is under way.
	Paused Operation
	// LeftOut lists what is not saved, apart from ignored files.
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
	// Filtered is set if the blob does not have the exact bytes, and a checkout filter such as LFS produces them.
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

// digest returns a hash that is equal for two states exactly if the states are equal.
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
	return slices.ContainsFunc(s.LeftOut, func(omitted Omission) bool {
		return path == omitted.Path || strings.HasPrefix(string(path), string(omitted.Path)+"/")
	})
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
