package swap

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// apply carries a plan out, or takes back the part that was done. It works the same
// for a new plan and for a plan that a crash has interrupted at any point.
func (s swapper) apply(ctx context.Context, p *plan) error {
	failure := lockIndex(ctx, p.Admin)
	if failure == nil {
		s.step("index locked")
		failure = s.forward(ctx, p)
	}
	err := s.completeOrTakeBack(ctx, p, failure)
	if err == nil {
		err = disk.Remove(planPath(p.Admin))
	}
	return errors.Join(failure, err, unlockIndex(p.Admin))
}

// completeOrTakeBack completes the move if the branch has moved, and otherwise takes the files back.
func (s swapper) completeOrTakeBack(ctx context.Context, p *plan, failure error) error {
	if failure == nil {
		return s.complete(ctx, p)
	}
	tip, err := s.Repo.ResolveCommit(ctx, git.Heads+p.Branch)
	switch {
	case err != nil:
		return err
	case tip != p.Head.To:
		return p.takeBack()
	case errors.Is(failure, ErrMoved): // The branch has arrived, and the user has gone on from there.
		return nil
	}
	return errors.New("the branch has moved, but not its index")
}

// readyIndex is the new index, once all the files are in place.
func (p *plan) readyIndex() string { return filepath.Join(workDir(p.Admin), "ready-index") }

// forward builds the new index, moves the files, and then moves the branch.
func (s swapper) forward(ctx context.Context, p *plan) error {
	g := s.Repo.Pinned(p.Admin, p.Path)
	tip, err := s.tipIfCheckedOut(ctx, p.Move)
	if err != nil {
		return err
	}
	if tip != p.Head.From && tip != p.Head.To {
		return ErrMoved
	}
	// The new index is built again after a crash, since someone may have staged something meanwhile.
	index := filepath.Join(workDir(p.Admin), "index")
	alreadyMoved := tip == p.Head.To && disk.Exists(p.readyIndex())
	if tip == p.Head.To && !alreadyMoved {
		return nil
	}
	if err := s.switchIndex(ctx, p.Move, index); err != nil {
		return err
	}
	if err := g.WithIndex(index).MarkSkipWorktree(ctx, asStrings(p.Skipped)); err != nil {
		return err
	}
	if !alreadyMoved {
		if err := s.moveFiles(p); err != nil {
			return err
		}
	}
	_ = g.WithIndex(index).RefreshIndex(ctx) // Only speeds up the next status.
	if err := os.Rename(index, p.readyIndex()); err != nil || alreadyMoved {
		return err
	}
	s.step("files moved")
	return s.moveBranch(ctx, p)
}

func (s swapper) moveBranch(ctx context.Context, p *plan) error {
	update := git.RefUpdate{Name: git.Heads + p.Branch, Old: p.Head.From, New: p.Head.To}
	g := s.Repo.PinnedWithHooks(p.Admin, p.Path)
	if p.NoHooks {
		g = g.WithoutHooks()
	}
	// People and post-merge hooks expect the old commit in ORIG_HEAD.
	original := git.RefUpdate{Name: "ORIG_HEAD", New: p.Head.From, FromAnywhere: true}
	if failure := g.UpdateRefs(ctx, p.Reason, update, original); failure != nil {
		// Git may have been killed once it had done the work.
		switch tip, err := s.Repo.ResolveCommit(ctx, update.Name); {
		case err != nil || tip == p.Head.From:
			return errors.Join(failure, err)
		case tip != p.Head.To:
			return ErrMoved
		}
	}
	s.step("branch moved")
	return nil
}

// tipIfCheckedOut returns the branch's commit, or ErrMoved if the checkout has gone on to something else.
func (s swapper) tipIfCheckedOut(ctx context.Context, move Move) (string, error) {
	now := git.Worktree{Admin: move.Admin}
	if err := s.Repo.ReadHead(ctx, &now); err != nil {
		return "", err
	}
	paused, err := s.Repo.PausedOperation(ctx, move.Admin)
	if err != nil {
		return "", err
	}
	if now.Branch != move.Branch || paused != "" {
		return "", ErrMoved
	}
	return s.Repo.ResolveCommit(ctx, git.Heads+move.Branch)
}

// complete does what follows the move of the branch.
func (s swapper) complete(ctx context.Context, p *plan) error {
	if err := os.Rename(p.readyIndex(), filepath.Join(p.Admin, "index")); err != nil && !disk.Absent(err) {
		return err
	}
	s.step("index replaced")
	p.tidyFolders(ctx)
	return nil
}

func asStrings(paths [][]byte) []string {
	converted := make([]string, len(paths))
	for i, path := range paths {
		converted[i] = string(path)
	}
	return converted
}
