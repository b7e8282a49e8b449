package create

import (
	"cmp"
	"context"
	"fmt"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/claims/board"
	"github.com/activework/activework/internal/claims/claim"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
)

// reserveClaim asks the remote for the worktree's claim, if claims are shared. The caller must call done
// once it has written the claim, or has failed to.
func (req *Request) reserveClaim(ctx context.Context, w *workspace.Workspace) (done func(), err error) {
	if !req.Claim.NeedsRemote(w) {
		return func() {}, nil
	}
	v, err := txn.RecoverAndLoad(ctx, w)
	if err != nil {
		return nil, err
	}
	target, err := (&creation{Request: *req, w: w}).findExisting(ctx, v)
	if err != nil {
		return nil, err
	}
	branch := cmp.Or(req.Branch, w.BranchFor(req.Name))
	if target.Tree != nil {
		branch = target.Tree.Branch
	} else if err := v.CheckRoom(disk.Real(w.PathFor(req.Name))); err != nil && v.UnfinishedAt(disk.Real(w.PathFor(req.Name))) == nil {
		return nil, err // Fail before asking: a claim taken from another machine cannot be given back.
	}
	reserved, err := claim.Reserve(ctx, v, target, req.Claim, "worktree", branch)
	if err != nil {
		return nil, err
	}
	req.Claim = reserved.Request
	if err := req.fetchEarlierBranch(ctx, w, reserved.Earlier); err != nil {
		reserved.Close()
		return nil, err
	}
	return reserved.Close, nil
}

// fetchEarlierBranch fetches the branch of another machine's earlier claim, so that this worktree can
// continue its work.
func (req *Request) fetchEarlierBranch(ctx context.Context, w *workspace.Workspace, earlier *board.Entry) error {
	namesBranch := earlier != nil && workspace.CheckName(earlier.Branch) == nil
	if !namesBranch || req.Branch != "" {
		return nil
	}
	if err := trunk.Fetch(ctx, w, w.Config.ClaimsRemote, earlier.Branch); err != nil {
		return err
	}
	branches, err := trunk.List(ctx, w)
	if err == nil && branches.RemoteBranchOf(earlier.Branch).Tip == "" {
		w.Log.Warn(fmt.Sprintf("%s on %s has not pushed the branch %s, so any work of theirs is not here", earlier.Owner, earlier.Machine, earlier.Branch))
	}
	return err
}
