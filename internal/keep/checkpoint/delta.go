package checkpoint

import (
	"cmp"
	"io/fs"
	"slices"

	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/record"
)

// delta is a State as it is stored: how the index differs from HEAD, and how the files differ from the index.
type delta struct {
	Position
	// Restaged lists the paths at which the index differs from HEAD, and Staged has its entries for them.
	Restaged []Path       `json:"restaged,omitempty"`
	Staged   []indexEntry `json:"staged,omitempty"`
	// Plain and Executable are the permissions that most files have.
	Plain      fs.FileMode `json:"plain"`
	Executable fs.FileMode `json:"executable"`
	// Files lists the files that differ from the index. Absent lists the tracked files that are deleted or left out.
	Files   []File     `json:"files,omitempty"`
	Absent  []Path     `json:"absent,omitempty"`
	Paused  Operation  `json:"paused,omitzero"`
	LeftOut []Omission `json:"left_out,omitempty"`
}

type indexEntry struct {
	Path            Path   `json:"path"`
	Mode            string `json:"mode"`
	OID             string `json:"oid"`
	Stage           int    `json:"stage,omitempty"`
	IntentToAdd     bool   `json:"intent_to_add,omitempty"`
	AssumeUnchanged bool   `json:"assume_unchanged,omitempty"`
	SkipWorktree    bool   `json:"skip_worktree,omitempty"`
}

var deltaFormat = record.Format[delta]{Version: 1, Mode: 0o600, Volatile: true}

// newDelta describes a state, given the files of its HEAD.
func newDelta(state *State, committed []git.IndexEntry) delta {
	d := delta{Position: state.Position, Paused: state.Paused, LeftOut: state.LeftOut}
	paths, entries := changedEntries(committed, state.Index)
	for _, path := range paths {
		d.Restaged = append(d.Restaged, Path(path))
	}
	for _, e := range entries {
		d.Staged = append(d.Staged, indexEntry{Path(e.Path), e.Mode, e.OID, e.Stage, e.IntentToAdd, e.AssumeUnchanged, e.SkipWorktree})
	}
	d.Plain, d.Executable = usualModes(state.Files)
	implied := &State{Files: d.impliedFiles(state.Index)}
	var absent []File
	d.Files, absent = implied.fileChanges(&State{Files: state.Files})
	for _, file := range absent {
		d.Absent = append(d.Absent, file.Path)
	}
	return d
}

func usualModes(files []File) (plain, executable fs.FileMode) {
	counts := map[fs.FileMode]int{}
	for _, file := range files {
		counts[file.Mode]++
	}
	plain, executable = 0o644, 0o755
	for mode, count := range counts {
		switch {
		case mode == fs.ModeSymlink:
		case mode&0o100 == 0 && count > counts[plain]:
			plain = mode
		case mode&0o100 != 0 && count > counts[executable]:
			executable = mode
		}
	}
	return plain, executable
}

// impliedFiles returns the files that are on disk if they are exactly as an index says.
func (d delta) impliedFiles(index []git.IndexEntry) []File {
	modes := map[string]fs.FileMode{git.ModeFile: d.Plain, git.ModeExecutable: d.Executable, git.ModeLink: fs.ModeSymlink}
	files := make([]File, 0, len(index))
	for _, entry := range index {
		if mode, isFile := modes[entry.Mode]; isFile && entry.Stage == 0 && !entry.SkipWorktree && !entry.IntentToAdd {
			files = append(files, File{Path: Path(entry.Path), Mode: mode, OID: entry.OID})
		}
	}
	return files
}

// expand is the reverse of newDelta, except that the files may come in another order.
func (d delta) expand(committed []git.IndexEntry) *State {
	state := &State{Position: d.Position, Paused: d.Paused, LeftOut: d.LeftOut}
	restaged := setOf(d.Restaged)
	for _, entry := range committed {
		if !restaged[Path(entry.Path)] {
			state.Index = append(state.Index, entry)
		}
	}
	for _, e := range d.Staged {
		state.Index = append(state.Index, git.IndexEntry{
			Path: string(e.Path), Mode: e.Mode, OID: e.OID, Stage: e.Stage,
			IntentToAdd: e.IntentToAdd, AssumeUnchanged: e.AssumeUnchanged, SkipWorktree: e.SkipWorktree,
		})
	}
	slices.SortStableFunc(state.Index, func(a, b git.IndexEntry) int { return cmp.Compare(a.Path, b.Path) })
	overridden := setOf(d.Absent)
	for _, file := range d.Files {
		overridden[file.Path] = true
	}
	for _, file := range d.impliedFiles(state.Index) {
		if !overridden[file.Path] {
			state.Files = append(state.Files, file)
		}
	}
	state.Files = append(state.Files, d.Files...)
	return state
}

// objectNames lists the commits and blobs that the delta needs.
func (d delta) objectNames() []string {
	names := []string{d.Head, d.Tip}
	for _, entry := range d.Staged {
		if entry.Mode != git.ModeSubmodule {
			names = append(names, entry.OID)
		}
	}
	for _, file := range slices.Concat(d.Files, d.Paused.Files) {
		names = append(names, file.OID)
	}
	for _, ref := range d.Paused.Refs {
		names = append(names, ref.OID)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func setOf(paths []Path) map[Path]bool {
	set := make(map[Path]bool, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}
