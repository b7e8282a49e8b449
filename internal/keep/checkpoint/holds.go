package checkpoint

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/keep/hold"
	"github.com/activework/activework/internal/keep/lfs"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// Label names the hold of its commits.
func (c Checkpoint) Label() hold.Label { return hold.Label{Kind: hold.Checkpoints, ID: c.Hold} }

// holdPrefix starts the id of each hold that belongs to a private folder.
func holdPrefix(private string) string { return filepath.Base(private) + "-" }

// nameObjects sets Objects and Hold. Named lists the objects that the files of a paused operation mention.
// Checkpoints that need the same objects share a hold, so most checkpoints start no process for it.
func (s *Series) nameObjects(saved *Checkpoint, paused Operation, named []string) {
	names := append([]string{saved.Head, saved.Tip}, named...)
	for _, ref := range paused.Refs {
		names = append(names, ref.OID)
	}
	slices.Sort(names)
	saved.Objects = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
	d := newDigester()
	d.add(0, nil, saved.Objects...)
	saved.Hold = holdPrefix(s.private) + d.sum()[:24]
}

// IsHeld reports whether git gc will leave a checkpoint's commits alone, given all the holds.
func (c Checkpoint) IsHeld(held map[hold.Label]string) bool {
	return len(c.Objects) == 0 || held[c.Label()] != ""
}

// HoldAgain holds whatever git still has of a checkpoint's objects.
func (s Store) HoldAgain(ctx context.Context, saved Checkpoint) error {
	objects, err := s.Repo.Objects(ctx, saved.Objects)
	if err != nil {
		return err
	}
	_, err = s.Holds.Add(ctx, saved.Label(), objects, nil)
	return err
}

// hold keeps the commits of a checkpoint of the present from git gc. It also keeps their LFS content, and that of some pointers.
func (r *Reading) hold(ctx context.Context, saved Checkpoint, pointers []lfs.Pointer) error {
	holds := r.store.Holds
	held, err := holds.List(ctx)
	if err != nil {
		return err
	}
	newCommit := ""
	switch {
	case saved.IsHeld(held):
	case len(saved.Objects) == 1 && saved.Objects[0] == saved.Head:
		newCommit = saved.Head
		err = holds.HoldCommit(ctx, saved.Label(), saved.Head)
	default:
		err = r.store.HoldAgain(ctx, saved)
	}
	if err != nil || len(pointers) == 0 && (newCommit == "" || !r.mayUseLFS()) {
		return err
	}
	return holds.KeepLFS(ctx, saved.Label(), newCommit, pointers)
}

// mayUseLFS reports whether LFS has its usual folder, or has any of the checkout's files. It starts no process.
func (r *Reading) mayUseLFS() bool {
	return disk.Exists(filepath.Join(r.store.Repo.Common, "lfs", "objects")) || slices.ContainsFunc(r.Files, func(file File) bool { return file.Filtered })
}

// releaseHolds lets go of the user's holds that no checkpoint needs.
func (s Store) releaseHolds(ctx context.Context, needed map[hold.Label]bool) error {
	own := holdPrefix(s.Dir())
	return s.Holds.ReleaseKind(ctx, hold.Checkpoints, func(label hold.Label) bool {
		return !strings.HasPrefix(label.ID, own) || needed[label]
	})
}

// Pruned returns those of the checkpoints whose commit git no longer has.
func (s Store) Pruned(ctx context.Context, list []Checkpoint) ([]Checkpoint, error) {
	var heads []string
	for _, saved := range list {
		heads = append(heads, saved.Head)
	}
	existing, err := s.Repo.ExistingCommits(ctx, heads)
	return slices.DeleteFunc(slices.Clone(list), func(saved Checkpoint) bool {
		return !git.IsOID(saved.Head) || slices.Contains(existing, saved.Head)
	}), err
}
