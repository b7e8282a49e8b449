// Package claim takes and releases claims.
//
// Start reading at Claim and Release. Prepare has the rules for who may claim what, and Reserve asks
// the remote first if claims are shared.
package claim

import (
	"cmp"
	"context"
	"time"

	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
)

// Request describes a claim.
type Request struct {
	Task    string
	Plan    int
	Feature string
	Files   []string
	// PID is the process whose end releases the claim, or 0.
	PID int
	// Force takes the claim over, and accepts conflicts of scope.
	Force bool
	// MayUpdateOwn lets a caller without --owner update their own claim from outside its worktree.
	MayUpdateOwn bool
	// Offline claims in this clone alone, until a later command reaches the remote.
	Offline bool
	// Granted is set if the remote has already granted the claim. At is then the time on the board.
	Granted bool
	At      time.Time
	// Run is the id of the task run that makes the claim, or "". A task named plan-29 does not claim plan 29.
	Run string
}

// Claim records a claim on the named worktree, or on a name that has no worktree. If no name is given
// and the caller is in no worktree, it claims the main checkout.
func Claim(ctx context.Context, w *workspace.Workspace, name string, req Request) (claimfile.Claim, error) {
	return take(ctx, w, req, func(v *view.View) (view.Target, error) {
		target, err := v.Pick(name, "claim")
		switch {
		case err != nil || target.Found():
			return target, err
		case target.Name == "" && v.Main != nil && w.Husk == "":
			return v.TargetOf(v.Main), nil
		}
		return target, workspace.CheckName(cmp.Or(name, target.Name))
	})
}

// OnTree records a claim on exactly this worktree.
func OnTree(ctx context.Context, w *workspace.Workspace, tree *view.Tree, req Request) (claimfile.Claim, error) {
	return take(ctx, w, req, func(v *view.View) (view.Target, error) {
		current := v.Current(tree)
		if current == nil {
			return view.Target{}, view.NotFound(tree.Path)
		}
		return v.TargetOf(current), nil
	})
}

// take claims the target that find picks under the lock.
func take(ctx context.Context, w *workspace.Workspace, req Request, find func(*view.View) (view.Target, error)) (claimfile.Claim, error) {
	if req.NeedsRemote(w) {
		return takeShared(ctx, w, req, find)
	}
	var written *view.Claim
	err := txn.Change(ctx, w, func(_ context.Context, tx *txn.Tx) error {
		target, err := find(tx.View)
		if err != nil {
			return err
		}
		prepared, err := Prepare(ctx, tx.View, target, req, "claim")
		if err != nil {
			return err
		}
		written, err = prepared.Write(tx, target.Tree)
		return err
	})
	if err != nil {
		return claimfile.Claim{}, err
	}
	return written.Claim, nil
}

// takeShared is take for a claim that the remote must grant first.
func takeShared(ctx context.Context, w *workspace.Workspace, req Request, find func(*view.View) (view.Target, error)) (claimfile.Claim, error) {
	v, err := view.Load(ctx, w)
	if err != nil {
		return claimfile.Claim{}, err
	}
	target, err := find(v)
	if err != nil {
		return claimfile.Claim{}, err
	}
	branch := ""
	if target.Tree != nil {
		branch = target.Tree.Branch
	}
	reserved, err := Reserve(ctx, v, target, req, "claim", branch)
	if err != nil {
		return claimfile.Claim{}, err
	}
	defer reserved.Close()
	if target.Tree != nil {
		return OnTree(ctx, w, target.Tree, reserved.Request)
	}
	return take(ctx, w, reserved.Request, func(v *view.View) (view.Target, error) { return v.Find(target.Name, "claim") })
}

// Transfer passes all claims of another owner to the caller.
func Transfer(ctx context.Context, w *workspace.Workspace, from string) error {
	return txn.Change(ctx, w, func(_ context.Context, tx *txn.Tx) error {
		for _, old := range tx.ClaimsOf(from) {
			passed := old.Claim
			passed.Owner = w.Owner
			if _, err := tx.PutClaim(tieToAgentProcess(tx.View, passed), old.Tree, []*view.Claim{old}); err != nil {
				return err
			}
		}
		return nil
	})
}
