package checkpoint

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// Plan is the way from a checkout's present state to another.
type Plan struct {
	Difference
	// Obstacles lists what is in the way and is in no checkpoint: ignored files, huge ones and repositories.
	Obstacles []string
	// Replaced lists the folders whose place a file takes.
	Replaced []string

	from    *Reading
	to      *State
	writes  []File
	deletes map[Path]bool
	// blocking lists those of the deletes that must make room for a write.
	blocking []Path
}

// PlanFor works out how to get to a state. It changes nothing.
func (r *Reading) PlanFor(to *State) (*Plan, error) {
	p := &Plan{Difference: r.Compare(to), from: r, to: to, deletes: map[Path]bool{}}
	writes, deletes := r.fileChanges(to)
	for _, file := range deletes {
		p.deletes[file.Path] = true
	}
	for _, file := range writes {
		if p.isInPlace(file) {
			continue
		}
		if err := p.findRoom(file.Path); err != nil {
			return nil, fmt.Errorf("look at %s: %w", file.Path, err)
		}
		p.writes = append(p.writes, file)
	}
	slices.Sort(p.Obstacles)
	p.Obstacles = slices.Compact(p.Obstacles)
	return p, nil
}

// ChangesNothing reports whether the checkout is in that state already, as far as it can be.
func (p *Plan) ChangesNothing() bool {
	rest := p.Difference
	rest.Files = nil
	return len(p.writes)+len(p.deletes) == 0 && rest.None()
}

// isInPlace reports whether a file that git ignores now is already as it should be.
func (p *Plan) isInPlace(file File) bool {
	if _, held := p.from.stampOf(file.Path); held || file.Filtered {
		return false
	}
	info, err := os.Lstat(p.from.abs(file.Path))
	if err != nil || info.IsDir() || info.Size() > MaxFileSize || !disk.NewRealFolders(p.from.checkout.Path).LeadTo(string(file.Path)) {
		return false
	}
	stamp := disk.StampOf(info)
	if modeOf(stamp) != file.Mode || !stamp.Mode.IsRegular() && file.Mode != fs.ModeSymlink {
		return false
	}
	oid, err := idOf(p.from.abs(file.Path), stamp, p.from.idLength)
	return err == nil && oid == file.OID
}

// findRoom notes whatever stands at a path, or in place of a folder above it.
func (p *Plan) findRoom(path Path) error {
	parts := strings.Split(string(path), "/")
	for depth := 1; depth <= len(parts); depth++ {
		step := Path(strings.Join(parts[:depth], "/"))
		info, err := os.Lstat(p.from.abs(step))
		_, held := p.from.stampOf(step)
		switch {
		case disk.Absent(err):
			return nil
		case err != nil:
			return err
		case step == path && held:
			return nil
		case !info.IsDir() || p.from.leavesOut(step):
			p.clear(step)
			return nil
		case step == path:
			p.Replaced = append(p.Replaced, p.from.abs(path))
			return p.clearFolder(path)
		}
	}
	return nil
}

// clear notes something that must go before a write.
func (p *Plan) clear(path Path) {
	if p.deletes[path] {
		p.blocking = append(p.blocking, path)
	} else {
		p.Obstacles = append(p.Obstacles, string(path))
	}
}

func (p *Plan) clearFolder(folder Path) error {
	return filepath.WalkDir(p.from.abs(folder), func(abs string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		rel, _ := disk.Below(p.from.checkout.Path, abs)
		path := Path(filepath.ToSlash(rel))
		if !entry.IsDir() {
			p.clear(path)
			return nil
		}
		if disk.Exists(filepath.Join(abs, ".git")) {
			p.clear(path)
			return fs.SkipDir
		}
		return nil
	})
}

// Overlay returns the state of a checkout that was just rebuilt, with the unsaved
// work of a checkpoint on top. A file that was committed or staged after the
// checkpoint stays as it is, and is listed as superseded. With withIndex set,
// the checkpoint's index and paused operation count too, if HEAD is the same.
func (r *Reading) Overlay(ctx context.Context, saved *State, withIndex bool) (to *State, superseded []string, err error) {
	committed, err := r.store.committed(ctx, r.checkout, saved.Head)
	if err != nil {
		return nil, nil, err
	}
	now, staged, base := byPath(r.Index), byPath(saved.Index), byPath(committed)
	untouched := func(path Path) bool {
		return sameContent(now[string(path)], staged[string(path)]) || sameContent(now[string(path)], base[string(path)])
	}
	to = &State{Position: r.Position, Index: r.Index, Paused: r.Paused}
	if withIndex && r.Position == saved.Position {
		to.Index = saved.Index
		to.Paused = saved.Paused
	}
	files := r.filesByPath()
	savedFiles := saved.filesByPath()
	for path := range files {
		_, wasThere := savedFiles[path]
		wasTracked := staged[string(path)] != nil || base[string(path)] != nil
		if !wasThere && wasTracked && untouched(path) && !saved.leavesOut(path) {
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
	to.Files = slices.Collect(maps.Values(files))
	return to, superseded, nil
}

// sameContent compares the index entries of one path, whatever their flags.
func sameContent(a, b []git.IndexEntry) bool {
	return slices.EqualFunc(a, b, func(x, y git.IndexEntry) bool { return x.OID == y.OID && x.Mode == y.Mode && x.Stage == y.Stage })
}
