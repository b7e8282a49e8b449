// Package claim takes and releases claims.
package claim

import (
	"cmp"
	"context"
	"time"

	"github.com/activework/activework/internal/claims"
	"github.com/activework/activework/internal/snapshot"
	"github.com/activework/activework/internal/txn"
	"github.com/activework/activework/internal/workspace"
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
	// Repeats lets the default owner update their claim from outside its worktree.
	Repeats bool
	// Offline claims in this clone alone, until a later command reaches the remote.
	Offline bool
	// Granted is set if the remote has granted the claim already, as of At.
	Granted bool
	At      time.Time
	// Run is the task run that claims. A task's name implies no plan.
	Run string
}

// Claim records a claim on the named worktree, or on a name that has none. With
// nothing to pick, it claims the main checkout.
func Claim(ctx context.Context, w *workspace.Workspace, name string, req Request) (claims.Claim, error) {
	return take(ctx, w, req, func(snap *snapshot.Snapshot) (snapshot.Target, error) {
		target, err := snap.Pick(name, "claim")
		switch {
		case err != nil || target.Found():
			return target, err
		case target.Name == "" && snap.Main != nil && w.Husk == "":
			return snap.TargetOf(snap.Main), nil
		}
		return target, workspace.CheckName(cmp.Or(name, target.Name))
	})
}

// OnTree records a claim on exactly this worktree.
func OnTree(ctx context.Context, w *workspace.Workspace, tree *snapshot.Tree, req Request) (claims.Claim, error) {
	return take(ctx, w, req, func(snap *snapshot.Snapshot) (snapshot.Target, error) {
		current := snap.Current(tree)
		if current == nil {
			return snapshot.Target{}, snapshot.NotFound(tree.Path)
		}
		return snap.TargetOf(current), nil
	})
}

// take claims the target that find picks under the lock.
func take(ctx context.Context, w *workspace.Workspace, req Request, find func(*snapshot.Snapshot) (snapshot.Target, error)) (claims.Claim, error) {
	if req.NeedsRemote(w) {
		return takeShared(ctx, w, req, find)
	}
	var written *snapshot.Claim
	err := txn.Change(ctx, w, func(_ context.Context, tx *txn.Tx) error {
		target, err := find(tx.Snapshot)
		if err != nil {
			return err
		}
		prepared, err := Prepare(ctx, tx.Snapshot, target, req, "claim")
		if err != nil {
			return err
		}
		written, err = prepared.Write(tx, target.Tree)
		return err
	})
	if err != nil {
		return claims.Claim{}, err
	}
	return written.Claim, nil
}

// takeShared is take for a claim that the remote must grant first.
func takeShared(ctx context.Context, w *workspace.Workspace, req Request, find func(*snapshot.Snapshot) (snapshot.Target, error)) (claims.Claim, error) {
	snap, err := snapshot.Load(ctx, w)
	if err != nil {
		return claims.Claim{}, err
	}
	target, err := find(snap)
	if err != nil {
		return claims.Claim{}, err
	}
	branch := ""
	if target.Tree != nil {
		branch = target.Tree.Branch
	}
	reserved, err := Reserve(ctx, snap, target, req, "claim", branch)
	if err != nil {
		return claims.Claim{}, err
	}
	defer reserved.Close()
	if target.Tree != nil {
		return OnTree(ctx, w, target.Tree, reserved.Request)
	}
	return take(ctx, w, reserved.Request, func(snap *snapshot.Snapshot) (snapshot.Target, error) { return snap.Find(target.Name, "claim") })
}

// Transfer passes all claims of another owner to the caller.
func Transfer(ctx context.Context, w *workspace.Workspace, from string) error {
	return txn.Change(ctx, w, func(_ context.Context, tx *txn.Tx) error {
		for _, old := range tx.ClaimsOf(from) {
			passed := old.Claim
			passed.Owner = w.Owner
			if _, err := tx.PutClaim(followingCaller(tx.Snapshot, passed), old.Tree, []*snapshot.Claim{old}); err != nil {
				return err
			}
		}
		return nil
	})
}
