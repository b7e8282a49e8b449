package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/claims/board"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
)

// fetchWork returns the last commit of a task that another machine has done. It returns "" if trunk has the work.
func (a *attempt) fetchWork(ctx context.Context, done board.Task) (string, error) {
	if !git.IsOID(done.Tip) || done.Branch != "" && workspace.CheckName(done.Branch) != nil {
		return "", errors.New("its record on the remote names no commit")
	}
	present, err := a.w.Repo.ExistingCommits(ctx, []string{done.Tip})
	if err == nil && len(present) == 0 {
		if err = a.fetchBranch(ctx, done.Branch); err == nil {
			present, err = a.w.Repo.ExistingCommits(ctx, []string{done.Tip})
		}
	}
	if err != nil {
		return "", err
	}
	if len(present) == 0 {
		if err := a.checkLandedSince(ctx, done); err != nil {
			return "", err
		}
	}
	return a.unlessInBase(ctx, done.Tip)
}

// fetchBranch fetches a task's branch, or trunk if it has none.
func (a *attempt) fetchBranch(ctx context.Context, branch string) error {
	if branch != "" {
		return trunk.Fetch(ctx, a.w, a.w.Config.ClaimsRemote, branch)
	}
	_, err := trunk.FetchNow(ctx, a.w)
	return err
}

// checkLandedSince looks for a task's commit after its branch has gone from the remote, as after a squash merge.
func (a *attempt) checkLandedSince(ctx context.Context, done board.Task) error {
	err := a.w.OnNetwork(ctx, workspace.NetworkLimit, func(ctx context.Context, g git.Git) error {
		return g.FetchObjects(ctx, a.w.Config.ClaimsRemote, done.Tip)
	})
	if err == nil {
		if onTrunk, err := hasLanded(ctx, a.w, done.Tip); onTrunk || err != nil {
			return err
		}
	}
	return fmt.Errorf("the remote no longer has it on %s; if it has landed, give its spec the status completed", cmp.Or(done.Branch, "trunk"))
}
