// Package check decides whether the caller may write a path. The command check,
// the commit hook and the agents' hooks all ask it.
//
// Start at Paths, whose rules are in writer.check. command.go judges shell
// commands, and maincheckout.go keeps an agent out of the main checkout.
package check

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/glob"
	"github.com/activework/activework/internal/sys/problem"
)

// Reason says why a path is blocked. Programs read it, so a value never changes.
type Reason string

// The reasons.
const (
	ClaimedWorktree Reason = "claimed_worktree"
	ClaimedFiles    Reason = "claimed_files"
	MainCheckout    Reason = "main_checkout"
)

// Blocked is a path that the caller may not write.
type Blocked struct {
	// Path is absolute.
	Path   string
	Reason Reason
	// Claim is the claim that blocks the path. It is nil for MainCheckout.
	Claim *view.Claim
	// Instead says what the caller can do instead.
	Instead problem.Hint
}

// Paths returns the paths that the caller may not write. The paths need not
// exist, and are relative to the caller's folder.
func Paths(ctx context.Context, v *view.View, paths []string) ([]Blocked, error) {
	var blocked []Blocked
	for _, written := range paths {
		path := disk.Destination(disk.AbsUncleaned(v.Workspace.Dir, written))
		checkout := v.CheckoutContaining(path)
		if checkout == nil {
			continue
		}
		found, err := writer{view: v, checkout: checkout}.check(ctx, path)
		if err != nil {
			return nil, err
		}
		if found != nil {
			blocked = append(blocked, *found)
		}
	}
	return blocked, nil
}

// Staged is Paths for what a commit in the caller's checkout would change. Index
// is the file that git has given its hook, or "".
// A caller with no explicit owner commits under the checkout's own claim.
func Staged(ctx context.Context, v *view.View, index string) ([]Blocked, error) {
	w := v.Workspace
	checkout := v.CallersCheckout()
	if checkout == nil {
		return nil, problem.New(problem.Usage, problem.BadUsage, "--staged needs a checkout, and there is none here")
	}
	if checkout.Record().Scratch { // Our own merge commits there, and has warned already.
		return nil, nil
	}
	g := w.Repo.Pinned(checkout.Admin, checkout.Path)
	if index != "" {
		if path := disk.Real(disk.Abs(checkout.Path, index)); filepath.Dir(path) == checkout.Admin {
			g = g.WithIndex(path)
		}
	}
	paths, err := g.PathsToCommit(ctx, checkout.Admin)
	if err != nil {
		return nil, fmt.Errorf("list what is staged: %w", err)
	}

	committer := writer{view: v, checkout: checkout, ownsCheckoutClaim: w.ExplicitOwner == "", committing: true}
	var blocked []Blocked
	for _, rel := range paths {
		found, err := committer.check(ctx, filepath.Join(checkout.Path, rel))
		if err != nil {
			return nil, err
		}
		if found != nil {
			blocked = append(blocked, *found)
		}
	}
	return blocked, nil
}

// writer is the caller, at work in one checkout.
type writer struct {
	view     *view.View
	checkout *view.Tree
	// ownsCheckoutClaim is set if the checkout's claim counts as the caller's, whoever owns it.
	ownsCheckoutClaim bool
	// committing is set if the paths are staged, so that no path counts as ignored.
	committing bool
}

// check returns nil for a path in the checkout that may be written.
func (w writer) check(ctx context.Context, path string) (*Blocked, error) {
	rel, _ := disk.Below(w.checkout.Path, path)
	rel = filepath.ToSlash(rel)
	if w.checkout.Main && slices.Contains(claimfile.FileNames, rel) { // Anyone may edit the claims file.
		return nil, nil
	}
	if others := w.view.OthersClaims(w.checkout); len(others) > 0 && !w.ownsCheckoutClaim {
		return &Blocked{Path: path, Reason: ClaimedWorktree, Claim: others[0], Instead: ownWorktree(w.view)}, nil
	}
	if holder := HolderOf(w.view, w.ownClaims(), rel); holder != nil {
		instead := problem.RunOn("leave it to them, or have them narrow their claim with", "claim", holder.ID, "--files", "GLOB")
		instead.ForHolder = holder.Machine != "" || !w.view.CallerMayUse(holder)
		return &Blocked{Path: path, Reason: ClaimedFiles, Claim: holder, Instead: instead}, nil
	}
	if !w.checkout.Main || !w.view.Workspace.Config.ProtectMain {
		return nil, nil
	}
	if ignored, err := w.isIgnored(ctx, rel); ignored || err != nil {
		return nil, err
	}
	return &Blocked{Path: path, Reason: MainCheckout, Instead: ownWorktree(w.view)}, nil
}

// ownClaims returns the checkout's claims, and the caller's that have no worktree.
func (w writer) ownClaims() []*view.Claim {
	return view.Select(w.view.Claims, func(claim *view.Claim) bool {
		return slices.Contains(w.checkout.Claims, claim) || claim.Tree == nil && w.view.CallerMayUse(claim)
	})
}

func (w writer) isIgnored(ctx context.Context, rel string) (bool, error) {
	if w.committing || rel == "." {
		return false, nil
	}
	ignored, err := w.view.Workspace.Repo.IgnoresUntracked(ctx, rel)
	if err != nil {
		return false, fmt.Errorf("ask whether git ignores %s: %w", rel, err)
	}
	return ignored, nil
}

// HolderOf returns a live claim whose files cover a path in a checkout.
// It returns nil if one of the caller's own claims covers the path too.
func HolderOf(v *view.View, own []*view.Claim, rel string) *view.Claim {
	covers := func(claim *view.Claim) bool { return glob.Matches(claim.Files, rel) }
	if slices.ContainsFunc(own, covers) {
		return nil
	}
	for _, claim := range v.EveryonesClaims() {
		if covers(claim) && !claim.Dead() {
			return claim
		}
	}
	return nil
}

// ownWorktree points the caller to their worktree, or to making one.
func ownWorktree(v *view.View) problem.Hint {
	own := view.Select(v.Claims, func(claim *view.Claim) bool {
		return claim.Tree != nil && !claim.Tree.Main && v.CallerMayUse(claim)
	})
	if len(own) == 1 {
		return problem.Shell("work in your own worktree", "cd", own[0].Tree.Path)
	}
	return problem.RunOn("work in a worktree of your own", "worktree", "NAME")
}
