package checkpoint

import (
	"bytes"
	"context"
	"slices"

	"github.com/activework/activework/internal/keep/hold"
	"github.com/activework/activework/internal/sys/git"
)

// Import adds a checkpoint whose blobs are all in git. A file whose blob git has pruned is listed as left out.
// From is the hold that has its LFS content.
func (o *OpenSeries) Import(ctx context.Context, saved Checkpoint, d *Delta, from hold.Label) error {
	repo := o.store.Repo
	saver := o.newSaver(o.imported)
	defer func() { o.noteGrowth(saver.added) }()
	var committed []git.IndexEntry
	if slices.ContainsFunc(d.Staged, func(entry indexEntry) bool { return entry.SkipWorktree }) {
		committed, _ = repo.Tree(ctx, d.Head) // Without it, more is copied than is needed.
	}
	d.findStagedBlobs(committed)
	blobs := slices.Clone(d.StagedBlobs)
	for _, file := range slices.Concat(d.Files, d.Paused.Files) {
		if !file.Filtered {
			blobs = append(blobs, file.OID)
		}
	}
	if err := saver.saveBlobs(ctx, repo.Git, blobs); err != nil {
		return err
	}
	o.imported = saver.contents
	d.leaveOut("git has pruned it", func(file File) bool { return !file.Filtered && saver.contents[file.OID] == nil })

	var named []string
	for _, file := range d.Paused.Files {
		var content bytes.Buffer
		if err := saver.chunks.Copy(&content, saver.contents[file.OID]); err != nil {
			return err
		}
		named = append(named, git.ObjectsNamedIn(string(file.Path), content.Bytes())...)
	}
	o.nameObjects(&saved, d.Paused, named)
	held, err := o.store.Holds.List(ctx)
	if err == nil && !saved.IsHeld(held) {
		err = o.store.HoldAgain(ctx, saved)
	}
	if err != nil {
		return err
	}
	if err := o.store.Holds.ShareLFS(from, saved.Label()); err != nil {
		return err
	}
	if saved.Delta, err = saver.saveDelta(d); err != nil {
		return err
	}
	return checkpointFormat.Save(o.recordPath(saved.ID), saved)
}
