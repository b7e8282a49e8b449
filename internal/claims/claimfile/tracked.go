package claimfile

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/yamldoc"
)

// A claims file may be committed. A claim that the committed copy lacks is "live", and must stay out
// of commits, so we hide the file from git with the skip-worktree bit. The bit also blocks commits and
// pulls of the file, so we clear it as soon as no claim is live.
//
// In a sparse checkout git clears skip-worktree by itself, so we use assume-unchanged there.

// How long to wait for another git command to let go of the index.
const (
	indexTimeout    = 3 * time.Second
	indexRetryDelay = 25 * time.Millisecond
)

// Visibility is how git sees a tracked claims file.
type Visibility struct {
	Tracked bool
	// Differs is set when the file is not the committed copy.
	Differs bool
	// Live is set when it has a claim that the committed copy lacks.
	Live bool
	// Hidden is set when the file is marked skip-worktree or assume-unchanged. Bit says which.
	Hidden bool
	Bit    string
	// Rel is the file's path in the checkout.
	Rel   string
	entry git.IndexEntry
}

// Visibility checks the file against the main checkout's index.
func (s Store) Visibility(ctx context.Context) (Visibility, error) {
	path := s.Path()
	entry, err := s.indexEntry(ctx, path)
	if err != nil {
		return Visibility{}, err
	}
	if entry == nil {
		return Visibility{}, nil
	}
	if outside, err := s.isOutsideSparseSet(ctx, path, *entry); outside || err != nil {
		return Visibility{}, err
	}
	committed, err := s.committedCopy(ctx, *entry)
	if err != nil {
		return Visibility{}, err
	}
	bit := "skip-worktree"
	if !entry.SkipWorktree {
		bit = "assume-unchanged"
	}
	// A missing or unreadable file compares as empty. Load is what reports damage.
	current, _ := yamldoc.ReadFile(path)
	live := true
	if present, err := parse(current); err == nil {
		live = present.hasClaimsNotIn(committed)
	}
	return Visibility{
		Live:    live,
		Tracked: true,
		Differs: !bytes.Equal(committed, current),
		Hidden:  entry.SkipWorktree || entry.AssumeUnchanged,
		Bit:     bit,
		Rel:     entry.Path,
		entry:   *entry,
	}, nil
}

// isOutsideSparseSet reports whether a sparse checkout has left a tracked file out.
func (s Store) isOutsideSparseSet(ctx context.Context, path string, entry git.IndexEntry) (bool, error) {
	if !entry.SkipWorktree || disk.Exists(path) {
		return false, nil
	}
	sparse, err := s.repo.IsSparse(ctx)
	if err != nil {
		return false, fmt.Errorf("check whether the main checkout is sparse: %w", err)
	}
	return sparse, nil
}

// Reconcile hides a tracked file from git if it has live claims, and unhides it otherwise.
func (s Store) Reconcile(ctx context.Context) error {
	seen, err := s.Visibility(ctx)
	if err != nil {
		return err
	}
	if !seen.Tracked {
		return nil
	}
	if seen.Live {
		return changeIndex(ctx, seen.entry, s.hide)
	}
	return changeIndex(ctx, seen.entry, s.unhide)
}

// saveTracked writes a tracked file, and hides it if it has live claims. If it
// says the same as the committed copy, that copy is written instead.
func (s Store) saveTracked(ctx context.Context, path string, entry git.IndexEntry, f *File) error {
	committed, err := s.committedCopy(ctx, entry)
	if err != nil {
		return err
	}
	outside, err := s.isOutsideSparseSet(ctx, path, entry)
	if err != nil {
		return err
	}
	if outside {
		f = f.mergeInto(committed)
	}
	original, err := parse(committed)
	switch {
	case err == nil && f.saysTheSame(original):
		err = s.writeBytes(path, committed)
	case f.hasClaimsNotIn(committed):
		if err := changeIndex(ctx, entry, s.hide); err != nil {
			return err
		}
		return s.writeFile(path, f)
	default:
		err = s.writeFile(path, f)
	}
	if err != nil {
		return err
	}
	// The claims are saved by now. If git's index stays busy, doctor clears the bit.
	_ = changeIndex(ctx, entry, s.unhide)
	return nil
}

// mergeInto parses the committed copy and adds these claims to it. If the copy does not parse, it returns f.
func (f *File) mergeInto(text []byte) *File {
	other, err := parse(text)
	if err != nil {
		return f
	}
	for _, claim := range f.claims {
		other.Put(claim.InPlaceOf(Claim{}))
	}
	return other
}

// committedCopy returns the file as a checkout would write it.
func (s Store) committedCopy(ctx context.Context, entry git.IndexEntry) ([]byte, error) {
	data, err := s.repo.CheckedOut(ctx, entry.OID, entry.Path)
	if err != nil {
		return nil, fmt.Errorf("read the committed copy of %s: %w", entry.Path, err)
	}
	return data, nil
}

// indexEntry returns the file's entry in the main checkout's index, or nil if
// it is not tracked.
func (s Store) indexEntry(ctx context.Context, path string) (*git.IndexEntry, error) {
	rel, inside := disk.Below(s.repo.Root, disk.Real(path))
	if s.repo.Bare || !inside {
		return nil, nil
	}
	rel = filepath.ToSlash(rel)
	if s.surelyUntracked(rel) {
		return nil, nil
	}
	found, err := s.repo.Index(ctx, rel)
	if err != nil {
		return nil, fmt.Errorf("check whether %s is tracked: %w", rel, err)
	}
	if len(found) == 0 {
		return nil, nil
	}
	return &found[0], nil
}

// surelyUntracked answers the usual case from the index file, without starting git.
func (s Store) surelyUntracked(rel string) bool {
	const sha1Length = 40 // With another hash, IndexOutline reports false.
	outline, ok := git.IndexOutline(s.repo.Common, sha1Length)
	if !ok {
		return false
	}
	return !slices.ContainsFunc(outline, func(entry git.IndexEntry) bool { return entry.Path == rel })
}

// changeIndex applies hide or unhide to the file's index entry. It tries again for a while,
// because another git command may have locked the index.
func changeIndex(ctx context.Context, entry git.IndexEntry, change func(context.Context, git.IndexEntry) error) error {
	deadline := time.Now().Add(indexTimeout)
	for {
		err := change(ctx, entry)
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("keep live claims out of commits: %w", err)
		}
		time.Sleep(indexRetryDelay)
	}
}

// hide prefers skip-worktree, which also keeps the file through "git reset --hard".
func (s Store) hide(ctx context.Context, entry git.IndexEntry) error {
	sparse, err := s.repo.IsSparse(ctx)
	switch {
	case err != nil:
		return err
	case sparse && !entry.AssumeUnchanged:
		return s.repo.SetAssumeUnchanged(ctx, entry.Path, true)
	case !sparse && !entry.SkipWorktree:
		return s.repo.SetSkipWorktree(ctx, entry.Path, true)
	}
	return nil
}

// unhide clears both bits, since the checkout may have become sparse or full since the file was hidden.
func (s Store) unhide(ctx context.Context, entry git.IndexEntry) error {
	if entry.AssumeUnchanged {
		if err := s.repo.SetAssumeUnchanged(ctx, entry.Path, false); err != nil {
			return err
		}
	}
	if entry.SkipWorktree {
		return s.repo.SetSkipWorktree(ctx, entry.Path, false)
	}
	return nil
}

// Committed returns the claims in the committed copy of a tracked file.
func (s Store) Committed(ctx context.Context) ([]Claim, error) {
	entry, err := s.indexEntry(ctx, s.Path())
	if entry == nil {
		return nil, err
	}
	committed, err := s.committedCopy(ctx, *entry)
	if err != nil {
		return nil, err
	}
	original, _ := parse(committed) // A copy that does not parse has no claims.
	if original == nil {
		return nil, nil
	}
	return original.claims, nil
}
