package operations

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"time"

	"github.com/activework/activework/internal/claims"
	"github.com/activework/activework/internal/operations/guard"
	"github.com/activework/activework/internal/problem"
)

// ReleaseOptions adjust a release.
type ReleaseOptions struct {
	// Force releases someone else's claim.
	Force bool
	// Validate runs the verify command first.
	Validate bool
	// Commit is recorded in the history.
	Commit string
}

// Released is the result of a release.
type Released struct {
	// Name is what was picked, or "" if there was nothing to pick.
	Name string
	IDs  []string
	// Path is the linked worktree that is now unclaimed, or "".
	Path string
}

// Release ends a claim. It never removes the worktree.
func (w *Workspace) Release(ctx context.Context, name string, opts ReleaseOptions) (result Released, err error) {
	if opts.Commit, err = w.commitToRecord(ctx, opts.Commit); err != nil {
		return result, err
	}
	var validated []*held
	if opts.Validate {
		v, err := w.look(ctx)
		if err != nil {
			return result, err
		}
		picked, err := v.pick(name, "release")
		if err = cmp.Or(err, v.checkRelease(picked.held, opts.Force, "release")); err != nil || picked.name == "" {
			return result, err
		}
		if err := w.validate(ctx, v, picked); err != nil {
			return result, err
		}
		name, validated = picked.name, picked.held
	}
	err = w.change(ctx, func(tx *tx) error {
		picked, err := tx.pick(name, "release")
		if err = cmp.Or(err, tx.checkRelease(picked.held, opts.Force, "release")); err != nil {
			return err
		}
		result.Name = picked.name
		for _, h := range picked.held {
			if opts.Validate && !slices.ContainsFunc(validated, h.same) {
				return problem.New(problem.Refused, guard.Claimed, "%s was claimed anew while it was being verified", h.ID).Detail("owner", guard.Holder(h.Claim))
			}
			if w.foreign(tx.view, h) {
				w.log.Warn("releasing the claim of " + guard.Holder(h.Claim))
			}
			result.IDs = append(result.IDs, h.ID)
		}
		if err := tx.release(opts.Commit, picked.held...); err != nil {
			return err
		}
		if t := picked.tree; t != nil && !t.Main && len(t.held) == 0 {
			result.Name, result.Path = tx.nameOf(t), t.Path
		}
		return nil
	})
	return result, err
}

// ReleaseOwn ends every claim of the caller.
func (w *Workspace) ReleaseOwn(ctx context.Context) error {
	return w.change(ctx, func(tx *tx) error { return tx.release("", tx.ownedBy(w.owner)...) })
}

var commitID = regexp.MustCompile(`^[0-9a-fA-F]{4,64}$`)

// commitToRecord accepts any commit id, since it may exist only on the remote.
func (w *Workspace) commitToRecord(ctx context.Context, commit string) (string, error) {
	if commit == "" || commitID.MatchString(commit) {
		return commit, nil
	}
	oid, err := w.repo.In(w.gitDir()).Commit(ctx, commit)
	if err == nil && oid == "" {
		err = problem.New(problem.Usage, problem.BadUsage, "--commit: %q is not a commit", commit)
	}
	return oid, err
}

// gitDir is where a revision such as HEAD that the caller gave is resolved.
func (w *Workspace) gitDir() string {
	if w.husk != "" {
		return w.repo.Root
	}
	return w.opts.Dir
}

// foreign reports whether releasing a claim needs force. Standing in the
// worktree shows that it is the caller's, unless they lost it to a takeover.
func (w *Workspace) foreign(v *view, h *held) bool {
	inside := h.tree != nil && h.tree == v.here() && h.TakenFrom != w.owner
	return h.Owner != "" && h.Owner != w.owner && !inside && !h.Dead()
}

func (v *view) checkRelease(claimed []*held, force bool, command string) error {
	var reasons []*problem.Error
	for _, h := range claimed {
		if !force && v.w.foreign(v, h) {
			reasons = append(reasons, problem.New(problem.Refused, guard.Claimed, "Claim %s belongs to %s, not to %s", h.ID, h.Owner, v.w.owner).
				Detail("owner", guard.Holder(h.Claim)).Hint(problem.Run("release it anyway", command, h.ID, "--force")))
		}
	}
	return problem.Join(reasons)
}

// same reports whether two readings are of one claim, not just of one name.
func (h *held) same(other *held) bool {
	return h.ID == other.ID && h.Owner == other.Owner && h.ClaimedAt.Equal(other.ClaimedAt) && h.Identity == other.Identity
}

func (tx *tx) release(commit string, ended ...*held) error {
	if len(ended) == 0 {
		return nil
	}
	err := tx.noteOverlap(len(tx.held) - len(ended))
	released := make([]claims.Claim, len(ended))
	for i, h := range ended {
		released[i] = h.Claim
	}
	tx.file.Release(time.Now(), commit, released...)
	tx.forget(ended...)
	return err
}
