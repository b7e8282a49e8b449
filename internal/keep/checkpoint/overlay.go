package checkpoint

import (
	"context"
	"maps"
	"slices"

	"github.com/activework/activework/internal/sys/git"
)

// OverlayOptions say how much of a checkpoint goes on top of a rebuilt checkout.
type OverlayOptions struct {
	// WithIndex also brings back the checkpoint's index and paused operation, if HEAD is the same.
	WithIndex bool
}

// Overlay returns the state of a checkout that was just rebuilt, with the unsaved
// work of a checkpoint on top. A file that was committed or staged after the
// checkpoint stays as it is, and is listed as superseded.
func (r *Reading) Overlay(ctx context.Context, saved *State, opts OverlayOptions) (to *State, superseded []string, err error) {
	committed := r.Index // If git has pruned the checkpoint's commit, no file counts as superseded.
	if !saved.Pruned {
		if committed, err = r.store.committed(ctx, r.checkout, saved.Head); err != nil {
			return nil, nil, err
		}
	}
	now, staged, base := byPath(r.Index), byPath(saved.Index), byPath(committed)
	untouched := func(path Path) bool {
		return sameContent(now[string(path)], staged[string(path)]) || sameContent(now[string(path)], base[string(path)])
	}
	to = r.withFilesFrom(saved)
	to.Ignored = saved.Ignored
	to.Folders = withFolders(r.Folders, saved.Folders)
	if opts.WithIndex && !saved.Pruned && r.Position == saved.Position {
		to.Index = saved.Index
		to.Paused = saved.Paused
	}
	files := r.filesByPath()
	savedFiles := saved.filesByPath()
	for path := range files {
		_, wasThere := savedFiles[path]
		wasTracked := staged[string(path)] != nil || base[string(path)] != nil
		if !wasThere && !saved.Pruned && wasTracked && untouched(path) && !saved.leavesOut(path) {
			delete(files, path)
		}
	}
	for _, file := range saved.Files {
		inBase := base[string(file.Path)]
		switch {
		case untouched(file.Path):
			files[file.Path] = file
		case files[file.Path].OID != file.OID && (inBase == nil || inBase[0].OID != file.OID):
			superseded = append(superseded, string(file.Path))
		}
	}
	to.Files = inOrder(slices.Collect(maps.Values(files)))
	return to, superseded, nil
}

// Pick returns the present state, with what is at or below some paths as it is in a checkpoint.
// Unknown lists the paths at which the checkpoint has nothing.
func (r *Reading) Pick(saved *State, paths []Path) (to *State, unknown []Path) {
	found := map[Path]bool{}
	picked := func(path Path) bool { return slices.ContainsFunc(paths, path.isIn) }
	note := func(path Path) {
		found[path] = true
		addFoldersAbove(found, path)
	}
	to = r.withFilesFrom(saved)
	files := r.filesByPath()
	if !saved.Pruned {
		maps.DeleteFunc(files, func(path Path, _ File) bool { return picked(path) })
	}
	for _, file := range saved.Files {
		if picked(file.Path) {
			files[file.Path] = file
			note(file.Path)
		}
	}
	for _, file := range saved.Ignored {
		if picked(file.Path) {
			to.Ignored = append(to.Ignored, file)
			note(file.Path)
		}
	}
	to.Files = inOrder(slices.Collect(maps.Values(files)))
	to.LeftOut = saved.LeftOut

	staying := slices.DeleteFunc(slices.Clone(r.Folders), func(folder Folder) bool { return picked(folder.Path) && !saved.Pruned })
	present := modesOf(r.Folders)
	var returning []Folder
	for _, folder := range saved.Folders {
		_, exists := present[folder.Path]
		if picked(folder.Path) || found[folder.Path] && !exists {
			returning = append(returning, folder)
			note(folder.Path)
		}
	}
	to.Folders = withFolders(staying, returning)
	return to, slices.DeleteFunc(slices.Clone(paths), func(path Path) bool { return path == "" || found[path] })
}

// withFilesFrom returns a state that has the present HEAD, index and paused operation. Its files, which the caller lists, can come from saved.
func (r *Reading) withFilesFrom(saved *State) *State {
	return &State{Position: r.Position, Index: r.Index, Paused: r.Paused, Changing: saved.Changing, contents: saved.contents, withoutFolders: saved.withoutFolders}
}

// sameContent compares the index entries of one path, whatever their flags.
func sameContent(a, b []git.IndexEntry) bool {
	return slices.EqualFunc(a, b, func(x, y git.IndexEntry) bool { return x.OID == y.OID && x.Mode == y.Mode && x.Stage == y.Stage })
}
