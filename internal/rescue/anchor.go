package rescue

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/activework/activework/internal/git"
)

// RefPrefix is the namespace of the refs that keep rescued objects from git gc.
const RefPrefix = "refs/activework/rescues/"

// anchor makes everything that the entry needs from git's object store
// reachable: its commits, what is staged, and what a paused operation names.
func (e *Entry) anchor(ctx context.Context, admin string) error {
	repo := e.store.Repo
	g := repo.Git
	names := []string{RefPrefix + e.ID, e.Head, e.Tip}
	if e.Kind == Worktree {
		g = repo.Admin(admin)
		more, err := e.namedObjects(ctx, g, admin)
		if err != nil {
			return err
		}
		names = append(names, more...)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	slices.Sort(names)
	objects, err := g.Objects(ctx, slices.Compact(names))
	if err != nil {
		return err
	}
	bundle, err := repo.Bundle(ctx, objects, "activework rescue "+e.ID, e.At.Unix())
	if err != nil {
		return err
	}
	return repo.SetOwnRef(ctx, RefPrefix+e.ID, bundle)
}

var objectName = regexp.MustCompile(`\b[0-9a-f]{4,64}\b`)

func (e *Entry) namedObjects(ctx context.Context, g git.Git, admin string) ([]string, error) {
	var names []string
	indexed, err := g.IndexObjects(ctx, e.Head)
	for _, object := range indexed {
		names = append(names, object.OID)
	}
	if err != nil {
		return nil, err
	}
	private, err := g.Refs(ctx, "refs/worktree/", "refs/bisect/", "refs/rewritten/")
	if err != nil {
		return nil, err
	}
	for _, ref := range private {
		names = append(names, ref.OID)
	}
	moves, err := e.store.Repo.HeadLog(ctx, admin) // A reftable keeps these in no text file.
	if err != nil {
		return nil, err
	}
	for _, move := range moves {
		names = append(names, move.OID)
	}
	names = append(names, "HEAD", "ORIG_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD", "AUTO_MERGE", "MERGE_AUTOSTASH")
	// Reflogs, to-do lists and autostashes name commits in plain text.
	return names, filepath.WalkDir(admin, func(path string, entry fs.DirEntry, err error) error {
		switch name := filepath.Base(path); {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{"modules", "reftable", "lfs"}, name):
			return fs.SkipDir
		case !entry.Type().IsRegular() || strings.Contains(name, "index") || name == "FETCH_HEAD":
			return nil
		}
		data, err := os.ReadFile(path)
		for _, name := range objectName.FindAllString(string(data), -1) {
			if git.IsOID(name) || strings.Contains(entry.Name(), "todo") {
				names = append(names, name)
			}
		}
		return err
	})
}

func (e *Entry) unanchor(ctx context.Context) error {
	if !e.IsRescue() || e.Kind == Files {
		return nil
	}
	return e.store.Unanchor(ctx, e.ID)
}

// Unanchor deletes a rescue's ref, if it has one.
func (s Store) Unanchor(ctx context.Context, id string) error {
	return s.Repo.SetOwnRef(ctx, RefPrefix+id, "")
}
