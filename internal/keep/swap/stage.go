package swap

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/activework/activework/internal/sys/disk"
)

func (p *plan) newDir() string { return filepath.Join(p.Aside, "new") }
func (p *plan) oldDir() string { return filepath.Join(p.Aside, "old") }

// stage writes the new files aside, on the checkout's filesystem. Filters run here.
func (s swapper) stage(ctx context.Context, p *plan) error {
	if err := p.makeAside(); err != nil {
		return fmt.Errorf("make a folder for the new files: %w", err)
	}
	var paths []string
	newRules := false
	for _, step := range p.Steps {
		newRules = newRules || path.Base(string(step.Path)) == ".gitattributes"
		if step.New != nil {
			paths = append(paths, string(step.Path))
		}
	}
	if len(paths) == 0 {
		return nil
	}
	// Filters expect to run in the checkout, but there git would read the old attributes.
	g := s.Repo.Pinned(p.Admin, p.Path)
	if newRules {
		g = s.Repo.Pinned(p.Admin, p.newDir())
	}
	if err := g.Export(ctx, p.Files.To, paths, p.newDir(), filepath.Join(workDir(p.Admin), "export-index")); err != nil {
		return err
	}
	for i, step := range p.Steps {
		if step.New == nil {
			continue
		}
		written, err := statFile(p.newDir(), string(step.Path))
		if err != nil || written == nil {
			return errors.Join(fmt.Errorf("git did not write %s", step.Path), err)
		}
		if keepsPermissions(step.Old, written) {
			if err := os.Chmod(p.placesOf(i).staged, step.Old.Mode); err != nil {
				return err
			}
			written.Mode = step.Old.Mode
		}
		p.Steps[i].New = written
	}
	return nil
}

// keepsPermissions reports whether a new file must get the permissions of the file that it
// replaces. The old file may be private. A change of the executable bit wins.
func keepsPermissions(old, written *fileStat) bool {
	const executable = 0o100
	if old == nil || old.Mode == written.Mode || (old.Mode|written.Mode)&^fs.ModePerm != 0 {
		return false
	}
	return old.Mode&executable == written.Mode&executable
}

// makeAside makes the folder for the new and the old files. It must be on the checkout's
// filesystem, which makeAside tests by renaming a folder from the checkout to workDir.
func (p *plan) makeAside() error {
	p.Aside = filepath.Join(workDir(p.Admin), "files")
	near := dirInCheckout(p.Path)
	if err := disk.Mkdir(near, 0o777); err != nil {
		return err
	}
	err := os.Rename(near, p.Aside)
	if disk.CrossDevice(err) {
		p.Aside = near
		err = os.WriteFile(filepath.Join(near, ".gitignore"), []byte("*\n"), 0o666)
	}
	return errors.Join(err, disk.Mkdir(p.newDir(), 0o777), disk.Mkdir(p.oldDir(), 0o777))
}
