package checkpoint

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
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
	// blocking lists the files in deletes that are in the way of a write.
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
		if err := p.noteWhatIsInTheWay(file.Path); err != nil {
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
	if _, saved := p.from.stampOf(file.Path); saved || file.Filtered {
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

// noteWhatIsInTheWay notes what is in the way of a new file: anything at its path, or a file in place of a folder above it.
func (p *Plan) noteWhatIsInTheWay(path Path) error {
	parts := strings.Split(string(path), "/")
	for depth := 1; depth <= len(parts); depth++ {
		step := Path(strings.Join(parts[:depth], "/"))
		info, err := os.Lstat(p.from.abs(step))
		_, saved := p.from.stampOf(step)
		switch {
		case disk.Absent(err):
			return nil
		case err != nil:
			return err
		case step == path && saved:
			return nil
		case !info.IsDir() || p.from.leavesOut(step):
			p.noteInTheWay(step)
			return nil
		case step == path:
			p.Replaced = append(p.Replaced, p.from.abs(path))
			return p.noteFolderInTheWay(path)
		}
	}
	return nil
}

// noteInTheWay notes something that must go before a write.
func (p *Plan) noteInTheWay(path Path) {
	if p.deletes[path] {
		p.blocking = append(p.blocking, path)
	} else {
		p.Obstacles = append(p.Obstacles, string(path))
	}
}

func (p *Plan) noteFolderInTheWay(folder Path) error {
	return filepath.WalkDir(p.from.abs(folder), func(abs string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		rel, _ := disk.Below(p.from.checkout.Path, abs)
		path := Path(filepath.ToSlash(rel))
		if !entry.IsDir() {
			p.noteInTheWay(path)
			return nil
		}
		if disk.Exists(filepath.Join(abs, ".git")) {
			p.noteInTheWay(path)
			return fs.SkipDir
		}
		return nil
	})
}
