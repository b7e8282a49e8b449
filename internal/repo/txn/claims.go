package txn

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/record"
)

// PutClaim writes a claim in place of the claims in replaces. Tree is nil for a claim without a worktree.
func (tx *Tx) PutClaim(claim claimfile.Claim, tree *view.Tree, replaces []*view.Claim) (*view.Claim, error) {
	tx.DropClaims(replaces...)
	if len(replaces) > 1 { // The claim is a copy of the last one, which is updated in place.
		tx.File.Drop(storedClaims(replaces[:len(replaces)-1])...)
	}
	if tree == nil {
		written := tx.AddClaim(tx.File.Put(claim))
		return written, tx.noteOverlap(len(tx.Claims) - 1)
	}
	claim.Path = tree.Path
	claim.Branch = tree.Branch
	written := tx.AddClaim(tx.File.Put(claim), tree)
	err := tx.UpdateRecord(tree, func(stored *state.Worktree) {
		continues := len(replaces) > 0
		stored.Owner = claim.Owner
		stored.Overlapped = len(tx.Claims) > 1 || stored.Overlapped && continues
	})
	if err != nil {
		return nil, err
	}
	if !tree.Main && tree.Record().Port == 0 { // It was made by hand.
		if err := tx.AssignPort(tree); err != nil {
			return nil, err
		}
	}
	return written, tx.noteOverlap(len(tx.Claims) - 1)
}

// RewriteClaim writes a claim to the file as it is now.
func (tx *Tx) RewriteClaim(claim *view.Claim) { claim.Claim = tx.File.Put(claim.Claim) }

// Release ends claims, and records them in the release history with a commit. The commit may be "".
func (tx *Tx) Release(commit string, ended ...*view.Claim) error {
	if len(ended) == 0 {
		return nil
	}
	if err := tx.noteOverlap(len(tx.Claims) - len(ended)); err != nil {
		return err
	}
	for _, claim := range ended {
		if err := tx.rememberScope(claim); err != nil {
			return err
		}
	}
	tx.File.Release(time.Now(), commit, storedClaims(ended)...)
	tx.DropClaims(ended...)
	return nil
}

// rememberScope saves a claim's task and scope in its worktree's record, for the next claim on that worktree.
func (tx *Tx) rememberScope(claim *view.Claim) error {
	if claim.Tree == nil || claim.Tree.Main || !disk.Exists(claim.Tree.Admin) {
		return nil
	}
	scope := state.Scope{Task: claim.Task, Feature: claim.Feature, Files: claim.Files}
	if claim.Plan != claimfile.ImpliedPlan(claim.ID) {
		scope.Plan = claim.Plan
	}
	// A record from a newer release cannot be changed, which is no reason to keep the claim.
	if err := tx.UpdateRecord(claim.Tree, func(stored *state.Worktree) { stored.Scope = scope }); err != nil && !record.IsNewer(err) {
		return fmt.Errorf("note the task of %s: %w", claim.ID, err)
	}
	return nil
}

func storedClaims(active []*view.Claim) []claimfile.Claim {
	values := make([]claimfile.Claim, len(active))
	for i, claim := range active {
		values[i] = claim.Claim
	}
	return values
}

// noteOverlap marks every claimed worktree as Overlapped if there are two claims or more.
// A later command that is given no name then does not guess one of these worktrees.
//
// Others is the number of claims that the present change leaves alone. While two or more such
// claims remain, no command guesses, so the marking is skipped. It is done by the later change that
// leaves at most one claim alone, for the worktrees that are claimed at that time.
func (tx *Tx) noteOverlap(others int) error {
	if len(tx.Claims) < 2 || others > 1 {
		return nil
	}
	for _, claim := range tx.Claims {
		// A worktree whose record is from a newer release is unmanaged, and so never guessed.
		if claim.Tree == nil || tx.Current(claim.Tree) == nil || record.IsNewer(claim.Tree.RecordErr()) {
			continue
		}
		if err := tx.UpdateRecord(claim.Tree, func(stored *state.Worktree) { stored.Overlapped = true }); err != nil {
			return err
		}
	}
	return nil
}

// recordHostName lets this machine recognise its claims after its name has changed.
func (tx *Tx) recordHostName() {
	if len(tx.Claims) == 0 {
		return
	}
	if err := tx.Hosts.Record(); err != nil {
		tx.w.Log.Warn("cannot note this machine's name: " + err.Error())
	}
}

func (tx *Tx) saveClaims(ctx context.Context) error {
	tx.recordHostName()
	if !tx.File.Changed() {
		return nil
	}
	if err := tx.w.Claims.Save(ctx, tx.File); err != nil {
		return err
	}
	tx.w.Step("claims saved")
	return nil
}

// liftStaleLocks unlocks the worktrees whose claims have ended, and returns them.
func (tx *Tx) liftStaleLocks() ([]*view.Tree, error) {
	stale := view.Select(tx.Trees, (*view.Tree).HasStaleLock)
	for _, tree := range stale {
		if err := tree.Unlock(); err != nil {
			return nil, fmt.Errorf("unlock %s: %w", tree.Path, err)
		}
		tree.Locked = false
		tree.Mirror = nil
		tx.w.Step("unlocked")
	}
	return stale, nil
}

// mirrorClaims gives each claimed worktree the git lock that it should have.
func (tx *Tx) mirrorClaims() error {
	var failed error
	now := time.Now()
	for _, tree := range view.Select(tx.Trees, (*view.Tree).NeedsLock) {
		claim := tree.Claims[0].Claim
		reason := claim.LockReason(now)
		if err := tree.Lock(reason); err != nil {
			failed = errors.Join(failed, fmt.Errorf("lock %s: %w", tree.Path, err))
			continue
		}
		tree.Locked = true
		tree.LockReason = reason
		tree.LockedAt = now
		tree.Mirror = &claim
	}
	return failed
}
