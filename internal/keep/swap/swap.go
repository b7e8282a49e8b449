// Package swap moves a branch, and the checkout that is on it, to another
// commit: all of it, or none.
//
// The slow and risky work comes first, and does not touch the checkout: the new files
// are written aside. Then the files are renamed into place, which can be taken back.
// Moving the branch comes last, and is the point of no return.
//
// Start reading at Run. A rewind, in rewind.go, takes a checkout to a checkpoint in the same way.
package swap

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/tempdir"
	"github.com/activework/activework/internal/sys/text"
)

// Move describes the change.
type Move struct {
	// Admin is the checkout's git directory, and Path its folder.
	Admin  string `json:"admin"`
	Path   string `json:"path"`
	Branch string `json:"branch"`
	// Head is the move of the branch. Index and Files are pairs of commits that show how the
	// index and the files change. A path that is the same in both commits is left alone.
	Head  Span `json:"head"`
	Index Span `json:"index"`
	Files Span `json:"files"`
	// Reason goes into the reflog.
	Reason string `json:"reason"`
	// NoHooks is set if the checkout's files may be a stranger's.
	NoHooks bool `json:"no_hooks,omitempty"`
}

// Span is a step from one commit to another.
type Span struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Forward returns the move that a fast-forward makes.
func Forward(checkout git.Worktree, from, to, reason string) Move {
	span := Span{From: from, To: to}
	return Move{Admin: checkout.Admin, Path: checkout.Path, Branch: checkout.Branch, Head: span, Index: span, Files: span, Reason: reason}
}

// ErrMoved means that the branch or the checkout is no longer where the move starts.
var ErrMoved = errors.New("the branch or its checkout keeps moving")

// Obstacles are the local changes and other files that a move would overwrite.
type Obstacles struct{ Paths []string }

func (o *Obstacles) Error() string { return "it would overwrite " + text.FirstFew(o.Paths) }

// swapper makes moves in one repository.
type swapper struct {
	Repo *git.Repo
	// step is called between the steps that a crash can separate.
	step func(name string)
}

// workDir is the folder for a move's plan and new index. The files go there too, if it is on the checkout's filesystem.
func workDir(admin string) string { return filepath.Join(admin, "activework-swap") }

// dirInCheckout is the folder for the files if the checkout is on another filesystem than workDir.
func dirInCheckout(path string) string { return filepath.Join(path, ".aw-swap") }

// Begin marks a checkout as about to be moved. Only one move may be under way in it.
func Begin(admin, path string) error {
	if err := Finish(admin, path); err != nil {
		return err
	}
	return disk.Mkdir(workDir(admin), 0o777)
}

// Finish deletes what a move has put aside.
func Finish(admin, path string) error {
	if err := disk.Remove(planPath(admin)); err != nil { // No plan may outlast a part of its files.
		return err
	}
	return errors.Join(disk.RemoveTree(dirInCheckout(path)), disk.RemoveTree(workDir(admin)))
}

// GiveUp is Finish for a move that was interrupted, and whose checkout has lost its folder since.
func GiveUp(admin, path string) error { return errors.Join(unlockIndex(admin), Finish(admin, path)) }

// Check returns the *Obstacles to a move, if there are any. It changes nothing.
func Check(ctx context.Context, repo *git.Repo, move Move) error {
	s := swapper{Repo: repo}
	if _, err := s.plan(ctx, move); err != nil {
		return err
	}
	temp, err := tempdir.New()
	if err != nil {
		return err
	}
	defer temp.Remove()
	return s.switchIndex(ctx, move, filepath.Join(temp.Path, "index"))
}

// Run makes a move, after Begin. After an error the checkout is as it was, unless the move is half done.
func Run(ctx context.Context, w *workspace.Workspace, move Move) error {
	if err := AwaitIndex(ctx, move.Admin); err != nil {
		return err
	}
	p, err := prepare(ctx, w, move)
	if interrupt := context.Cause(ctx); interrupt != nil {
		return interrupt
	}
	if err != nil {
		return err
	}
	w.Step("files staged")
	if err := planFormat.Save(planPath(move.Admin), *p); err != nil {
		return err
	}
	return swapper{Repo: w.Repo, step: w.Step}.apply(context.WithoutCancel(ctx), p)
}

// prepare does the part that a signal may interrupt.
func prepare(ctx context.Context, w *workspace.Workspace, move Move) (*plan, error) {
	repo := *w.Repo
	var done func()
	repo.Git, done = workspace.Interruptible(ctx, repo.Git)
	defer done()
	s := swapper{Repo: &repo}
	tip, err := s.tipIfCheckedOut(ctx, move)
	if err != nil {
		return nil, err
	}
	if tip != move.Head.From {
		return nil, ErrMoved
	}
	p, err := s.plan(ctx, move)
	if err != nil {
		return nil, err
	}
	return p, s.stage(ctx, p)
}

// Resume finishes a move whose process died, or takes it back.
func Resume(ctx context.Context, w *workspace.Workspace, admin string) error {
	p, planned, err := planFormat.Load(planPath(admin))
	if !planned {
		return err
	}
	return swapper{Repo: w.Repo, step: w.Step}.apply(ctx, &p)
}

// HasBegun reports whether a checkout is between Begin and Finish.
func HasBegun(admin string) bool { return disk.Exists(workDir(admin)) }

// IsHalfDone reports whether a move has stopped between the old state and the new, and needs Resume.
func IsHalfDone(admin string) bool { return disk.Exists(planPath(admin)) }
