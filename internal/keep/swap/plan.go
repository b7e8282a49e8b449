package swap

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/record"
)

// plan is a move, and what it does to each file.
type plan struct {
	Move
	// Steps has the deletions first.
	Steps []step `json:"steps"`
	// Skipped lists the changed paths that a sparse checkout leaves out.
	Skipped [][]byte `json:"skipped,omitempty"`
	// Submodules lists the submodules that are added or removed.
	Submodules []submodule `json:"submodules,omitempty"`
	// Aside is the folder with the new files and the old ones.
	Aside string `json:"aside"`
	// Rewind is set for a rewind. Move then names only the checkout.
	Rewind *rewindPlan `json:"rewind,omitempty"`
}

// step replaces, adds or deletes one file.
type step struct {
	// Path is bytes, since a name need not be valid UTF-8.
	Path []byte `json:"path"`
	// Old is the file that is there, and New the one that comes. Either may be nil.
	Old *fileStat `json:"old,omitempty"`
	New *fileStat `json:"new,omitempty"`
}

type submodule struct {
	Path  []byte `json:"path"`
	Added bool   `json:"comes"`
}

// fileStat holds the mode, size and time that show an edit. A rename changes none of them.
type fileStat struct {
	Mode     fs.FileMode `json:"mode"`
	Size     int64       `json:"size"`
	Modified int64       `json:"modified"`
}

// statFile describes the file at a path below root. It returns nil if there is nothing there, or a folder.
func statFile(root, path string) (*fileStat, error) {
	stamper := disk.NewStamper(root)
	defer stamper.Close()
	stamp, err := stamper.Stamp(path)
	if disk.Absent(err) || err == nil && stamp.Mode.IsDir() {
		return nil, nil
	}
	return &fileStat{Mode: stamp.Mode, Size: stamp.Size, Modified: stamp.Modified}, err
}

func (l *fileStat) equal(other *fileStat) bool {
	return l == other || l != nil && other != nil && *l == *other
}

var planFormat = record.Format[plan]{Version: 1}

func planPath(admin string) string { return filepath.Join(workDir(admin), "plan.json") }

// planner works out the steps of a move, and what is in their way.
type planner struct {
	*plan
	git       git.Git
	changes   []git.Change
	obstacles []string
	// leaving is the set of the files that are deleted or replaced.
	leaving map[string]bool
}

func (s swapper) plan(ctx context.Context, move Move) (*plan, error) {
	p := &planner{plan: &plan{Move: move}, git: s.Repo.Pinned(move.Admin, move.Path), leaving: map[string]bool{}}
	var err error
	if p.changes, err = s.Repo.Changes(ctx, move.Files.From, move.Files.To); err != nil {
		return nil, err
	}
	sparse, err := p.sparsePaths(ctx)
	if err != nil {
		return nil, err
	}
	for _, change := range p.changes {
		if err := p.addStep(change, sparse[change.Path]); err != nil {
			return nil, fmt.Errorf("look at %s: %w", change.Path, err)
		}
	}
	if err := p.findEdits(ctx); err != nil {
		return nil, err
	}
	if err := p.findBlockers(ctx); err != nil {
		return nil, err
	}
	if len(p.obstacles) > 0 {
		slices.Sort(p.obstacles)
		return nil, &Obstacles{Paths: slices.Compact(p.obstacles)}
	}
	deletions := slices.DeleteFunc(slices.Clone(p.Steps), func(step step) bool { return step.New != nil })
	p.Steps = append(deletions, slices.DeleteFunc(p.Steps, func(step step) bool { return step.New == nil })...)
	return p.plan, nil
}

// sparsePaths returns the paths that a sparse checkout leaves out, including the paths that the move adds.
func (p *planner) sparsePaths(ctx context.Context) (map[string]bool, error) {
	var added []git.IndexEntry
	for _, change := range p.changes {
		if change.Old.Mode == git.ModeAbsent {
			added = append(added, change.New.At(change.Path))
		}
	}
	outside, err := p.git.OutsideSparse(ctx, p.Admin, added)
	if err != nil {
		return nil, err
	}
	sparse := map[string]bool{}
	for _, path := range outside {
		sparse[path] = true
	}
	if _, hidesNothing := git.IndexOutline(p.Admin, len(p.Head.To)); hidesNothing {
		return sparse, nil
	}
	index, err := p.git.Index(ctx)
	for _, entry := range index {
		sparse[entry.Path] = entry.SkipWorktree
	}
	return sparse, err
}

func (p *planner) addStep(change git.Change, sparse bool) error {
	path := []byte(change.Path)
	present, err := statFile(p.Path, change.Path)
	if err != nil {
		return err
	}
	if sparse && present == nil {
		if change.New.Mode != git.ModeAbsent {
			p.Skipped = append(p.Skipped, path)
		}
		return nil
	}
	if added := change.New.Mode == git.ModeSubmodule; added != (change.Old.Mode == git.ModeSubmodule) {
		p.Submodules = append(p.Submodules, submodule{Path: path, Added: added})
	}
	next := step{Path: path, Old: present}
	if change.New.IsFile() {
		next.New = new(fileStat) // Staging fills it in.
	}
	if next.Old != nil || next.New != nil {
		p.Steps = append(p.Steps, next)
		p.leaving[change.Path] = present != nil
	}
	return nil
}

// findEdits notes as obstacles the files that the user has edited: they match neither the old version nor the new.
// A file that the user has only deleted is no obstacle. It comes back, as it does with git.
func (p *planner) findEdits(ctx context.Context) error {
	asOld, err := p.matching(ctx, nil, func(change git.Change) git.Version { return change.Old })
	if err != nil {
		return err
	}
	asNew, err := p.matching(ctx, asOld, func(change git.Change) git.Version { return change.New })
	if err != nil {
		return err
	}
	// On a filesystem that ignores case, a file that is renamed from a to A seems to be in its own way.
	deleted := map[string]*fileStat{}
	for _, step := range p.Steps {
		if step.New == nil && asOld[string(step.Path)] {
			deleted[strings.ToLower(string(step.Path))] = step.Old
		}
	}
	for i, step := range p.Steps {
		switch path := string(step.Path); {
		case step.Old == nil || asOld[path]:
		case step.New != nil && p.isSameFile(path, deleted):
			p.Steps[i].Old = nil
		case asNew[path]:
		default:
			p.obstacles = append(p.obstacles, path)
		}
	}
	return nil
}

// isSameFile reports whether a path only seems to exist, because a deleted file has the same name in another case.
func (p *planner) isSameFile(path string, deleted map[string]*fileStat) bool {
	if deleted[strings.ToLower(path)] == nil {
		return false
	}
	names, err := disk.List(filepath.Dir(filepath.Join(p.Path, path)))
	return err == nil && !slices.Contains(names, filepath.Base(path))
}

// matching returns the files in leaving whose content is exactly one side's version. It skips the files in except.
func (p *planner) matching(ctx context.Context, except map[string]bool, side func(git.Change) git.Version) (map[string]bool, error) {
	same := map[string]bool{}
	var entries []git.IndexEntry
	for _, change := range p.changes {
		if version := side(change); version.IsFile() && p.leaving[change.Path] && !except[change.Path] {
			same[change.Path] = true
			if entry := version.At(change.Path); !p.git.IsVerbatim(entry) {
				entries = append(entries, entry)
			}
		}
	}
	if len(entries) == 0 {
		return same, nil
	}
	differing, err := p.git.DifferingFiles(ctx, entries)
	for _, path := range differing {
		delete(same, path)
	}
	return same, err
}

// findBlockers notes the files that stand where a folder must go, and those in a folder where a file must go.
func (p *planner) findBlockers(ctx context.Context) error {
	for _, step := range p.Steps {
		if step.New == nil || step.Old != nil {
			continue
		}
		for above := path.Dir(string(step.Path)); above != "."; above = path.Dir(above) {
			blocker, err := statFile(p.Path, above)
			if err != nil {
				return err
			}
			if blocker != nil && !p.leaving[above] {
				p.obstacles = append(p.obstacles, above)
			}
		}
		if err := p.findBlockersIn(ctx, string(step.Path)); err != nil {
			return err
		}
	}
	return nil
}

func (p *planner) findBlockersIn(ctx context.Context, folder string) error {
	root := filepath.Join(p.Path, folder)
	if !disk.Exists(root) || !disk.NewRealFolders(p.Path).LeadTo(folder+"/") {
		return nil
	}
	users, err := occupancy.Scan(ctx, []string{root})
	if err != nil {
		return err
	}
	if len(users[root]) > 0 {
		p.obstacles = append(p.obstacles, folder+" (a process is in it)")
	}
	return filepath.WalkDir(root, func(abs string, entry fs.DirEntry, err error) error {
		if rel, _ := disk.Below(p.Path, abs); err == nil && !entry.IsDir() && !p.leaving[filepath.ToSlash(rel)] {
			p.obstacles = append(p.obstacles, filepath.ToSlash(rel))
		}
		return err
	})
}
