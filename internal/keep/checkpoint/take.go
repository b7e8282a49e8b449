package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/activework/activework/internal/keep/chunks"
	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/state"
)

// Cause says why a checkpoint is taken.
type Cause struct {
	Text string
	// IsMessage is set if the text is the user's own. It replaces the text of an existing checkpoint of the same state.
	IsMessage bool
	// Destructive is set if a command is about to destroy files. Every saved byte is then checked.
	Destructive bool
	// ByUndo is set if that command is an undo.
	ByUndo bool
	// UndonePaths are the paths that the undo is limited to, if any.
	UndonePaths []Path
	// ByTimer is set for a periodic checkpoint. If nothing has changed, taking it does not affect the next undo.
	ByTimer bool
}

// Taken is a checkpoint of the present state.
type Taken struct {
	Checkpoint
	// Created is false if the checkout had not changed since an earlier one.
	Created bool
	// Unsaved lists the ignored files that have changed since that earlier one.
	Unsaved []Path
	Present *Reading
}

// Take saves the checkout's state, unless it has not changed since the current checkpoint.
func (o *OpenSeries) Take(ctx context.Context, cause Cause) (Taken, error) {
	var previous earlier
	var working sync.WaitGroup
	defer working.Wait()
	working.Go(func() { previous = o.loadEarlier(cause) })
	present, err := o.Read(ctx, o.checkout)
	working.Wait()
	if err != nil {
		return Taken{}, err
	}

	taken := Taken{Checkpoint: previous.Checkpoint, Present: present, Created: !previous.covers(present, cause)}
	if cause.ByTimer && (!taken.Created || o.Cursor().IsAsUndoLeftIt(present)) {
		taken.Created = false
		o.saveStamps(present)
		return taken, nil
	}
	if taken.Created {
		taken.Checkpoint, err = o.save(ctx, present, previous, cause)
	} else {
		taken.Unsaved = previous.unsavedIgnored(present)
		taken.Checkpoint, err = o.confirm(ctx, previous.Checkpoint, present, cause)
	}
	if err != nil {
		return Taken{}, err
	}
	o.saveStamps(present)
	if cause.ByUndo {
		return taken, nil
	}
	return taken, o.noteTaken()
}

// earlier is the current checkpoint, as far as a new checkpoint can build on it.
type earlier struct {
	Checkpoint
	// delta is empty if there is no such checkpoint. Its Contents has only what is still whole.
	delta *Delta
	// whole is set if nothing of the checkpoint is lost.
	whole bool
}

func (o *OpenSeries) loadEarlier(cause Cause) earlier {
	current := o.Current()
	if current == nil {
		return earlier{delta: new(Delta)}
	}
	d, err := o.loadDelta(*current)
	if err != nil { // Doctor reports that. The new checkpoint does without it.
		return earlier{delta: new(Delta)}
	}
	store, count := o.chunks(), len(d.Contents)
	maps.DeleteFunc(d.Contents, func(_ string, content chunks.Content) bool {
		return !store.Has(content) || cause.Destructive && store.Verify(content) != nil
	})
	return earlier{Checkpoint: *current, delta: d, whole: len(d.Contents) == count}
}

// covers reports whether the present needs no new checkpoint. A change to an ignored file
// counts only with a message, or before a command that may delete the file. Undo never deletes an ignored file.
func (e earlier) covers(present *Reading, cause Cause) bool {
	countsIgnored := cause.IsMessage || cause.Destructive && !cause.ByUndo
	if countsIgnored && len(e.unsavedIgnored(present)) > 0 {
		return false
	}
	return e.whole && e.Digest == present.digest()
}

// unsavedIgnored lists the ignored files whose present bytes the checkpoint lacks.
func (e earlier) unsavedIgnored(present *Reading) []Path {
	saved := map[Path]string{}
	for _, file := range e.delta.Ignored {
		saved[file.Path] = file.OID
	}
	var unsaved []Path
	for _, file := range present.Ignored {
		if saved[file.Path] != file.OID {
			unsaved = append(unsaved, file.Path)
		}
	}
	return unsaved
}

// addCause notes in a checkpoint why it was taken, or taken again.
func (c *Checkpoint) addCause(cause Cause) {
	if cause.IsMessage {
		c.Cause = cause.Text
		c.HasMessage = true
	}
	if cause.Destructive {
		c.Endangered = time.Now().UTC()
	}
	c.BeforeUndo = c.BeforeUndo || cause.ByUndo
}

// confirm records that the present state is still that of an existing checkpoint.
func (o *OpenSeries) confirm(ctx context.Context, saved Checkpoint, present *Reading, cause Cause) (Checkpoint, error) {
	if err := present.hold(ctx, saved, nil); err != nil { // The reflogs may have been cleared.
		return saved, fmt.Errorf("keep its commits from git gc: %w", err)
	}
	if !cause.IsMessage && !cause.Destructive && time.Since(saved.Seen) < time.Hour {
		return saved, nil
	}
	saved.addCause(cause)
	saved.Seen = time.Now().UTC()
	saved.Record = o.store.branchRecord(ctx, present.Branch)
	return saved, checkpointFormat.Save(o.recordPath(saved.ID), saved)
}

// save writes the bytes, the delta, the hold and last the record. What a failure leaves, the next collection deletes.
func (o *OpenSeries) save(ctx context.Context, present *Reading, previous earlier, cause Cause) (Checkpoint, error) {
	saver := o.newSaver(previous.delta.Contents)
	defer func() { o.noteGrowth(saver.added) }()
	var index indexDelta
	var record *state.Branch
	var comparing errgroup.Group
	comparing.Go(func() error {
		record = o.store.branchRecord(ctx, present.Branch)
		return nil
	})
	comparing.Go(func() (err error) {
		index, err = present.compareIndex(ctx, previous.delta)
		return err
	})
	err := saver.saveFiles(ctx, present)
	if err := errors.Join(err, comparing.Wait()); err != nil {
		return Checkpoint{}, err
	}
	if err := saver.saveBlobs(ctx, present.git, index.StagedBlobs); err != nil {
		return Checkpoint{}, fmt.Errorf("save what is staged: %w", err)
	}
	o.store.step("bytes saved")

	saved := o.newRecord(present, cause)
	saved.Record = record
	saved.Follows = previous.ID
	if saved.Delta, err = saver.saveDelta(newDelta(&present.State, index)); err != nil {
		return Checkpoint{}, fmt.Errorf("save the list of files: %w", err)
	}
	o.store.step("described")
	if err := present.hold(ctx, saved, saver.findPointers(index.StagedBlobs)); err != nil {
		return Checkpoint{}, fmt.Errorf("keep its commits from git gc: %w", err)
	}
	o.store.step("held")
	return saved, checkpointFormat.Save(o.recordPath(saved.ID), saved)
}

// branchRecord returns a branch's record, which is empty if it has none. After an error it returns nil, since the files matter more.
func (s Store) branchRecord(ctx context.Context, branch string) *state.Branch {
	if branch == "" {
		return nil
	}
	settings, err := s.Repo.BranchConfig(ctx)
	if err != nil {
		return nil
	}
	id := settings[branch].Get(state.BranchIDKey)
	if id == "" {
		return new(state.Branch)
	}
	record, err := s.Holds.State.Branch(id)
	if err != nil {
		return nil
	}
	return &record
}

// newRecord returns the entry for a checkpoint of the present.
func (o *OpenSeries) newRecord(present *Reading, cause Cause) Checkpoint {
	now := time.Now().UTC()
	saved := Checkpoint{Seen: now, Digest: present.digest(), Manifest: rescue.Manifest{
		ID: o.nextID(), Kind: rescue.Checkpoint, Name: o.checkout.Name, At: now, Cause: cause.Text,
		Head: present.Head, Branch: present.Branch, Tip: present.Tip, Detached: present.Detached,
		SlugSeed: o.checkout.SlugSeed,
	}}
	saved.addCause(cause)
	saved.UndonePaths = cause.UndonePaths
	o.nameObjects(&saved, present.Paused, present.named)
	return saved
}

// nextID returns an id that sorts after all others, even if the clock was set back.
// Its short form is unique in the series, and cannot be read as an age.
func (o *OpenSeries) nextID() string {
	ids, _ := o.ids()
	at := time.Now()
	if len(ids) > 0 {
		if afterNewest := state.TimeOf(ids[len(ids)-1]).Add(time.Millisecond); afterNewest.After(at) {
			at = afterNewest
		}
	}
	for {
		id := state.IDAt(at)
		_, isAge := parseAge(state.ShortID(id))
		if !isAge && !slices.ContainsFunc(ids, func(other string) bool { return state.ShortID(other) == state.ShortID(id) }) {
			return id
		}
	}
}
