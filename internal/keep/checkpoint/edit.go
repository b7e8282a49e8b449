package checkpoint

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"slices"

	"github.com/activework/activework/internal/sys/git"
)

// Edit builds a state that differs from a checkout's present one at some paths.
type Edit struct {
	present *Reading
	// saved is where the uncommitted bytes come from, or nil.
	saved *State
	index map[string][]git.IndexEntry
	files map[Path]File
	// emptied is the set of the folders that have lost a file.
	emptied           map[Path]bool
	plain, executable fs.FileMode
}

// Edit starts from the present state.
func (r *Reading) Edit() *Edit {
	e := &Edit{present: r, index: byPath(r.Index), files: r.filesByPath(), emptied: map[Path]bool{}}
	e.plain, e.executable = usualModes(r.Files)
	return e
}

// CopyFrom makes some paths as they are in a checkpoint, in the index and on disk. The checkpoint may be another checkout's.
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

// Stage gives the index a version of a path. Here and in CheckOut, the zero version counts as absent.
func (e *Edit) Stage(path string, version git.Version) {
	e.index[path] = nil
	if version != (git.Version{}) && version.IsFile() {
		e.index[path] = []git.IndexEntry{version.At(path)}
	}
}

// CheckOut puts a version of a path on disk, as git would. A file keeps its permissions, unless its executable bit changes.
func (e *Edit) CheckOut(path string, version git.Version) {
	file := File{Path: Path(path), OID: version.OID, Mode: e.plain, Filtered: true}
	switch version.Mode {
	case git.ModeFile:
	case git.ModeExecutable:
		file.Mode = e.executable
	case git.ModeLink:
		e.files[file.Path] = File{Path: file.Path, OID: version.OID, Mode: fs.ModeSymlink}
		return
	default:
		e.deleteFile(file.Path)
		return
	}
	if old, exists := e.files[file.Path]; exists && old.Mode != fs.ModeSymlink && old.Mode&0o100 == file.Mode&0o100 {
		file.Mode = old.Mode
	}
	e.files[file.Path] = file
}

func (e *Edit) deleteFile(path Path) {
	delete(e.files, path)
	addFoldersAbove(e.emptied, path)
}

// Plan works out the way to the edited state.
func (e *Edit) Plan(ctx context.Context, use Use) (*Plan, error) {
	r := e.present
	source := cmp.Or(e.saved, new(State))
	to := &State{Position: r.Position, Paused: r.Paused, contents: source.contents, Files: inOrder(slices.Collect(maps.Values(e.files)))}
	for _, path := range slices.Sorted(maps.Keys(e.index)) {
		to.Index = append(to.Index, e.index[path]...)
	}
	// A folder comes with its first file, and goes with its last.
	needed := foldersAbove(to.Files)
	coming := slices.DeleteFunc(slices.Clone(source.Folders), func(folder Folder) bool { return !needed[folder.Path] })
	staying := slices.DeleteFunc(slices.Clone(r.Folders), func(folder Folder) bool { return e.emptied[folder.Path] && !needed[folder.Path] })
	to.Folders = withFolders(coming, staying)
	return r.PlanFor(ctx, to, use)
}

// Lacks reports whether a state has left a path out, as it does a huge file or a repository.
func (s *State) Lacks(path string) bool { return s.leavesOut(Path(path)) }

// ExportDifference writes below dir the files of a state that are not as they are now. It returns their paths, and
// the paths of the files that the state does not have.
func (r *Reading) ExportDifference(ctx context.Context, to *State, dir string) ([]string, error) {
	writes, deletes := r.fileChanges(to)
	var paths []string
	for _, file := range slices.Concat(writes, deletes) {
		paths = append(paths, string(file.Path))
	}
	return paths, (&Plan{Present: r, Target: to}).Export(ctx, writes, dir)
}
