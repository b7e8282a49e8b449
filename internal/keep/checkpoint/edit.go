package checkpoint

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"slices"

	"github.com/activework/activework/internal/sys/git"
)

// Edit is a checkout's state with changes at some paths. It touches no file: Plan says how to make the changes.
type Edit struct {
	present *Reading
	// saved is where the uncommitted bytes come from, or nil.
	saved *State
	index map[string][]git.IndexEntry
	files map[Path]File
	// mayBeEmpty is the set of the folders that have lost a file.
	mayBeEmpty map[Path]bool
	// plainMode and executableMode are the permissions that a new file gets.
	plainMode, executableMode fs.FileMode
}

// Edit starts from the present state.
func (r *Reading) Edit() *Edit {
	e := &Edit{present: r, index: byPath(r.Index), files: r.filesByPath(), mayBeEmpty: map[Path]bool{}}
	e.plainMode, e.executableMode = usualModes(r.Files)
	return e
}

// CopyFrom copies the index entries and the files at some paths from a checkpoint, which may be another checkout's.
// A path that the checkpoint does not have is deleted.
func (e *Edit) CopyFrom(saved *State, paths []string) {
	e.saved = saved
	files := saved.filesByPath()
	for _, path := range paths {
		e.index[path] = entriesAt(saved.Index, []string{path})
		if file, exists := files[Path(path)]; exists {
			e.files[file.Path] = file
		} else {
			e.deleteFile(Path(path))
		}
	}
}

// CopyIntentsToAdd copies the marks of "git add -N" at some paths from a checkpoint. It marks only untracked files.
func (e *Edit) CopyIntentsToAdd(saved *State, paths []string) {
	for _, entry := range entriesAt(saved.Index, paths) {
		_, exists := e.files[Path(entry.Path)]
		if entry.IntentToAdd && exists && len(e.index[entry.Path]) == 0 {
			e.index[entry.Path] = []git.IndexEntry{entry}
		}
	}
}

// Stage puts a version of a path into the index. The zero version removes the path.
func (e *Edit) Stage(path string, version git.Version) {
	e.index[path] = nil
	if version != (git.Version{}) && version.IsFile() {
		e.index[path] = []git.IndexEntry{version.At(path)}
	}
}

// CheckOut puts a version of a path on disk, as git would. The zero version deletes the file.
// A file keeps its permissions, unless its executable bit changes.
func (e *Edit) CheckOut(path string, version git.Version) {
	file := File{Path: Path(path), OID: version.OID, Mode: e.plainMode, Filtered: true}
	switch version.Mode {
	case git.ModeFile:
	case git.ModeExecutable:
		file.Mode = e.executableMode
	case git.ModeLink:
		e.files[file.Path] = File{Path: file.Path, OID: version.OID, Mode: fs.ModeSymlink}
		return
	default:
		e.deleteFile(file.Path)
		return
	}
	old, exists := e.files[file.Path]
	sameExecutableBit := old.Mode&0o100 == file.Mode&0o100
	if exists && old.Mode != fs.ModeSymlink && sameExecutableBit {
		file.Mode = old.Mode
	}
	e.files[file.Path] = file
}

func (e *Edit) deleteFile(path Path) {
	delete(e.files, path)
	addFoldersAbove(e.mayBeEmpty, path)
}

// Plan works out what must change in the checkout to reach the edited state.
func (e *Edit) Plan(ctx context.Context, use Use) (*Plan, error) {
	r := e.present
	source := cmp.Or(e.saved, new(State))
	files := inOrder(slices.Collect(maps.Values(e.files)))
	to := &State{Position: r.Position, Paused: r.Paused, contents: source.contents, Files: files}
	for _, path := range slices.Sorted(maps.Keys(e.index)) {
		to.Index = append(to.Index, e.index[path]...)
	}
	// A folder is copied only if a file needs it. A folder is deleted if the edit has deleted its last file.
	needed := foldersAbove(to.Files)
	coming := slices.DeleteFunc(slices.Clone(source.Folders), func(folder Folder) bool { return !needed[folder.Path] })
	staying := slices.DeleteFunc(slices.Clone(r.Folders), func(folder Folder) bool { return e.mayBeEmpty[folder.Path] && !needed[folder.Path] })
	to.Folders = withFolders(coming, staying)
	return r.PlanFor(ctx, to, use)
}

// LeavesOut reports whether a state has not saved a path, such as a huge file or a repository.
func (s *State) LeavesOut(path string) bool { return s.leavesOut(Path(path)) }
