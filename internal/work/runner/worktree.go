package runner

import (
	"cmp"
	"context"
	"os"
	"time"

	"github.com/activework/activework/internal/claims/claim"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/glob"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/create"
)

// createWorktree makes the task's worktree. The site has no path if there is none.
func (a *attempt) createWorktree(ctx context.Context, j *job) (site view.Site, err error) {
	err = a.awaitingOtherRuns(ctx, func() (err error) {
		req := a.request(j)
		if req.Base, req.Parent, err = a.base(ctx, j); err != nil {
			return err
		}
		created, err := create.Create(ctx, a.w, req)
		if created == nil {
			return err
		}
		site = created.Site
		if err == nil && a.run.PR {
			err = a.adoptCombination(ctx, req.Base, req.Parent)
		}
		if err == nil && a.run.hasSetUp {
			err = a.noteSetUp(ctx, created.Tree)
		}
		return err
	})
	return site, err
}

// awaitingOtherRuns repeats a step that claims the task's files, for as long as another run is working on them.
// A person's claim is not worth waiting for.
func (a *attempt) awaitingOtherRuns(ctx context.Context, claimFiles func() error) error {
	for retry := false; ; retry = true {
		err := claimFiles()
		if !problem.Is(err, problem.Claimed) {
			return err
		}
		if waited := a.awaitOtherRuns(ctx, a.job); retry && !waited {
			return err
		}
	}
}

func (a *attempt) request(j *job) create.Request {
	return create.Request{
		Name: a.ID,
		Claim: claim.Request{
			Task: cmp.Or(j.spec.Title, a.ID), Files: j.spec.TargetFiles, PID: os.Getpid(), Run: a.Run,
			Offline: a.run.Offline, Granted: a.run.Push, At: j.claimedAt,
		},
		Branch: a.Branch,
		Marks:  []string{a.Mark()},
	}
}

// otherRunsWith returns the claims of other live runs' tasks that have some of the job's files.
func (a *attempt) otherRunsWith(v *view.View, j *job) []*view.Claim {
	return view.Select(v.Claims, func(other *view.Claim) bool {
		_, _, overlap := glob.Overlap(other.Files, j.spec.TargetFiles)
		return overlap && other.Run != "" && other.Run != a.Run && !other.Dead()
	})
}

// awaitOtherRuns waits while a live run's task has some of the job's files.
// It reports whether it had to.
func (a *attempt) awaitOtherRuns(ctx context.Context, j *job) (waited bool) {
	for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		v, err := view.Load(ctx, a.w)
		if err != nil {
			break // Creating the worktree will report it.
		}
		rivals := a.otherRunsWith(v, j)
		if len(rivals) == 0 {
			break
		}
		if !waited {
			a.log.Info("waiting for " + rivals[0].ID + " of another run, which has the same files")
		}
		waited = true
	}
	return waited
}
