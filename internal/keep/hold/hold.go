// Package hold keeps git objects, and the LFS content that they stand for, from
// being pruned, without giving them a ref that a push could send.
//
// Start reading at Store.Add and Store.Release.
package hold

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/activework/activework/internal/keep/lfs"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// Kind is what a hold is for.
type Kind string

// The kinds of hold.
const (
	Rescue  Kind = "rescue"
	History Kind = "history"
	// Checkpoints is the hold that all of one user's checkpoints on the same commits share.
	Checkpoints Kind = "checkpoints"
)

// Label names a hold. Save the rescue or history before making its hold:
// upkeep releases any hold whose label names nothing.
type Label struct {
	Kind Kind
	ID   string
}

func (l Label) String() string { return string(l.Kind) + " " + l.ID }

// Store is one repository's holds.
type Store struct {
	Repo  *git.Repo
	State state.Store
}

// LFSDir is the folder with the LFS content of all holds.
func (s Store) LFSDir() string { return filepath.Join(s.State.Dir, "lfs") }

func (s Store) lfsDirOf(label Label) string { return filepath.Join(s.LFSDir(), label.String()) }

// Add holds some objects, and returns the commit from which they are reachable.
// Shared lists commits, such as trunk's, whose LFS content needs no keeping.
func (s Store) Add(ctx context.Context, label Label, objects []git.Object, shared []string) (string, error) {
	var content lfs.Store
	var contentErr error
	var opening sync.WaitGroup
	opening.Go(func() { content, contentErr = lfs.Open(ctx, s.Repo) })
	defer opening.Wait()

	commit, err := s.Repo.CommitReaching(ctx, objects, "activework "+label.String(), time.Now().Unix())
	if err != nil {
		return "", err
	}
	if err := s.HoldCommit(ctx, label, commit); err != nil {
		return "", err
	}
	opening.Wait()
	if contentErr != nil {
		return "", contentErr
	}
	if err := content.Keep(ctx, git.ObjectRange{From: []string{commit}, Not: shared, NotRemotes: true}, s.lfsDirOf(label)); err != nil {
		return "", fmt.Errorf("keep the LFS content: %w", err)
	}
	return commit, nil
}

// HoldCommit holds one commit, usually a commit that Add has returned earlier.
func (s Store) HoldCommit(ctx context.Context, label Label, commit string) error {
	return s.inTurn(ctx, func() error { return s.Repo.Hold(ctx, label.String(), commit) })
}

// KeepLFS adds LFS content to a hold: that of some pointers, and that of a commit's history unless a remote has it.
// The commit may be "".
func (s Store) KeepLFS(ctx context.Context, label Label, commit string, pointers []lfs.Pointer) error {
	content, err := lfs.Open(ctx, s.Repo)
	if err == nil && commit != "" {
		err = content.Keep(ctx, git.ObjectRange{From: []string{commit}, NotRemotes: true}, s.lfsDirOf(label))
	}
	if err == nil {
		err = content.KeepPointers(pointers, s.lfsDirOf(label))
	}
	if err != nil {
		return fmt.Errorf("keep the LFS content: %w", err)
	}
	return nil
}

// ShareLFS gives one hold the LFS content of another.
func (s Store) ShareLFS(from, to Label) error { return lfs.LinkAll(s.lfsDirOf(from), s.lfsDirOf(to)) }

// PutBackLFS puts a hold's LFS content back where git looks for it.
func (s Store) PutBackLFS(ctx context.Context, label Label) error {
	if !disk.Exists(s.lfsDirOf(label)) {
		return nil
	}
	content, err := lfs.Open(ctx, s.Repo)
	if err != nil {
		return err
	}
	if err := content.PutBack(s.lfsDirOf(label)); err != nil {
		return fmt.Errorf("put the LFS content back: %w", err)
	}
	return nil
}

// List returns the commit of each hold.
func (s Store) List(ctx context.Context) (map[Label]string, error) {
	entries, err := s.Repo.Holds(ctx)
	commits := map[Label]string{}
	for _, entry := range entries {
		commits[parse(entry.Message)] = entry.OID
	}
	return commits, err
}

func parse(label string) Label {
	kind, id, _ := strings.Cut(label, " ")
	return Label{Kind(kind), id}
}

// Release lets go of the holds that are no longer needed. Git deletes their
// objects in its own time. A hold of a kind that a later release added stays.
func (s Store) Release(ctx context.Context, needed func(Label) bool) error {
	return s.release(ctx, []Kind{Rescue, History, Checkpoints}, needed)
}

// ReleaseKind is Release for the holds of one kind.
func (s Store) ReleaseKind(ctx context.Context, kind Kind, needed func(Label) bool) error {
	return s.release(ctx, []Kind{kind}, needed)
}

func (s Store) release(ctx context.Context, kinds []Kind, needed func(Label) bool) error {
	wanted := func(text string) bool {
		label := parse(text)
		return !slices.Contains(kinds, label.Kind) || needed(label)
	}
	return s.inTurn(ctx, func() error {
		if err := s.Repo.DropHolds(ctx, wanted); err != nil {
			return err
		}
		labels, err := disk.List(s.LFSDir())
		for _, label := range slices.DeleteFunc(labels, wanted) {
			err = errors.Join(err, disk.RemoveTree(filepath.Join(s.LFSDir(), label)))
		}
		return err
	})
}

// inTurn calls do in the holds queue, so that no other process changes the holds meanwhile.
func (s Store) inTurn(ctx context.Context, do func() error) error {
	turn, err := s.State.WaitTurn(ctx, state.HoldsQueue, nil)
	if err != nil {
		return err
	}
	defer turn.End()
	return do()
}
