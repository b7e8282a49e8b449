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

// reserve has the remote grant the worktree's claim, if claims are shared. The
// function that it returns must be called once the claim is written, or has failed.
func (req *Request) reserve(ctx context.Context, w *workspace.Workspace) (done func(), err error) {
	if !req.Claim.NeedsRemote(w) {
		return func() {}, nil
	}
	v, err := txn.RecoverAndLoad(ctx, w, false)
	if err != nil {
		return nil, err
	}
	target, err := (&creation{Request: *req, w: w}).existing(ctx, v)
	if err != nil {
		return nil, err
	}
	branch := cmp.Or(req.Branch, w.BranchFor(req.Name))
	if target.Tree != nil {
		branch = target.Tree.Branch
	} else if err := v.CheckRoom(disk.Real(w.PathFor(req.Name))); err != nil && v.Busy(disk.Real(w.PathFor(req.Name))) == nil {
		return nil, err // A takeover could not be given back.
	}
	reserved, err := claim.Reserve(ctx, v, target, req.Claim, "worktree", branch)
	if err != nil {
		return nil, err
	}
	req.Claim = reserved.Request
	if err := req.fetchHandedOver(ctx, w, reserved.Earlier); err != nil {
		reserved.Close()
		return nil, err
	}
	return reserved.Close, nil
}

// fetchHandedOver gets the branch of another machine's claim, whose work this worktree goes on with.
func (req *Request) fetchHandedOver(ctx context.Context, w *workspace.Workspace, earlier *board.Entry) error {
	namesBranch := earlier != nil && workspace.CheckName(earlier.Branch) == nil
	if !namesBranch || req.Branch != "" {
		return nil
	}
	if err := trunk.Fetch(ctx, w, w.Config.ClaimsRemote, earlier.Branch); err != nil {
		return err
	}
	branches, err := trunk.List(ctx, w)
	if err == nil && branches.CopyOf(earlier.Branch).Tip == "" {
		w.Log.Warn(fmt.Sprintf("%s on %s has not pushed the branch %s, so any work of theirs is not here", earlier.Owner, earlier.Machine, earlier.Branch))
	}
	return err
}
