package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/activework/activework/internal/claims"
	"github.com/activework/activework/internal/glob"
	workspace "github.com/activework/activework/internal/operations"
	"github.com/activework/activework/internal/operations/guard"
	"github.com/activework/activework/internal/problem"
)

func (a *attempt) createWorktree(ctx context.Context, j *job) (workspace.Site, error) {
	opts := workspace.CreateOptions{
		ClaimOptions: workspace.ClaimOptions{Task: cmp.Or(j.spec.Title, a.ID), Files: j.spec.TargetFiles, PID: os.Getpid(), Run: a.Run},
		Branch:       a.Branch, Mark: a.mark(),
	}
	for waited := false; ; waited = true {
		var err error
		if opts.Base, err = a.base(ctx, j); err != nil {
			return workspace.Site{}, err
		}
		created, err := a.w.Create(ctx, a.ID, opts)
		if !problem.Is(err, guard.Claimed) {
			return created.Site, err
		}
		// Files that another run is working on are worth waiting for; a person's claim is not.
		if !a.awaitOtherRuns(ctx, j) && waited {
			return created.Site, err
		}
	}
}

// awaitOtherRuns waits while a live run's task has some of the job's files.
// It reports whether it had to.
func (a *attempt) awaitOtherRuns(ctx context.Context, j *job) (waited bool) {
	for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		active, _ := a.w.Claims(ctx)
		i := slices.IndexFunc(active, func(c claims.Claim) bool {
			_, _, overlap := glob.Overlap(c.Files, j.spec.TargetFiles)
			return overlap && c.Run != "" && c.Run != a.Run && !c.Dead()
		})
		if i < 0 {
			break
		}
		if !waited {
			a.log.Info("waiting for " + active[i].ID + " of another run, which has the same files")
		}
		waited = true
	}
	return waited
}

// base returns a commit that holds the work of the job's dependencies, or ""
// if trunk does.
func (a *attempt) base(ctx context.Context, j *job) (string, error) {
	var tips []string
	for _, need := range j.needs {
		if need.Branch == "" && need.Run != "" && a.run.Parallel > 0 {
			a.log.Warn(need.ID + " ran without --parallel, so its work is here only if it was committed to trunk")
		}
		if need.Merged || need.Tip == "" {
			continue
		}
		tip, err := a.w.Tip(ctx, need.attempt())
		landed := false
		if err == nil {
			landed, err = a.w.Landed(ctx, cmp.Or(tip, need.Tip))
		}
		if err == nil && !landed && tip == "" {
			err = errors.New("its branch was deleted without a merge; restore it, or give its spec the status completed")
		}
		if err != nil {
			return "", fmt.Errorf("find the work of %s: %w", need.ID, err)
		}
		if !landed {
			tips = append(tips, tip)
		}
	}
	if len(tips) == 0 {
		return "", nil
	}
	base, err := a.w.BaseWith(ctx, tips)
	if err != nil {
		err = fmt.Errorf("combine the work that it depends on: %w", err)
	}
	return base, err
}
