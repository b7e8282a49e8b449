package operations

import (
	"slices"

	"github.com/activework/activework/internal/claims"
	"github.com/activework/activework/internal/disk"
)

func (v *view) bindClaims() {
	byLock := map[string][]*tree{}
	for _, t := range v.trees {
		if t.mirror != nil {
			byLock[t.mirror.ID] = append(byLock[t.mirror.ID], t)
		}
	}
	folders := disk.Folders{}
	for _, claim := range v.file.Claims() {
		v.addClaim(claim, v.protectedBy(claim, folders, byLock[claim.ID])...)
	}
	for _, t := range v.trees {
		// The file may have been wiped, so our lock alone keeps the claim alive.
		if t.mirror != nil && len(t.held) == 0 && !v.releasedElsewhere(t) {
			claim := *t.mirror
			claim.Path, claim.Branch = t.Path, t.Branch
			v.addClaim(claim, t)
		}
	}
}

// protectedBy finds a claim's worktrees. A path that leads to none, as after a
// move, must not leave the worktree unprotected, so the name is tried then too.
func (v *view) protectedBy(claim claims.Claim, folders disk.Folders, locked []*tree) []*tree {
	atRoot := false
	for _, written := range []string{claim.Path, claim.SessionCwd} {
		if written == "" {
			continue
		}
		path := disk.Expand(v.w.repo.Root, written)
		t := v.byPath[path]
		if t == nil {
			path = folders.Real(path)
			t, _ = disk.Enclosing(v.byPath, path)
		}
		if t != nil {
			return []*tree{t}
		}
		atRoot = atRoot || path == v.w.repo.Root
	}
	named := slices.Concat(locked, v.byName[claim.ID], v.byName[claim.Branch])
	if len(named) == 0 && v.main != nil {
		onMain := claim.Path == "" && v.main.Branch != "" && (v.main.Branch == claim.ID || v.main.Branch == claim.Branch)
		if atRoot || onMain {
			return []*tree{v.main}
		}
	}
	return named
}

// releasedElsewhere reports whether a script that knows nothing of our lock
// has released its claim.
func (v *view) releasedElsewhere(t *tree) bool {
	return slices.ContainsFunc(v.file.Completed(), func(done claims.Completion) bool {
		return done.ID == t.mirror.ID && !done.Unlocked && !done.At.Before(t.lockedAt)
	})
}
