package operations

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/operations/guard"
	"github.com/activework/activework/internal/problem"
)

// advance is the intent to fast-forward trunk where it is checked out.
type advance struct {
	Branch string `json:"branch"`
	Old    string `json:"old"`
	New    string `json:"new"`
	Path   string `json:"path"`
}

// advanceTrunk moves trunk, and the files of the checkout that is on it.
func (w *Workspace) advanceTrunk(ctx context.Context, a *advance, reason string) error {
	w.step("verified")
	err := w.change(ctx, func(tx *tx) error {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		return tx.advance(context.WithoutCancel(ctx), a, reason)
	})
	if err != nil || a.Path == "" {
		return err
	}
	g, done := interruptible(ctx, w.repo.In(a.Path))
	defer done()
	if err := g.PostMerge(ctx); err != nil {
		w.log.Warn("the post-merge hook failed: " + err.Error())
	}
	return nil
}

func (tx *tx) advance(ctx context.Context, a *advance, reason string) error {
	repo := tx.w.repo
	if now, err := repo.Commit(ctx, git.Heads+a.Branch); err != nil {
		return err
	} else if now != a.Old {
		return errTrunkMoved
	}
	t, err := tx.trunkCheckout(ctx, a.Branch)
	if err != nil {
		return err
	}
	if t == nil {
		return repo.UpdateRefs(ctx, reason, git.RefUpdate{Name: git.Heads + a.Branch, Old: a.Old, New: a.New})
	}
	a.Path = t.Path
	begun, err := tx.record(intent{Advance: a})
	if err != nil {
		return err
	}
	defer begun.Leave()
	err = tx.fastForward(ctx, t, a, reason)
	if failure, ok := errors.AsType[*git.Error](err); ok && failure.Code < 0 { // A signal hit it midway.
		err = alsoFailed(err, tx.resumeAdvance(ctx, a))
	}
	switch now, _ := repo.Commit(ctx, git.Heads+a.Branch); {
	case now == a.New:
		err = nil
	case now != a.Old || err == nil || errors.Is(err, errTrunkMoved):
		err = errTrunkMoved
	default:
		err = problem.New(problem.Failed, problem.LocalChanges, "%s was not moved, to keep what is in %s: %s", a.Branch, t.Path, strings.Join(strings.Fields(err.Error()), " "))
	}
	return alsoFailed(err, begun.Done())
}

// fastForward waits a little for another git command in the checkout. That may
// be a switch of branch, so HEAD is read again before every try.
func (tx *tx) fastForward(ctx context.Context, t *tree, a *advance, reason string) error {
	repo := tx.w.repo
	for deadline := time.Now().Add(3 * time.Second); ; time.Sleep(100 * time.Millisecond) {
		patient := time.Now().Before(deadline)
		if disk.Exists(filepath.Join(t.Admin, "index.lock")) && patient {
			for disk.Exists(filepath.Join(t.Admin, "index.lock")) && time.Now().Before(deadline) {
				time.Sleep(10 * time.Millisecond)
			}
			continue // A switch moves HEAD just after it frees the index.
		}
		now := git.Worktree{Admin: t.Admin, Main: t.Main}
		if err := repo.ReadHead(ctx, &now); err != nil || now.Branch != a.Branch {
			return cmp.Or(err, errTrunkMoved)
		}
		err := repo.Pinned(t.Admin, t.Path).FastForward(ctx, a.New, reason)
		if err == nil || !strings.Contains(err.Error(), "index.lock") || !patient {
			return err
		}
	}
}

// trunkCheckout returns the worktree that is on trunk, or nil, if it may be moved.
func (v *view) trunkCheckout(ctx context.Context, trunk string) (*tree, error) {
	users, err := branchUsers(v.registry())
	i := slices.IndexFunc(v.all(), func(t *tree) bool { return t.Path == users[trunk] })
	if i < 0 {
		return nil, err
	}
	t := v.all()[i]
	paused, err := v.w.repo.Paused(ctx, t.Admin)
	if err == nil && paused != "" {
		err = problem.New(problem.Failed, guard.InProgress, "%s cannot move during the %s in %s: finish or abort it first", trunk, paused, t.Path)
	}
	if err != nil {
		return nil, err
	}
	return t, v.usable(t)
}

// resumeAdvance completes a fast-forward that was killed while it wrote files.
// It does so only if each of those files is the old version, the new one, or
// not written yet; anything else is someone's edit, and all is left alone.
func (tx *tx) resumeAdvance(ctx context.Context, a *advance) error {
	repo := tx.w.repo
	t, _ := tx.trunkCheckout(ctx, a.Branch)
	if now, err := repo.Commit(ctx, git.Heads+a.Branch); now != a.Old || t == nil || t.Path != a.Path {
		return err
	}
	g := repo.Pinned(t.Admin, t.Path)
	var before, after []git.IndexEntry
	var paths, gone []string
	err := repo.Diffs(ctx, []git.Span{{From: a.Old, To: a.New}}, func(_ int, c git.Change) {
		if paths = append(paths, c.Path); c.Old.Mode != git.ModeAbsent {
			before = append(before, git.IndexEntry{Path: c.Path, Mode: c.Old.Mode, OID: c.Old.OID})
		}
		if c.New.Mode != git.ModeAbsent {
			after = append(after, git.IndexEntry{Path: c.Path, Mode: c.New.Mode, OID: c.New.OID})
		} else {
			gone = append(gone, c.Path)
		}
	})
	isOld, errOld := matching(ctx, g, before)
	isNew, errNew := matching(ctx, g, after)
	stagedOld, errStagedOld := g.StagedSince(ctx, a.Old)
	stagedNew, errStagedNew := g.StagedSince(ctx, a.New)
	if err := errors.Join(err, errOld, errNew, errStagedOld, errStagedNew); err != nil {
		return err
	}
	for _, path := range paths {
		info, err := os.Lstat(filepath.Join(t.Path, path))
		edited := err == nil && info.Size() > 0 && !isOld[path] && !isNew[path]
		if edited || slices.Contains(stagedOld, path) && slices.Contains(stagedNew, path) {
			tx.w.log.Warn("a merge into "+a.Branch+" was interrupted, and may have changed some files", problem.Shell("look", "git", "-C", t.Path, "status"))
			return nil
		}
	}
	// Git knows no path that is neither in the index nor in the new commit.
	paths = slices.DeleteFunc(paths, func(path string) bool { return slices.Contains(gone, path) && !slices.Contains(stagedNew, path) })
	if len(paths) > 0 {
		if err := g.Overwrite(ctx, a.New, paths); err != nil {
			return err
		}
	}
	return repo.UpdateRefs(ctx, "merge: finished after an interruption", git.RefUpdate{Name: git.Heads + a.Branch, Old: a.Old, New: a.New})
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
