package checkpoint

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/activework/activework/internal/sys/cores"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// walker finds the folders of a checkout, and everything in them that the index does not have.
// Git lists neither empty folders nor modes, so we list the folders ourselves, and ask git only what it ignores.
type walker struct {
	*fileReader
	// tracked has the mode that the index has for each path. A folder above a tracked file has git.ModeFolder.
	tracked map[Path]string
	// children counts the tracked files and folders that are directly in each folder.
	children map[Path]int
	// entriesIn has the places in the index of the files that are directly in each folder.
	entriesIn map[Path][]int

	untracked, ignored []Path
	folders            []Folder
	leftOut            []Omission
	// withOthers is the set of the folders that contain anything but folders, tracked files and untracked files.
	withOthers map[Path]bool
}

// listing is one folder, and the entries of it that are not tracked.
type listing struct {
	Folder
	others       []other
	isRepository bool
	err          error
}

// other is a file or folder that the index does not have.
type other struct {
	path Path
	kind fs.FileMode
}

// lookAhead is how many entries are listed in folders that may turn out to be ignored. It saves a git process for each level.
const lookAhead = 2000

// walk looks at every tracked file, and finds the rest.
func (f *fileReader) walk(ctx context.Context) (*walker, error) {
	w := &walker{fileReader: f, withOthers: map[Path]bool{}}
	listings := w.listTracked()
	for len(listings) > 0 {
		unlisted, err := w.sortOut(ctx, listings)
		if err != nil {
			return nil, err
		}
		listings = w.listUntracked(unlisted)
	}
	slices.SortFunc(w.folders, func(a, b Folder) int { return cmp.Compare(a.Path, b.Path) })
	return w, nil
}

// listTracked lists the top folder and each folder that has a tracked file, on all cores.
// It looks at the tracked files on the way, which saves opening each folder twice.
func (w *walker) listTracked() []listing {
	w.tracked = make(map[Path]string, len(w.Index)*9/8)
	w.children = map[Path]int{"": 0}
	w.entriesIn = map[Path][]int{}
	for i, entry := range w.Index {
		if entry.Mode == git.ModeSubmodule { // Even without its files, it has a folder.
			addFoldersAbove(w.withOthers, Path(entry.Path))
		}
		folder := Path(entry.Path).folder()
		w.entriesIn[folder] = append(w.entriesIn[folder], i)
		for path, mode := Path(entry.Path), entry.Mode; path != "" && w.tracked[path] == ""; path, mode = path.folder(), git.ModeFolder {
			w.tracked[path] = mode
			w.children[path.folder()]++
		}
	}
	folders := slices.Sorted(maps.Keys(w.children))
	listings := make([]listing, len(folders))
	const roomForUntracked, batch = 100, 32
	w.found = make([]diskFile, len(w.Index), len(w.Index)+roomForUntracked)
	var taken atomic.Int64
	var looking sync.WaitGroup
	for range cores.Count {
		looking.Go(func() {
			stamper := disk.NewStamper(w.checkout.Path)
			defer stamper.Close()
			for end := int(taken.Add(batch)); end-batch < len(folders); end = int(taken.Add(batch)) {
				for i := end - batch; i < min(end, len(folders)); i++ {
					listings[i] = w.list(stamper, folders[i])
					for _, place := range w.entriesIn[folders[i]] {
						w.found[place] = w.findEntry(stamper, place)
					}
				}
			}
		})
	}
	looking.Wait()
	return listings
}

// listUntracked lists folders that git does not ignore, and some of the folders below them.
func (w *walker) listUntracked(folders []Path) []listing {
	stamper := disk.NewStamper(w.checkout.Path)
	defer stamper.Close()
	var listings []listing
	required, entries := len(folders), 0
	for i := 0; i < len(folders) && (i < required || entries < lookAhead); i++ {
		found := w.list(stamper, folders[i])
		listings = append(listings, found)
		entries += len(found.others)
		for _, entry := range found.others {
			if entry.kind.IsDir() {
				folders = append(folders, entry.path)
			}
		}
	}
	return listings
}

func (w *walker) list(stamper *disk.Stamper, folder Path) listing {
	mode, entries, err := stamper.List(string(folder))
	found := listing{Folder: Folder{Path: folder, Mode: mode}, err: err}
	prefix := strings.TrimPrefix(string(folder)+"/", "/")
	path := []byte(prefix)
	matched := 0
	for _, entry := range entries {
		path = append(path[:len(prefix)], entry.Name()...)
		switch mode := w.tracked[Path(path)]; {
		case entry.Name() == ".git" && folder != "" && w.tracked[folder] != git.ModeFolder:
			return listing{Folder: found.Folder, isRepository: true}
		case entry.Name() == ".git" && folder == "":
		case mode != "" && entry.IsDir() == (mode == git.ModeFolder || mode == git.ModeSubmodule):
			matched++
		default:
			found.others = append(found.others, other{path: Path(path), kind: entry.Type()})
		}
	}
	if matched < w.children[folder] && len(found.others) > 0 {
		found.others = w.withoutRespelled(found, entries)
	}
	return found
}

// sortOut asks git what it ignores among some listings, in which each folder comes after its
// parent. It returns the untracked folders that are still to be listed.
func (w *walker) sortOut(ctx context.Context, listings []listing) ([]Path, error) {
	ignored, err := w.askIgnored(ctx, listings)
	if err != nil {
		return nil, err
	}
	unlisted := map[Path]bool{}
	for _, found := range listings {
		delete(unlisted, found.Path)
		isTracked := found.Path == "" || w.tracked[found.Path] == git.ModeFolder
		switch {
		case found.err != nil && found.Path == "":
			return nil, found.err
		case disk.Absent(found.err):
		case !isTracked && (ignored[found.Path] || ignoresItself(found, ignored)):
			addFoldersAbove(w.withOthers, found.Path)
		case found.err != nil:
			w.leftOut = append(w.leftOut, Omission{Path: found.Path, Why: "it cannot be read"})
		case found.isRepository:
			w.leftOut = append(w.leftOut, Omission{Path: found.Path, Why: "a repository"})
		default:
			w.add(found, ignored, unlisted)
		}
	}
	return slices.Sorted(maps.Keys(unlisted)), nil
}

func (w *walker) askIgnored(ctx context.Context, listings []listing) (map[Path]bool, error) {
	var paths []string
	for _, found := range listings {
		asked := len(paths)
		for _, entry := range found.others {
			if !w.store.isClaimsFile(w.checkout, string(entry.path)) {
				paths = append(paths, string(entry.path))
			}
		}
		if len(paths) > asked && found.Path != "" {
			paths = append(paths, string(found.Path))
		}
	}
	ignored := map[Path]bool{}
	if len(paths) == 0 {
		return ignored, nil
	}
	matching, err := w.git.Ignored(ctx, paths)
	for _, path := range matching {
		ignored[Path(path)] = true
	}
	return ignored, err
}

// ignoresItself reports whether a folder's own .gitignore ignores all that is in it, as that of .venv does.
func ignoresItself(found listing, ignored map[Path]bool) bool {
	return ignored[found.Path+"/"+ignoreFile] && !slices.ContainsFunc(found.others, func(entry other) bool { return !ignored[entry.path] })
}

const ignoreFile = ".gitignore"

func (w *walker) add(found listing, ignored, unlisted map[Path]bool) {
	if found.Path != "" {
		w.folders = append(w.folders, found.Folder)
	}
	for _, entry := range found.others {
		isFile := entry.kind.IsRegular() || entry.kind == fs.ModeSymlink
		switch {
		case w.store.isClaimsFile(w.checkout, string(entry.path)):
		case entry.path.name() == ".git" || !isFile && (ignored[entry.path] || !entry.kind.IsDir()):
			addFoldersAbove(w.withOthers, entry.path)
		case !isFile:
			unlisted[entry.path] = true
		case !ignored[entry.path]:
			w.untracked = append(w.untracked, entry.path)
		default:
			addFoldersAbove(w.withOthers, entry.path)
			if !ignored[found.Path] {
				w.ignored = append(w.ignored, entry.path)
			}
		}
	}
}
