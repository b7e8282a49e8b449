package operations

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/occupancy"
	"github.com/activework/activework/internal/rescue"
	"github.com/activework/activework/internal/text"
)

// vacantHusks returns the recorded husks that no process is in any more.
func (v *view) vacantHusks(ctx context.Context) ([]string, error) {
	if len(v.ledger.Husks) == 0 {
		return nil, nil
	}
	paths := slices.Sorted(maps.Keys(v.ledger.Husks))
	users, err := occupancy.Scan(ctx, paths)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(paths, func(path string) bool { return len(users[path]) > 0 || path == v.w.husk || v.busy(path) != nil }), nil
}

// clearHusks removes the vacant husks. One that cannot be cleared stops nothing else.
func (tx *tx) clearHusks(ctx context.Context) error {
	vacant, err := tx.vacantHusks(ctx)
	if len(vacant) == 0 {
		return err
	}
	for _, path := range vacant {
		if rescue.IsHusk(path) {
			if err := tx.clearHusk(ctx, path); err != nil {
				tx.w.log.Warn(fmt.Sprintf("cannot clear the empty folder of the removed worktree %s: %v", path, err))
				continue
			}
			tx.tidied.Husks = append(tx.tidied.Husks, path)
		}
		tx.forgetHusk(path)
	}
	return tx.commit(ctx)
}

func (tx *tx) clearHusk(ctx context.Context, path string) error {
	strays, folders, err := rescue.Strays(path)
	switch {
	case err != nil:
		return err
	case len(strays) > 0:
		return tx.rescueStrays(ctx, path, strays, nil)
	}
	return tx.w.vault.RemoveHusk(path, folders)
}

// emptyHusk rescues what was written into a husk that is about to be reused.
func (tx *tx) emptyHusk(ctx context.Context, path string) error {
	strays, _, err := rescue.Strays(path)
	if err != nil || len(strays) == 0 {
		return err
	}
	users, err := occupancy.Scan(ctx, []string{path})
	if err != nil {
		return err
	}
	return tx.rescueStrays(ctx, path, strays, append(occupancy.Standing(path, users[path]), path))
}

func (tx *tx) rescueStrays(ctx context.Context, path string, strays, standing []string) error {
	d := &departure{Manifest: tx.manifest(cmp.Or(tx.ledger.Husks[path].Name, filepath.Base(path)), "written after its removal"), standing: standing}
	d.Kind, d.Path, d.After = rescue.Files, path, tx.ledger.Husks[path].Removal
	d.Saved = []string{fmt.Sprintf("%s written after its removal (%s)", text.Count(len(strays), "file"), text.Some(strays))}
	var outcome Outcome
	if err := tx.depart(ctx, []*departure{d}, &outcome); err != nil {
		return err
	}
	if !tx.w.sweeping {
		tx.w.announce(outcome.Rescued)
	}
	tx.tidied.Rescued = append(tx.tidied.Rescued, outcome.Rescued...)
	return outcome.Err()
}
