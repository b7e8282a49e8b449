package txn

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/journal"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/snapshot"
)

// ErrTrunkMoved means that a merge must be prepared again.
var ErrTrunkMoved = errors.New("trunk keeps moving")

// Advance moves trunk, and the files of the checkout that is on it. It sets
// intent.Path to that checkout, if there is one.
func (tx *Tx) Advance(ctx context.Context, intent *journal.AdvanceIntent, reason string) error {
	repo := tx.w.Repo
	now, err := repo.Commit(ctx, git.Heads+intent.Branch)
	if err != nil {
		return err
	}
	if now != intent.Old {
		return ErrTrunkMoved
	}
	tree, err := tx.checkoutOf(ctx, intent.Branch)
	if err != nil {
		return err
	}
	if tree == nil {
		return repo.UpdateRefs(ctx, reason, git.RefUpdate{Name: git.Heads + intent.Branch, Old: intent.Old, New: intent.New})
	}
	intent.Path = tree.Path
	entry, err := tx.record(journal.Intent{Advance: intent})
	if err != nil {
		return err
	}
	defer entry.Leave()
	err = tx.fastForward(ctx, tree, intent, reason)
	if git.Killed(err) {
		err = errors.Join(err, tx.resumeAdvance(ctx, intent))
	}
	return errors.Join(tx.explainAdvance(ctx, intent, err), entry.Done())
}

// explainAdvance says what came of a fast-forward, from where trunk is now.
func (tx *Tx) explainAdvance(ctx context.Context, intent *journal.AdvanceIntent, failure error) error {
	now, err := tx.w.Repo.Commit(ctx, git.Heads+intent.Branch)
	switch {
	case err != nil:
		return err
	case now == intent.New:
		return nil
	case now != intent.Old || failure == nil || errors.Is(failure, ErrTrunkMoved):
		return ErrTrunkMoved
	}
	return problem.New(problem.Failed, problem.LocalChanges, "%s was not moved, to keep what is in %s: %s", intent.Branch, intent.Path, problem.Summary(failure))
}

// fastForward waits a little for another git command in the checkout. That may
// be a switch of branch, so HEAD is read again before every try.
func (tx *Tx) fastForward(ctx context.Context, tree *snapshot.Tree, intent *journal.AdvanceIntent, reason string) error {
	repo := tx.w.Repo
	indexLock := filepath.Join(tree.Admin, "index.lock")
	for deadline := time.Now().Add(3 * time.Second); ; time.Sleep(100 * time.Millisecond) {
		patient := time.Now().Before(deadline)
		if disk.Exists(indexLock) && patient {
			for disk.Exists(indexLock) && time.Now().Before(deadline) {
				time.Sleep(10 * time.Millisecond)
			}
			continue // A switch moves HEAD just after it frees the index.
		}
		now := git.Worktree{Admin: tree.Admin, Main: tree.Main}
		if err := repo.ReadHead(ctx, &now); err != nil {
			return err
		}
		if now.Branch != intent.Branch {
			return ErrTrunkMoved
		}
		err := repo.Pinned(tree.Admin, tree.Path).FastForward(ctx, intent.New, reason)
		if !git.IndexBusy(err) || !patient {
			return err
		}
	}
}

// checkoutOf returns the worktree that is on a branch, or nil. It refuses one whose files must not change.
func (tx *Tx) checkoutOf(ctx context.Context, branch string) (*snapshot.Tree, error) {
	users, err := tx.BranchUsers()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(tx.AllTrees(), func(tree *snapshot.Tree) bool { return tree.Path == users[branch] })
	if i < 0 {
		return nil, nil
	}
	tree := tx.AllTrees()[i]
	paused, err := tx.w.Repo.Paused(ctx, tree.Admin)
	if err != nil {
		return nil, err
	}
	if paused != "" {
		return nil, problem.New(problem.Failed, problem.InProgress, "%s cannot move during the %s in %s: finish or abort it first", branch, paused, tree.Path)
	}
	return tree, tx.CheckUsable(tree)
}

// resumeAdvance completes a fast-forward that was killed while it wrote files.
// It does so only if each of those files is the old version, the new one, or
// not written yet. Anything else is someone's edit, and all is left alone.
func (tx *Tx) resumeAdvance(ctx context.Context, intent *journal.AdvanceIntent) error {
	repo := tx.w.Repo
	tree, _ := tx.checkoutOf(ctx, intent.Branch)
	now, err := repo.Commit(ctx, git.Heads+intent.Branch)
	if now != intent.Old || tree == nil || tree.Path != intent.Path {
		return err
	}
	g := repo.Pinned(tree.Admin, tree.Path)
	var before, after []git.IndexEntry
	var paths, gone []string
	err = repo.Diffs(ctx, []git.Span{{From: intent.Old, To: intent.New}}, func(_ int, change git.Change) {
		paths = append(paths, change.Path)
		if change.Old.Mode != git.ModeAbsent {
			before = append(before, git.IndexEntry{Path: change.Path, Mode: change.Old.Mode, OID: change.Old.OID})
		}
		if change.New.Mode != git.ModeAbsent {
			after = append(after, git.IndexEntry{Path: change.Path, Mode: change.New.Mode, OID: change.New.OID})
		} else {
			gone = append(gone, change.Path)
		}
	})
	isOld, errOld := matching(ctx, g, before)
	isNew, errNew := matching(ctx, g, after)
	stagedOld, errStagedOld := g.StagedSince(ctx, intent.Old)
	stagedNew, errStagedNew := g.StagedSince(ctx, intent.New)
	if err := errors.Join(err, errOld, errNew, errStagedOld, errStagedNew); err != nil {
		return err
	}
	for _, path := range paths {
		info, err := os.Lstat(filepath.Join(tree.Path, path))
		edited := err == nil && info.Size() > 0 && !isOld[path] && !isNew[path]
		if edited || slices.Contains(stagedOld, path) && slices.Contains(stagedNew, path) {
			tx.w.Log.Warn("a merge into "+intent.Branch+" was interrupted, and may have changed some files", problem.Shell("look", "git", "-C", tree.Path, "status"))
			return nil
		}
	}
	// Git knows no path that is neither in the index nor in the new commit.
	paths = slices.DeleteFunc(paths, func(path string) bool { return slices.Contains(gone, path) && !slices.Contains(stagedNew, path) })
	if len(paths) > 0 {
		if err := g.Overwrite(ctx, intent.New, paths); err != nil {
			return err
		}
	}
	return repo.UpdateRefs(ctx, "merge: finished after an interruption", git.RefUpdate{Name: git.Heads + intent.Branch, Old: intent.Old, New: intent.New})
}

// matching returns the paths whose files are exactly the entries.
func matching(ctx context.Context, g git.Git, entries []git.IndexEntry) (map[string]bool, error) {
	same := map[string]bool{}
	for _, entry := range entries {
		same[entry.Path] = true
	}
	differing, err := g.Differing(ctx, entries)
	for _, path := range differing {
		delete(same, path)
	}
	return same, err
}
