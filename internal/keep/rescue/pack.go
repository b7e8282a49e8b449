package rescue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/keep/hold"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

const packFile = "objects.pack"

// Packed describes what a rescue needs from git. It is recorded once the pack is whole.
type Packed struct {
	// Anchor is a commit from which all the needed objects are reachable. It is "" for a rescue of loose files.
	Anchor string `json:"anchor,omitempty"`
	Refs
}

// IsPacked reports whether the rescue has its objects in its own folder.
func (e *Entry) IsPacked() bool { return e.Packed != nil }

// packed is empty for a rescue that has no pack yet.
func (e *Entry) packed() Packed { return *cmp.Or(e.Packed, new(Packed)) }

// Label names the hold of the rescue's objects.
func (e *Entry) Label() hold.Label { return hold.Label{Kind: hold.Rescue, ID: e.ID} }

// Refs returns what git's ref storage had for the rescue. It is empty if that is not known.
func (e *Entry) Refs() Refs { return e.packed().Refs }

// holdAndPack keeps everything that the entry needs from git's object store: its commits and
// reflogs, what is staged, and what a paused operation names. All of these objects are
// held from gc. The objects that the shared commits do not reach also go into the entry's pack.
func (e *Entry) holdAndPack(ctx context.Context, admin string, shared []string) error {
	if e.Kind == Files {
		return e.savePacked(Packed{})
	}
	refs, objects, err := e.neededObjects(ctx, admin)
	if err != nil {
		return err
	}
	anchor, err := e.store.Holds.Add(ctx, e.Label(), objects, shared)
	if err != nil {
		return err
	}
	if err := e.writePack(ctx, git.ObjectRange{From: []string{anchor}, Not: shared}); err != nil {
		return fmt.Errorf("pack its objects: %w", err)
	}
	return e.savePacked(Packed{Anchor: anchor, Refs: refs})
}

func (e *Entry) savePacked(packed Packed) error {
	e.Packed = &packed
	return e.save()
}

// writePack replaces the entry's pack with one that is verified and on disk.
func (e *Entry) writePack(ctx context.Context, reach git.ObjectRange) error {
	partial := e.file("partial.pack")
	defer os.Remove(partial)
	out, err := disk.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	err = e.store.Repo.WritePack(ctx, reach, out)
	if err := errors.Join(err, out.Sync(), out.Close()); err != nil {
		return err
	}
	if err := e.store.Repo.VerifyPack(ctx, partial, reach); err != nil {
		return err
	}
	return os.Rename(partial, e.file(packFile))
}

func (e *Entry) neededObjects(ctx context.Context, admin string) (Refs, []git.Object, error) {
	repo := e.store.Repo
	// Git cannot open an admin directory of another ref format. Then we pack only what the rescue's hold has.
	if e.Kind != Worktree || !repo.SameRefFormat(admin) {
		admin = ""
	}
	refs, err := readRefs(ctx, repo, admin, e.Branch)
	if err != nil {
		return refs, nil, err
	}
	names := []string{e.Head, e.Tip}
	if e.area != staging { // By now the branch may be gone, or another branch may have its name.
		refs.BranchLog = e.BranchLog()
		held, err := e.store.Holds.List(ctx)
		if err != nil {
			return refs, nil, err
		}
		names = append(names, held[e.Label()])
	}
	names = append(names, refs.objectNames()...)
	if admin == "" {
		objects, err := repo.Objects(ctx, distinct(names))
		return refs, objects, err
	}
	named, err := objectsNamedIn(admin)
	if err != nil {
		return refs, nil, err
	}
	g := repo.InGitDir(admin)
	objects, err := g.Objects(ctx, distinct(slices.Concat(names, named, []string{"HEAD"})))
	if err != nil {
		return refs, nil, err
	}
	staged, err := g.IndexObjects(ctx, e.Head)
	return refs, append(objects, staged...), err
}

// objectsNamedIn finds the objects that to-do lists, autostashes and the like name in plain text.
func objectsNamedIn(admin string) ([]string, error) {
	var names []string
	err := filepath.WalkDir(admin, func(path string, entry fs.DirEntry, err error) error {
		switch name := filepath.Base(path); {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{"modules", "reftable", "lfs"}, name):
			return fs.SkipDir
		case !entry.Type().IsRegular() || strings.Contains(name, "index") || name == "FETCH_HEAD":
			return nil
		}
		content, err := os.ReadFile(path)
		names = append(names, git.ObjectsNamedIn(path, content)...)
		return err
	})
	return names, err
}

// Pack packs a rescue that has no pack yet, such as a rescue that started as trash. The caller has the entry's lease.
func (e *Entry) Pack(ctx context.Context, shared []string) error {
	if e.IsPacked() {
		return nil
	}
	if e.Kind == Worktree && disk.Exists(e.admin()) {
		if err := e.store.Repo.WriteCommonDir(e.admin(), e.admin()); err != nil {
			return err
		}
	}
	if err := e.holdAndPack(ctx, e.admin(), shared); err != nil {
		return fmt.Errorf("save the commits of the rescue %s: %w", e.Name, err)
	}
	e.store.step("packed")
	return nil
}

// WithoutPack returns the rescues that have no pack yet.
func (s Store) WithoutPack() []*Entry {
	entries, _ := s.List() // Doctor reports those that cannot be read.
	return slices.DeleteFunc(entries, (*Entry).IsPacked)
}

// RecoverObjects makes sure that git has every object that the rescue needs, and holds
// them. Whatever was pruned comes from the pack. The caller has the entry's lease.
func (e *Entry) RecoverObjects(ctx context.Context) error {
	repo := e.store.Repo
	anchor := e.packed().Anchor
	needed := cmp.Or(anchor, e.Head, e.Tip)
	if e.Kind == Files || needed == "" {
		return nil
	}
	whole, err := repo.HasWholeCommit(ctx, needed)
	if err == nil && !whole && anchor != "" {
		whole, err = e.importPack(ctx, needed)
	}
	if err != nil {
		return err
	}
	if !whole {
		return fmt.Errorf("git no longer has the commits that the rescue of %s builds on; its files are in %s", e.Name, e.Dir())
	}
	if err := e.store.Holds.HoldCommit(ctx, e.Label(), needed); err != nil {
		return err
	}
	return e.store.Holds.PutBackLFS(ctx, e.Label())
}

func (e *Entry) importPack(ctx context.Context, anchor string) (whole bool, err error) {
	pack, err := os.Open(e.file(packFile))
	if err != nil {
		return false, err
	}
	defer pack.Close()
	if err := e.store.Repo.ImportPack(ctx, pack); err != nil {
		return false, fmt.Errorf("read %s: %w", pack.Name(), err)
	}
	return e.store.Repo.HasWholeCommit(ctx, anchor)
}

// LostItsPack reports whether a rescue was packed, and its pack is gone.
func (e *Entry) LostItsPack() bool {
	return e.Kind != Files && e.IsPacked() && !disk.Exists(e.file(packFile))
}

// Repack packs a rescue again. It fails if git no longer has the objects.
func (e *Entry) Repack(ctx context.Context, shared []string) error {
	anchor := e.packed().Anchor
	if whole, err := e.store.Repo.HasWholeCommit(ctx, anchor); err != nil || !whole {
		return errors.Join(err, errors.New("git no longer has its commits"))
	}
	return e.writePack(ctx, git.ObjectRange{From: []string{anchor}, Not: shared})
}

// BranchLog returns the reflog that the rescue's branch had.
func (e *Entry) BranchLog() []git.LogEntry {
	if history := e.store.HistoryOf(e.ID); history != nil { // The rescue started as trash.
		return history.BranchLog
	}
	return e.Refs().BranchLog
}
