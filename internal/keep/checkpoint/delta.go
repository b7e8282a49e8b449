package checkpoint

import (
	"cmp"
	"io/fs"
	"slices"

	"github.com/activework/activework/internal/keep/chunks"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/record"
)

// Delta is a State as it is stored: how the index differs from HEAD, and how the files differ from the index.
type Delta struct {
	Position
	indexDelta
	// Plain and Executable are the permissions that most files have.
	Plain      fs.FileMode `json:"plain"`
	Executable fs.FileMode `json:"executable"`
	// Files lists the files that differ from the index. Absent lists the tracked files that are deleted or left out.
	Files    []File     `json:"files,omitempty"`
	Absent   []Path     `json:"absent,omitempty"`
	Paused   Operation  `json:"paused,omitzero"`
	LeftOut  []Omission `json:"left_out,omitempty"`
	Ignored  []File     `json:"ignored,omitempty"`
	Changing []Path     `json:"changing,omitempty"`
	// FolderMode is the permissions that most folders have, or 0 if folders were not recorded.
	// Folders lists the folders that have other permissions, or none of the state's files.
	FolderMode fs.FileMode `json:"folder_mode,omitempty"`
	Folders    []Folder    `json:"folders,omitempty"`
	// Contents has the chunks of every blob that the state needs and HEAD does not have, by the blob's id.
	Contents map[string]chunks.Content `json:"contents,omitempty"`
}

var deltaFormat = record.Format[Delta]{Version: 1}

// newDelta describes a state, given how its index differs from HEAD. The caller fills in Contents.
func newDelta(state *State, index indexDelta) *Delta {
	d := &Delta{
		Position: state.Position, indexDelta: index, Paused: state.Paused,
		LeftOut: state.LeftOut, Ignored: state.Ignored, Changing: state.Changing,
	}
	d.Plain, d.Executable = usualModes(state.Files)
	implied := &State{Files: d.impliedFiles(state.Index)}
	var absent []File
	d.Files, absent = implied.fileChanges(&State{Files: state.Files})
	for _, file := range absent {
		d.Absent = append(d.Absent, file.Path)
	}
	d.FolderMode = usualFolderMode(state.Folders)
	withFiles := foldersAbove(state.Files)
	for _, folder := range state.Folders {
		if folder.Mode != d.FolderMode || !withFiles[folder.Path] {
			d.Folders = append(d.Folders, folder)
		}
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
func (d *Delta) impliedFiles(index []git.IndexEntry) []File {
	modes := map[string]fs.FileMode{git.ModeFile: d.Plain, git.ModeExecutable: d.Executable, git.ModeLink: fs.ModeSymlink}
	files := make([]File, 0, len(index))
	for _, entry := range index {
		if mode, isFile := modes[entry.Mode]; isFile && entry.Stage == 0 && !entry.SkipWorktree && !entry.IntentToAdd {
			files = append(files, File{Path: Path(entry.Path), Mode: mode, OID: entry.OID})
		}
	}
	return files
}

// expand is the reverse of newDelta.
func (d *Delta) expand(committed []git.IndexEntry) *State {
	state := &State{
		Position: d.Position, Paused: d.Paused, LeftOut: d.LeftOut, Ignored: d.Ignored, Changing: d.Changing,
		contents: d.Contents, withoutFolders: d.FolderMode == 0,
	}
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
	state.Files = inOrder(append(state.Files, d.Files...))
	var usual []Folder
	for path := range foldersAbove(state.Files) {
		usual = append(usual, Folder{Path: path, Mode: d.FolderMode})
	}
	state.Folders = withFolders(usual, d.Folders)
	return state
}

// expandPruned is expand for a delta whose HEAD git no longer has. The state has only the files that the private store has.
func (d *Delta) expandPruned() *State {
	state := d.expand(nil)
	state.Pruned = true
	state.Files = slices.DeleteFunc(state.Files, func(file File) bool { return d.Contents[file.OID] == nil })
	return state
}

// pathsOf lists the paths that have a blob, for a message.
func (d *Delta) pathsOf(oid string) []string {
	var paths []string
	for _, file := range slices.Concat(d.Files, d.Ignored, d.Paused.Files) {
		if file.OID == oid {
			paths = append(paths, string(file.Path))
		}
	}
	for _, entry := range d.Staged {
		if entry.OID == oid {
			paths = append(paths, string(entry.Path))
		}
	}
	return paths
}

func setOf(paths []Path) map[Path]bool {
	set := make(map[Path]bool, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}

// leaveOut moves some files to LeftOut, so that the rest of the checkpoint can be restored.
func (d *Delta) leaveOut(why string, isLost func(File) bool) {
	for _, file := range d.Files {
		if isLost(file) {
			d.LeftOut = append(d.LeftOut, Omission{Path: file.Path, Why: why})
			d.Absent = append(d.Absent, file.Path)
		}
	}
	d.Files = slices.DeleteFunc(d.Files, isLost)
	d.Ignored = slices.DeleteFunc(d.Ignored, isLost)
}
