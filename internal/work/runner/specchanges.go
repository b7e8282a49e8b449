package runner

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/work/spec"
	"github.com/activework/activework/internal/work/task"
)

// WithSpecStatus corrects the state of an unlanded task whose spec has been cancelled, paused or rewritten since it ran.
func WithSpecStatus(t task.Task) task.Task {
	if t.Merged || t.Branch == "" || t.Status == task.InProgress {
		return t
	}
	s, found := spec.ReadAgain(t.Spec)
	switch {
	case !found || s.Status == spec.Completed:
	case s.Status == spec.Cancelled:
		t.Status = task.Cancelled
		t.Detail = "its spec is cancelled"
	case s.Status == spec.Paused:
		t.Status = task.Blocked
		t.Detail = s.PausedBecause
	case t.Status == task.Completed && !t.MatchesSpec(s.Hash()):
		t.Status = task.Pending
		t.Detail = "its spec has changed since it ran"
	}
	return t
}

// checkSpecStillOpen fails if the task's spec has been cancelled or paused since the run began.
func (a *attempt) checkSpecStillOpen() error {
	switch s, _ := spec.ReadAgain(a.Spec); s.Status {
	case spec.Cancelled:
		return errors.New("its spec was cancelled during the run")
	case spec.Paused:
		return errors.New(s.PausedBecause)
	}
	return nil
}

// An agent may write "status: done" in its own spec, through AW_SPEC, and then fail. So a done that is written while
// the task runs is ignored until the work has landed. A later edit of the spec is a person's, and counts at once.

// recordDoneStatus is for the end of an attempt. It records the spec's hash if the spec now says done.
func (a *attempt) recordDoneStatus() {
	a.MarkedDoneHash = ""
	if s, _ := spec.ReadAgain(a.Spec); s.Status == spec.Completed {
		a.MarkedDoneHash = s.Hash()
	}
}

// saysDoneTooEarly reports whether a spec has said done since its task ran, although the work has not landed.
func saysDoneTooEarly(s spec.Spec, t task.Task) bool {
	return s.Status == spec.Completed && s.Hash() == t.MarkedDoneHash && !t.Merged
}

// ignoreEarlyDone treats a job's spec as not done, if it says done too early.
func (r *run) ignoreEarlyDone(j *job) {
	if !saysDoneTooEarly(j.spec, j.Task) {
		return
	}
	j.spec.Status = spec.Open
	if j.Status != task.Completed {
		r.w.Log.Warn("the task " + j.ID + " did not complete, and its agent may have marked its spec done. To skip the task, edit the spec once more")
	}
}

// recordSpecEdit records the version of the spec that the task's commits have made, such as by ticking a box.
// Once that version lands, it must not look like a new request.
func (a *attempt) recordSpecEdit(ctx context.Context, v *view.View, worktree, start, tip string) error {
	path := disk.Real(a.Spec)
	checkout := v.CheckoutContaining(path)
	if checkout == nil || worktree == "" {
		return nil
	}
	rel, _ := disk.Below(checkout.Path, path)
	inWorktree, found := spec.ReadAgain(filepath.Join(worktree, rel))
	if !found || a.MatchesSpec(inWorktree.Hash()) {
		return nil
	}
	changes, err := a.w.Repo.Changes(ctx, start, tip)
	if slices.ContainsFunc(changes, func(change git.Change) bool { return change.Path == filepath.ToSlash(rel) }) {
		a.EditedHash = inWorktree.Hash()
	}
	return err
}
