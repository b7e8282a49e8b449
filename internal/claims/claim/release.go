package claim

import (
	"context"
	"fmt"

	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/worktree/guard"
)

// ReleaseRequest adjusts a release.
type ReleaseRequest struct {
	// Force releases someone else's claim.
	Force bool
	// OnlyOwn refuses another owner's claim even if the caller is in its worktree.
	OnlyOwn bool
	// Validate runs the verify command first.
	Validate bool
	// Commit is recorded in the history.
	Commit string
}

// Released is the result of a release.
type Released struct {
	// Name is the claim or worktree that the release was about, or "" if there was none.
	Name string
	IDs  []string
	// Path is the linked worktree that is now unclaimed, or "".
	Path string
}

// Release ends the named claim. It never removes the worktree.
func Release(ctx context.Context, w *workspace.Workspace, name string, req ReleaseRequest, verify Verifier) (Released, error) {
	commit, err := CommitToRecord(ctx, w, req.Commit)
	if err != nil {
		return Released{}, err
	}
	find := func(v *view.View) (view.Target, error) { return v.Pick(name, "release") }
	if req.Validate {
		validated, err := pickAndValidate(ctx, w, name, req, verify)
		if err != nil || validated.Name == "" {
			return Released{}, err
		}
		find = func(v *view.View) (view.Target, error) { return findValidated(v, validated) }
	}
	var released Released
	err = txn.Change(ctx, w, func(_ context.Context, tx *txn.Tx) error {
		target, err := find(tx.View)
		if err != nil {
			return err
		}
		released, err = release(tx, target, req, commit)
		return err
	})
	if err == nil && len(released.IDs) > 0 {
		suggestCommit(ctx, w)
	}
	if err != nil || len(released.IDs) > 0 {
		return released, err
	}
	freed, err := releaseElsewhere(ctx, w, name, req)
	if freed {
		released.IDs = []string{name}
	}
	return released, err
}

// suggestCommit suggests committing the claims file, if the released claim is in the committed copy.
func suggestCommit(ctx context.Context, w *workspace.Workspace) {
	if seen, err := w.Claims.Visibility(ctx); err == nil && seen.Differs && !seen.Hidden {
		w.Log.Info(seen.Rel+" differs from its committed copy now",
			problem.Shell("share the release", "git", "-C", w.Repo.Root, "commit", "-m", "Release a claim", seen.Rel))
	}
}

func release(tx *txn.Tx, target view.Target, req ReleaseRequest, commit string) (Released, error) {
	if err := CheckRelease(tx.View, target.Claims, req, "release"); err != nil {
		return Released{}, err
	}
	released := Released{Name: target.Name}
	for _, claim := range target.Claims {
		if tx.NeedsForceToRelease(claim) {
			tx.Workspace.Log.Warn("releasing the claim of " + guard.Holder(claim.Claim))
		}
		released.IDs = append(released.IDs, claim.ID)
	}
	if err := tx.Release(commit, target.Claims...); err != nil {
		return Released{}, err
	}
	if tree := target.Tree; tree != nil && !tree.Main && len(tree.Claims) == 0 {
		released.Name = tx.NameOf(tree)
		released.Path = tree.Path
	}
	return released, nil
}

// End releases exactly the claims that choose picks under the lock.
func End(ctx context.Context, w *workspace.Workspace, choose func(*view.View) []*view.Claim) error {
	return txn.Change(ctx, w, func(_ context.Context, tx *txn.Tx) error {
		return tx.Release("", choose(tx.View)...)
	})
}

// CheckRelease refuses to release someone else's claims, unless that is forced.
func CheckRelease(v *view.View, ending []*view.Claim, req ReleaseRequest, command string) error {
	if req.Force {
		return nil
	}
	var reasons []*problem.Error
	isAnothers := func(claim *view.Claim) bool {
		return v.NeedsForceToRelease(claim) || req.OnlyOwn && claim.Owner != "" && !v.CallerMayUse(claim) && !claim.Dead()
	}
	for _, claim := range view.Select(ending, isAnothers) {
		label := "release it anyway"
		if command != "release" {
			label = "release and remove it anyway"
		}
		reason := problem.New(problem.Refused, problem.Claimed, "Claim %s belongs to %s, not to %s", claim.ID, v.WhoHolds(claim), v.Workspace.Owner).
			Detail("owner", guard.Holder(claim.Claim)).
			Hint(problem.Again(label, command, claim.ID, "--force"))
		reasons = append(reasons, reason)
	}
	return problem.Join(reasons)
}

var commitID = text.Regexp(`^[0-9a-fA-F]{4,64}$`)

// CommitToRecord resolves the revision that the caller gave for the history. It
// accepts any commit id, since that may exist only on the remote.
func CommitToRecord(ctx context.Context, w *workspace.Workspace, revision string) (string, error) {
	if revision == "" || commitID().MatchString(revision) {
		return revision, nil
	}
	commit, err := w.CallersGit().ResolveCommit(ctx, revision)
	if err != nil {
		return "", fmt.Errorf("look up --commit %q: %w", revision, err)
	}
	if commit == "" {
		return "", problem.New(problem.Usage, problem.BadUsage, "--commit: %q is not a commit", revision)
	}
	return commit, nil
}
