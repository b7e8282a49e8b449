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

// HoldRef is the ref whose reflog protects commits from git gc. It lies outside refs/,
// so no push sends it, no fetch prunes it, and "git log --all" does not show it.
// The holds are lost if every reflog is expired, or if "git refs migrate" does not carry reflogs over.
const HoldRef = "ACTIVEWORK_HEAD"

// holdSettings keep git from expiring the reflog of HoldRef. In a linked worktree, git calls
// the ref main-worktree/ACTIVEWORK_HEAD, so the keys need a star.
var holdSettings = []string{"gc.*" + HoldRef + ".reflogExpire", "gc.*" + HoldRef + ".reflogExpireUnreachable"}

// Holds lists what is held, oldest first. The message of each entry is its label.
func (r *Repo) Holds(ctx context.Context) ([]LogEntry, error) {
	return r.reflog(ctx, r.Common, HoldRef)
}

// Hold protects a commit from git gc, under a label. The caller must be the only writer of HoldRef.
func (r *Repo) Hold(ctx context.Context, label, commit string) error {
	g := r.InGitDir(r.Common)
	if err := r.clearHoldLocks(); err != nil {
		return err
	}
	last, err := r.lastHeld(ctx)
	if err != nil {
		return err
	}
	if last == "" { // The ref is new, or someone cleared its reflog and its commit was pruned.
		if err := r.dropHoldRef(ctx); err != nil {
			return err
		}
		if err := r.ProtectHolds(ctx); err != nil {
			return err
		}
	}
	if last == commit { // Git logs no update that changes nothing, and this label needs its own entry.
		if commit, err = r.CommitReaching(ctx, []Object{{OID: commit, Type: "commit"}}, label, time.Now().Unix()); err != nil {
			return err
		}
	}
	return g.writeOwnRefs(ctx, "update-ref", "--no-deref", "--create-reflog", "-m", label, HoldRef, commit)
}

// lastHeld returns the commit of HoldRef, or "". It starts no process if the ref's reflog still protects that commit.
func (r *Repo) lastHeld(ctx context.Context) (string, error) {
	if last, _ := readLine(filepath.Join(r.Common, HoldRef)); IsOID(last) {
		if holds, _ := r.Holds(ctx); len(holds) > 0 && holds[len(holds)-1].OID == last {
			return last, nil
		}
	}
	return r.InGitDir(r.Common).ResolveCommit(ctx, HoldRef)
}

// ProtectHolds writes the settings that keep git from expiring what is held.
func (r *Repo) ProtectHolds(ctx context.Context) error {
	if protected, err := r.HoldsProtected(ctx); protected || err != nil {
		return err
	}
	for _, key := range holdSettings {
		if err := r.write(ctx, "config", "--local", key, "never"); err != nil {
			return fmt.Errorf("protect saved work from git gc: %w", err)
		}
	}
	return nil
}

// HoldsProtected reports whether the repository has the settings that ProtectHolds writes.
func (r *Repo) HoldsProtected(ctx context.Context) (bool, error) {
	settings, err := r.config(ctx, "--local", "--get-regexp", `^gc\.\*`+HoldRef+`\.`, "^never$")
	return len(settings) >= len(holdSettings), err
}

// DropHolds drops every hold whose label is not wanted. The caller must be the only writer of HoldRef.
func (r *Repo) DropHolds(ctx context.Context, wanted func(label string) bool) error {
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
		if err := r.InGitDir(r.Common).writeOwnRefs(ctx, append([]string{"reflog", "delete", "--rewrite", "--updateref"}, chunk...)...); err != nil {
			return err
		}
	}
	return nil
}

func (r *Repo) dropHoldRef(ctx context.Context) error {
	if !onlyGitReadsRefs(r.Common) && !disk.Exists(filepath.Join(r.Common, HoldRef)) {
		return nil
	}
	return r.InGitDir(r.Common).writeOwnRefs(ctx, "update-ref", "--no-deref", "-d", HoldRef)
}

// clearHoldLocks deletes the lock files that a killed git has left on HoldRef.
func (r *Repo) clearHoldLocks() error {
	return errors.Join(
		disk.Remove(filepath.Join(r.Common, HoldRef+".lock")),
		disk.Remove(filepath.Join(r.Common, "logs", HoldRef+".lock")))
}
