package checkpoint

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"slices"
)

// FolderChanges is what going to another state does to folders.
type FolderChanges struct {
	// Made lists the folders that are missing now, and Changed those that get another mode. A mode of 0 is not known.
	Made    []Folder `json:"made,omitempty"`
	Changed []Folder `json:"changed,omitempty"`
	// Removed lists the folders that will be empty, and that the other state lacks.
	Removed []Path `json:"removed,omitempty"`
}

// folderChanges compares the folders, given the files that are deleted. The folders in occupied stay.
func (r *Reading) folderChanges(to *State, deletes []File, occupied []Path) FolderChanges {
	var changes FolderChanges
	present, wanted := modesOf(r.Folders), modesOf(to.Folders)
	for _, folder := range to.Folders {
		switch mode, exists := present[folder.Path]; {
		case exists && folder.Mode != 0 && folder.Mode != mode:
			changes.Changed = append(changes.Changed, folder)
		case !exists && !r.hasUnlisted(folder.Path, deletes):
			changes.Made = append(changes.Made, folder)
		}
	}

	staying := maps.Clone(r.withOthers)
	for _, file := range r.Files {
		if !hasFile(deletes, file.Path) {
			addFoldersAbove(staying, file.Path)
		}
	}
	for _, file := range to.Files {
		addFoldersAbove(staying, file.Path)
	}
	for _, folder := range occupied {
		staying[folder] = true
		addFoldersAbove(staying, folder)
	}
	emptied := foldersAbove(deletes)
	for _, folder := range slices.Backward(r.Folders) {
		_, isWanted := wanted[folder.Path]
		mayHaveExisted := to.leavesOut(folder.Path) || to.withoutFolders && !emptied[folder.Path]
		if isWanted || mayHaveExisted || staying[folder.Path] {
			addFoldersAbove(staying, folder.Path)
		} else {
			changes.Removed = append(changes.Removed, folder.Path)
		}
	}
	return changes
}

// hasUnlisted reports whether something stays at a path that is not among Folders, such as a folder that git ignores now.
func (r *Reading) hasUnlisted(path Path, deletes []File) bool {
	for ; path != ""; path = path.folder() {
		if hasFile(deletes, path) {
			return false
		}
		if info, err := os.Lstat(r.abs(path)); err == nil {
			return !info.IsDir() || r.leavesOut(path) || !slices.ContainsFunc(r.Folders, func(folder Folder) bool { return folder.Path == path })
		}
	}
	return false
}

// apartFrom lists the changed folders, without those that only come or go together with their files.
func (c FolderChanges) apartFrom(withFiles map[Path]bool) []string {
	var paths []string
	for _, folder := range c.Changed {
		paths = append(paths, string(folder.Path))
	}
	for _, folder := range c.Made {
		if !withFiles[folder.Path] {
			paths = append(paths, string(folder.Path))
		}
	}
	for _, path := range c.Removed {
		if !withFiles[path] {
			paths = append(paths, string(path))
		}
	}
	slices.Sort(paths)
	return paths
}

// foldersAbove returns the set of the folders that the files lie in.
func foldersAbove(files []File) map[Path]bool {
	folders := map[Path]bool{}
	for _, file := range files {
		addFoldersAbove(folders, file.Path)
	}
	return folders
}

func modesOf(folders []Folder) map[Path]fs.FileMode {
	modes := make(map[Path]fs.FileMode, len(folders))
	for _, folder := range folders {
		modes[folder.Path] = folder.Mode
	}
	return modes
}

// withFolders joins two lists of folders, by path. For a folder that is in both, the second list counts.
func withFolders(first, second []Folder) []Folder {
	joined := slices.Concat(second, first)
	slices.SortStableFunc(joined, func(a, b Folder) int { return cmp.Compare(a.Path, b.Path) })
	return slices.CompactFunc(joined, func(a, b Folder) bool { return a.Path == b.Path })
}

func usualFolderMode(folders []Folder) fs.FileMode {
	counts := map[fs.FileMode]int{}
	usual := fs.FileMode(0o755)
	for _, folder := range folders {
		counts[folder.Mode]++
		if folder.Mode != 0 && counts[folder.Mode] > counts[usual] {
			usual = folder.Mode
		}
	}
	return usual
}
