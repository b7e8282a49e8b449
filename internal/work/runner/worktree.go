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
func (a *attempt) createWorktree(ctx context.Context) (site view.Site, err error) {
	err = a.retryWhileClaimed(ctx, func() (err error) {
		req := a.request(a.job)
		if req.Base, req.Parent, err = a.chooseBase(ctx); err != nil {
			return err
		}
		created, err := create.Create(ctx, a.w, req)
		if created == nil {
			return err
		}
		site = created.Site
		if err == nil && a.run.PR {
			err = a.recordBaseMerge(ctx, req.Base, req.Parent)
		}
		if err == nil && a.run.hasSetUp {
			err = a.recordSetUp(ctx, created.Tree)
		}
		return err
	})
	return site, err
}

// retryWhileClaimed repeats a step that claims the task's files, for as long as another run is working on them.
// A person's claim is not worth waiting for.
func (a *attempt) retryWhileClaimed(ctx context.Context, claimFiles func() error) error {
	for retry := false; ; retry = true {
		err := claimFiles()
		if !problem.Is(err, problem.Claimed) {
			return err
		}
		if waited := a.awaitOtherRuns(ctx); retry && !waited {
			return err
		}
	}
}

func (a *attempt) request(j *job) create.Request {
	return create.Request{
		Name: a.ID,
		Claim: claim.Request{
			Task:    cmp.Or(j.spec.Title, a.ID),
			Files:   j.spec.TargetFiles,
			PID:     os.Getpid(),
			Run:     a.Run,
			Offline: a.run.Offline,
			Granted: a.run.Push,
			At:      j.claimedAt,
		},
		Branch: a.Branch,
		Marks:  []string{a.Mark()},
	}
}

// overlappingClaims returns the claims of other live runs' tasks that have some of the job's files.
func (a *attempt) overlappingClaims(v *view.View, j *job) []*view.Claim {
	return view.Select(v.Claims, func(other *view.Claim) bool {
		_, _, overlap := glob.Overlap(other.Files, j.spec.TargetFiles)
		return overlap && other.Run != "" && other.Run != a.Run && !other.Dead()
	})
}

// awaitOtherRuns waits while a live run's task has some of the job's files.
// It reports whether it had to.
func (a *attempt) awaitOtherRuns(ctx context.Context) (waited bool) {
	for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		v, err := view.Load(ctx, a.w)
		if err != nil {
			break // Creating the worktree will report it.
		}
		rivals := a.overlappingClaims(v, a.job)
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
