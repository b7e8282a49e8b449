package git

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/activework/activework/internal/sys/disk"
)

// HoldRef keeps commits from git gc, through its reflog. It lies outside refs/,
// so no push sends it, no fetch prunes it, and "git log --all" does not show it.
const HoldRef = "ACTIVEWORK_HEAD"

// holdSettings exempt that reflog from expiry. From a linked worktree, git calls
// the ref main-worktree/ACTIVEWORK_HEAD, hence the star.
var holdSettings = []string{"gc.*" + HoldRef + ".reflogExpire", "gc.*" + HoldRef + ".reflogExpireUnreachable"}

// Holds lists what is held, oldest first. The message of each entry is its label.
func (r *Repo) Holds(ctx context.Context) ([]LogEntry, error) {
	return r.reflog(ctx, r.Common, HoldRef)
}

// Hold keeps a commit under a label. The caller is the only writer of HoldRef.
func (r *Repo) Hold(ctx context.Context, label, commit string) error {
	g := r.Admin(r.Common)
	if err := r.clearHoldLocks(); err != nil {
		return err
	}
	last, err := g.Commit(ctx, HoldRef)
	if err != nil {
		return err
	}
	if last == "" { // It is new, or names a commit that was pruned after its reflog was cleared.
		if err := r.dropHoldRef(ctx); err != nil {
			return err
		}
		if err := r.ProtectHolds(ctx); err != nil {
			return err
		}
	}
	if last == commit { // Git logs no update that changes nothing, and this label needs its own entry.
		if commit, err = r.Bundle(ctx, []Object{{OID: commit, Type: "commit"}}, label, time.Now().Unix()); err != nil {
			return err
		}
	}
	return g.quietly(ctx, "update-ref", "--no-deref", "--create-reflog", "-m", label, HoldRef, commit)
}

// ProtectHolds writes the settings that keep git from expiring what is held.
func (r *Repo) ProtectHolds(ctx context.Context) error {
	if protected, err := r.HoldsProtected(ctx); protected || err != nil {
		return err
	}
	for _, key := range holdSettings {
		if err := r.write(ctx, "config", "--local", key, "never"); err != nil {
			return err
		}
	}
	return nil
}

// HoldsProtected reports whether the repository has those settings.
func (r *Repo) HoldsProtected(ctx context.Context) (bool, error) {
	settings, err := r.config(ctx, "--local", "--get-regexp", `^gc\.\*`+HoldRef+`\.`, "^never$")
	return len(settings) >= len(holdSettings), err
}

// Unhold lets go of everything whose label is not wanted. The caller is the only writer of HoldRef.
func (r *Repo) Unhold(ctx context.Context, wanted func(label string) bool) error {
	holds, err := r.Holds(ctx)
	if err != nil {
		return err
	}
	// Entries count from the newest, so deleting the oldest first renumbers none.
	var entries []string
	for i, hold := range holds {
		if !wanted(hold.Message) {
			entries = append(entries, fmt.Sprintf("%s@{%d}", HoldRef, len(holds)-1-i))
		}
	}
	if len(entries) == 0 {
		return nil
	}
	if err := r.clearHoldLocks(); err != nil {
		return err
	}
	if len(entries) == len(holds) {
		return r.dropHoldRef(ctx)
	}
	for chunk := range slices.Chunk(entries, 500) {
		if err := r.Admin(r.Common).quietly(ctx, append([]string{"reflog", "delete", "--rewrite", "--updateref"}, chunk...)...); err != nil {
			return err
		}
	}
	return nil
}

func (r *Repo) dropHoldRef(ctx context.Context) error {
	if !r.Reftable() && !disk.Exists(filepath.Join(r.Common, HoldRef)) {
		return nil
	}
	return r.Admin(r.Common).quietly(ctx, "update-ref", "--no-deref", "-d", HoldRef)
}

// clearHoldLocks deletes what a killed writer has left.
func (r *Repo) clearHoldLocks() error {
	return errors.Join(
		disk.Remove(filepath.Join(r.Common, HoldRef+".lock")),
		disk.Remove(filepath.Join(r.Common, "logs", HoldRef+".lock")))
}

// quietly runs a command that changes our own refs, without the user's hooks.
func (g Git) quietly(ctx context.Context, args ...string) error {
	_, err := g.run(ctx, call{args: args, config: []string{noHooks, "reftable.lockTimeout=2000"}, writes: true})
	return err
}
