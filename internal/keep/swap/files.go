package swap

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/occupancy"
)

// places are where the files of one step can be.
type places struct {
	// target is in the checkout. The new file starts at staged, and the old one ends at retired.
	target, staged, retired string
}

func (p *plan) placesOf(i int) places {
	path := filepath.FromSlash(string(p.Steps[i].Path))
	return places{
		target:  filepath.Join(p.Path, path),
		staged:  filepath.Join(p.newDir(), path),
		retired: filepath.Join(p.oldDir(), strconv.Itoa(i)),
	}
}

// moveFiles takes each step that has not been taken yet. It stops at a file that has changed since the plan was made.
func (s swapper) moveFiles(p *plan) error {
	for i := range p.Steps {
		if err := p.moveFile(i); err != nil {
			return err
		}
		s.step("moving files")
	}
	return nil
}

func (p *plan) moveFile(i int) error {
	step, at := p.Steps[i], p.placesOf(i)
	inTheWay := &Obstacles{Paths: []string{string(step.Path)}}
	toRetire := step.Old != nil && !disk.Exists(at.retired)
	toPut := step.New != nil && disk.Exists(at.staged)
	var expected *fileStat
	switch {
	case toRetire:
		expected = step.Old
	case !toPut:
		expected = step.New
	}
	present, err := statFile(p.Path, string(step.Path))
	if err != nil {
		return err
	}
	if !present.equal(expected) {
		return inTheWay
	}
	if toRetire {
		if err := disk.Rename(at.target, at.retired); err != nil {
			return err
		}
		// Something may have been saved to it just before that.
		if retired, err := statFile(p.oldDir(), strconv.Itoa(i)); err != nil || !retired.equal(step.Old) {
			return errors.Join(inTheWay, err)
		}
	}
	if !toPut {
		return nil
	}
	return p.put(at.staged, string(step.Path))
}

// put moves a file to a path of the checkout at which there is nothing, or only empty folders.
func (p *plan) put(file, path string) error {
	target := filepath.Join(p.Path, filepath.FromSlash(path))
	for above := filepath.Dir(path); above != "."; above = filepath.Dir(above) {
		if blocker, err := statFile(p.Path, above); blocker != nil || err != nil {
			return errors.Join(&Obstacles{Paths: []string{above}}, err)
		}
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	if disk.Exists(target) && disk.RemoveEmptyFolders(target) != nil {
		return &Obstacles{Paths: []string{path}}
	}
	return disk.Rename(file, target)
}

// takeBack undoes the steps that were taken. A file that someone has written since stays.
func (p *plan) takeBack() error {
	for i := range slices.Backward(p.Steps) {
		if err := p.takeBackStep(i); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) takeBackStep(i int) error {
	step, at := p.Steps[i], p.placesOf(i)
	present, err := statFile(p.Path, string(step.Path))
	if err != nil {
		return err
	}
	if step.New != nil && !disk.Exists(at.staged) && present.equal(step.New) {
		if err := disk.Rename(at.target, at.staged); err != nil {
			return err
		}
		disk.RemoveEmptyParents(p.Path, at.target, nil)
		present = nil
	}
	if !disk.Exists(at.retired) || present != nil {
		return nil
	}
	err = p.put(at.retired, string(step.Path))
	if _, taken := errors.AsType[*Obstacles](err); taken {
		return nil
	}
	return err
}

// tidyFolders creates the folders of new submodules. It also removes the folders that have become
// empty, unless a process stands in them. Git status shows neither, so errors are ignored.
func (p *plan) tidyFolders(ctx context.Context) {
	var emptied []string
	for i, step := range p.Steps {
		if step.New == nil {
			emptied = append(emptied, p.placesOf(i).target)
		}
	}
	for _, module := range p.Submodules {
		if !module.Added {
			emptied = append(emptied, filepath.Join(p.Path, string(module.Path), ".git"))
		}
	}
	if len(emptied) > 0 {
		if users, err := occupancy.Scan(ctx, []string{p.Path}); err == nil {
			standing := occupancy.WorkingDirs(p.Path, users[p.Path])
			for _, file := range emptied {
				disk.RemoveEmptyParents(p.Path, file, standing)
			}
		}
	}
	for _, module := range p.Submodules {
		if module.Added {
			_ = os.MkdirAll(filepath.Join(p.Path, string(module.Path)), 0o777)
		}
	}
}
