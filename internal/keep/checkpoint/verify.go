package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/keep/chunks"
	"github.com/activework/activework/internal/sys/disk"
)

// Damage is a checkpoint that has lost some of its bytes.
type Damage struct {
	Checkpoint
	// Files lists the files that cannot be restored. It is empty if the list of files itself is lost.
	Files []string
	// blobs has the ids of those files.
	blobs []string
}

// Verifier reads the chunks of checkpoints, each chunk once.
type Verifier struct{ whole map[chunks.ID]bool }

// Damaged returns the checkpoints of a series that have lost some bytes. It takes no lease.
func (v *Verifier) Damaged(ctx context.Context, series *Series) ([]Damage, error) {
	var damaged []Damage
	list, _ := series.List()
	for _, saved := range list {
		damage, err := v.check(series, saved)
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return nil, err
		}
		if damage != nil && disk.Exists(series.recordPath(saved.ID)) { // Otherwise it was dropped just now.
			damaged = append(damaged, *damage)
		}
	}
	return damaged, nil
}

func (v *Verifier) check(series *Series, saved Checkpoint) (*Damage, error) {
	damage := &Damage{Checkpoint: saved}
	d, err := series.loadDelta(saved)
	if errors.Is(err, chunks.ErrDamaged) {
		return damage, nil
	}
	if err != nil {
		return nil, err
	}
	for oid, content := range d.Contents {
		whole, err := v.isWhole(series.chunks(), content)
		if err != nil {
			return nil, err
		}
		if !whole {
			damage.blobs = append(damage.blobs, oid)
			damage.Files = append(damage.Files, d.pathsOf(oid)...)
		}
	}
	if len(damage.blobs) == 0 {
		return nil, nil
	}
	slices.Sort(damage.Files)
	damage.Files = slices.Compact(damage.Files)
	return damage, nil
}

func (v *Verifier) isWhole(store chunks.Store, content chunks.Content) (bool, error) {
	if v.whole == nil {
		v.whole = map[chunks.ID]bool{}
	}
	for _, id := range content {
		if v.whole[id] {
			continue
		}
		if err := store.Verify(chunks.Content{id}); errors.Is(err, chunks.ErrDamaged) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		v.whole[id] = true
	}
	return true, nil
}

// Mend repairs the damaged checkpoints from the files in dir, where those still have the same bytes. Dir may be "".
// A file that stays damaged is left out of its checkpoint from then on. Mend returns what it had to give up.
func (o *OpenSeries) Mend(ctx context.Context, dir string) (lost []Damage, err error) {
	damaged, err := new(Verifier).Damaged(ctx, o.Series)
	if err != nil || len(damaged) == 0 {
		return nil, err
	}
	saver := o.newSaver(nil)
	defer func() { o.noteGrowth(saver.added) }()
	tried := map[string]bool{}
	for _, damage := range damaged {
		for _, path := range damage.Files {
			if dir != "" && !tried[path] {
				saver.offer(filepath.Join(dir, filepath.FromSlash(path)))
			}
			tried[path] = true
		}
	}
	if lost, err = new(Verifier).Damaged(ctx, o.Series); err != nil {
		return nil, err
	}
	for _, damage := range lost {
		if err := o.giveUp(saver, damage); err != nil {
			return nil, err
		}
	}
	return lost, nil
}

// offer stores a file, which replaces any damaged chunks of it. If that fails, they simply stay damaged.
func (s *saver) offer(path string) {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > MaxFileSize {
		return
	}
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		_, _ = s.put(file)
	}
}

func (o *OpenSeries) giveUp(saver *saver, damage Damage) error {
	saved := damage.Checkpoint
	if len(damage.blobs) == 0 {
		return disk.Remove(o.recordPath(saved.ID))
	}
	d, err := o.loadDelta(saved)
	if err != nil {
		return err
	}
	d.leaveOut("its saved copy was damaged", func(file File) bool { return slices.Contains(damage.blobs, file.OID) })
	for _, oid := range damage.blobs {
		delete(d.Contents, oid) // Git may still have a blob that was staged.
	}
	saver.contents = d.Contents
	if saved.Delta, err = saver.saveDelta(d); err != nil {
		return err
	}
	saved.Digest = ""
	return checkpointFormat.Save(o.recordPath(saved.ID), saved)
}
