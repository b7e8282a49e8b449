package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/tempdir"
)

// Plan is the way from a checkout's present state to another.
type Plan struct {
	Difference
	Present *Reading
	Target  *State
	// Writes and Deletes are in the order of their paths.
	Writes, Deletes []File
	FolderChanges   FolderChanges
	// Obstacles lists what is in the way and is in no checkpoint: ignored files, huge ones and repositories.
	Obstacles []string
	// Replaced lists the folders whose place a file takes.
	Replaced []string
	// KeptIgnored lists the files that the target lacks, and that stay because git will ignore them.
	KeptIgnored []string
	// Busy lists the files that differ, and that stay because something is writing them.
	Busy []string
}

// Use says how running programs use a checkout. The paths are absolute.
type Use struct {
	// Occupied lists the folders that processes stand in, and Writing the files that they have open for writing.
	Occupied, Writing []string
}

// PlanFor works out how to get to a state. It changes nothing.
func (r *Reading) PlanFor(ctx context.Context, to *State, use Use) (*Plan, error) {
	p := &Plan{Present: r, Target: to}
	p.Writes, p.Deletes = r.fileChanges(to)
	p.Writes = slices.DeleteFunc(p.Writes, r.isInPlace)
	p.leaveBusy(append(r.relative(use.Writing), r.Changing...))
	if err := p.keepIgnored(ctx); err != nil {
		return nil, fmt.Errorf("ask git what it will ignore: %w", err)
	}
	for _, file := range p.Writes {
		if err := p.noteWhatIsInTheWay(file.Path); err != nil {
			return nil, fmt.Errorf("look at %s: %w", file.Path, err)
		}
	}
	slices.Sort(p.Obstacles)
	p.Obstacles = slices.Compact(p.Obstacles)
	p.Writes = inOrder(append(p.Writes, slices.DeleteFunc(r.missingIgnored(to), p.hasFileAbove)...))
	p.FolderChanges = r.folderChanges(to, p.Deletes, r.relative(use.Occupied))
	p.Difference = r.describe(to, p.Writes, p.Deletes, p.FolderChanges)
	return p, nil
}

// ChangesIgnoreRules reports whether a .gitignore is written or deleted.
func (p *Plan) ChangesIgnoreRules() bool {
	return slices.ContainsFunc(p.Writes, isIgnoreFile) || slices.ContainsFunc(p.Deletes, isIgnoreFile)
}

// Exposed lists the files that git ignored before the plan was carried out, and does not ignore after it.
func (p *Plan) Exposed(after *Reading) []string {
	var exposed []string
	for _, file := range after.Files {
		if !hasFile(p.Present.Files, file.Path) && !hasFile(p.Target.Files, file.Path) {
			exposed = append(exposed, string(file.Path))
		}
	}
	return exposed
}

func isIgnoreFile(file File) bool { return file.Path.name() == ignoreFile }

// IndexChanges returns the paths at which the index changes, and the entries that it gets there.
func (p *Plan) IndexChanges() (paths []string, entries []git.IndexEntry) {
	return changedEntries(p.Present.Index, p.Target.Index)
}

// relative returns those of some absolute paths that are below the top of the checkout.
func (r *Reading) relative(paths []string) []Path {
	var inside []Path
	for _, path := range paths {
		if rel, isBelow := disk.Below(r.checkout.Path, path); isBelow {
			inside = append(inside, Path(filepath.ToSlash(rel)))
		}
	}
	return inside
}

// leaveBusy takes out of the plan the files that something is writing, and the new files that need their place.
func (p *Plan) leaveBusy(busy []Path) {
	for _, path := range busy {
		if hasFile(p.Present.Files, path) && (hasFile(p.Writes, path) || hasFile(p.Deletes, path)) && !slices.Contains(p.Busy, string(path)) {
			p.Busy = append(p.Busy, string(path))
		}
	}
	slices.Sort(p.Busy)
	clashes := func(file File) bool {
		return slices.ContainsFunc(p.Busy, func(path string) bool { return file.Path.isIn(Path(path)) || Path(path).isIn(file.Path) })
	}
	p.Writes = slices.DeleteFunc(p.Writes, clashes)
	p.Deletes = slices.DeleteFunc(p.Deletes, clashes)
}

// keepIgnored spares the files that git ignores under the target's rules, because they may have been there all along.
func (p *Plan) keepIgnored(ctx context.Context) (err error) {
	written := foldersAbove(p.Writes)
	var untracked []string
	for _, file := range p.Deletes {
		inTheWay := written[file.Path] || p.isBelowAWrite(file.Path)
		if !inTheWay && !isIgnoreFile(file) && len(entriesAt(p.Target.Index, []string{string(file.Path)})) == 0 {
			untracked = append(untracked, string(file.Path))
		}
	}
	if len(untracked) == 0 {
		return nil
	}
	g := p.Present.git
	if p.ChangesIgnoreRules() {
		temp, err := tempdir.New()
		if err != nil {
			return err
		}
		defer temp.Remove()
		if err := p.writeIgnoreRules(ctx, temp.Path); err != nil {
			return err
		}
		g = p.Present.store.Repo.Pinned(p.Present.checkout.Admin, temp.Path)
	}
	if p.KeptIgnored, err = g.Ignored(ctx, untracked); err != nil {
		return err
	}
	p.Deletes = slices.DeleteFunc(p.Deletes, func(file File) bool {
		_, stays := slices.BinarySearch(p.KeptIgnored, string(file.Path))
		return stays
	})
	return nil
}

// writeIgnoreRules writes below dir the .gitignore files that the checkout will have.
func (p *Plan) writeIgnoreRules(ctx context.Context, dir string) error {
	r := p.Present
	for _, file := range r.Files {
		if !isIgnoreFile(file) || hasFile(p.Writes, file.Path) || hasFile(p.Deletes, file.Path) {
			continue
		}
		copied := filepath.Join(dir, filepath.FromSlash(string(file.Path)))
		if err := errors.Join(os.MkdirAll(filepath.Dir(copied), 0o700), disk.Copy(r.abs(file.Path), copied, nil)); err != nil {
			return err
		}
	}
	return p.Export(ctx, slices.DeleteFunc(slices.Clone(p.Writes), func(file File) bool { return !isIgnoreFile(file) }), dir)
}

func (p *Plan) isBelowAWrite(path Path) bool {
	for folder := path.folder(); folder != ""; folder = folder.folder() {
		if hasFile(p.Writes, folder) {
			return true
		}
	}
	return false
}

// hasFileAbove reports whether a file or a link will stand in place of one of a file's folders.
func (p *Plan) hasFileAbove(file File) bool {
	for folder := file.Path.folder(); folder != ""; folder = folder.folder() {
		if info, err := os.Lstat(p.Present.abs(folder)); err == nil && !info.IsDir() && !hasFile(p.Deletes, folder) {
			return true
		}
	}
	return p.isBelowAWrite(file.Path)
}

// isInPlace reports whether a file that git ignores now is already as it should be.
func (r *Reading) isInPlace(file File) bool {
	if hasFile(r.Files, file.Path) || file.Filtered {
		return false
	}
	info, err := os.Lstat(r.abs(file.Path))
	if err != nil || info.IsDir() || info.Size() > MaxFileSize || !disk.NewRealFolders(r.checkout.Path).LeadTo(string(file.Path)) {
		return false
	}
	stamp := disk.StampOf(info)
	if modeOf(stamp) != file.Mode || !stamp.Mode.IsRegular() && file.Mode != fs.ModeSymlink {
		return false
	}
	oid, err := r.idOf(file.Path, stamp)
	return err == nil && oid == file.OID
}

// noteWhatIsInTheWay notes what is in the way of a new file: anything at its path, or a file in place of a folder above it.
func (p *Plan) noteWhatIsInTheWay(path Path) error {
	r := p.Present
	parts := strings.Split(string(path), "/")
	for depth := 1; depth <= len(parts); depth++ {
		step := Path(strings.Join(parts[:depth], "/"))
		info, err := os.Lstat(r.abs(step))
		switch {
		case disk.Absent(err):
			return nil
		case err != nil:
			return err
		case step == path && hasFile(r.Files, step):
			return nil
		case !info.IsDir() || r.leavesOut(step):
			p.noteInTheWay(step)
			return nil
		case step == path:
			p.Replaced = append(p.Replaced, r.abs(path))
			return p.noteFolderInTheWay(path)
		}
	}
	return nil
}

// noteInTheWay notes something that must go before a write.
func (p *Plan) noteInTheWay(path Path) {
	if !hasFile(p.Deletes, path) {
		p.Obstacles = append(p.Obstacles, string(path))
	}
}

func (p *Plan) noteFolderInTheWay(folder Path) error {
	return filepath.WalkDir(p.Present.abs(folder), func(abs string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		rel, _ := disk.Below(p.Present.checkout.Path, abs)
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

// ChangedIgnored lists the ignored files of which the target has another version. They stay as they are.
func (p *Plan) ChangedIgnored() []string {
	if len(p.Target.Ignored) == 0 {
		return nil
	}
	now := map[Path]string{}
	for _, file := range slices.Concat(p.Present.Files, p.Present.Ignored) {
		now[file.Path] = file.OID
	}
	var changed []string
	for _, saved := range p.Target.Ignored {
		if oid, exists := now[saved.Path]; exists && oid != saved.OID {
			changed = append(changed, string(saved.Path))
		}
	}
	return changed
}
