package view

import (
	"cmp"
	"slices"

	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/occupancy"
)

// Claim is an active claim.
type Claim struct {
	claimfile.Claim
	// Tree is the worktree that it protects, or nil.
	Tree *Tree
	// hosts is nil for a pending claim, or another clone's.
	hosts *state.Hosts
}

// Dead reports whether the claim's process is known to have ended.
func (c *Claim) Dead() bool { return c.hosts != nil && c.Identity.Dead(c.hosts.IsThisHost) }

// Same reports whether two claims, perhaps from different views, are the same claim. The same id is not enough.
func (c *Claim) Same(other *Claim) bool {
	return c.ID == other.ID && c.Owner == other.Owner && c.ClaimedAt.Equal(other.ClaimedAt) && c.Identity == other.Identity
}

// Located returns the claim with the real path and branch of its worktree, if it has one.
func (c *Claim) Located() claimfile.Claim {
	claim := c.Claim
	if c.Tree != nil {
		claim.Path = c.Tree.Path
		claim.Branch = cmp.Or(c.Tree.Branch, claim.Branch)
	}
	return claim
}

// ClaimsWithID returns the claims with this id. A file that people edit may have several.
func (v *View) ClaimsWithID(id string) []*Claim { return v.claimsByID[id] }

// StillActive takes claims from an earlier view, and returns those that are still active, as this view has them.
func (v *View) StillActive(earlier []*Claim) []*Claim {
	var active []*Claim
	for _, was := range earlier {
		for _, claim := range v.claimsByID[was.ID] {
			if claim.Same(was) && !slices.Contains(active, claim) {
				active = append(active, claim)
				break
			}
		}
	}
	return active
}

// ClaimsOf returns the claims of an owner.
func (v *View) ClaimsOf(owner string) []*Claim {
	return Select(v.Claims, func(claim *Claim) bool { return v.SameOwner(claim.Owner, owner) })
}

// ClaimsOnBranch returns the claims that name a branch, or whose worktree would be created on it.
func (v *View) ClaimsOnBranch(branch string) []*Claim {
	v.indexing.Lock()
	defer v.indexing.Unlock()
	if v.claimsByBranch == nil {
		v.claimsByBranch = map[string][]*Claim{}
		for _, claim := range v.Claims {
			names := []string{claim.Branch, claim.ID, v.Workspace.BranchFor(claim.ID)}
			slices.Sort(names)
			for _, name := range slices.Compact(names) {
				v.claimsByBranch[name] = append(v.claimsByBranch[name], claim)
			}
		}
	}
	return v.claimsByBranch[branch]
}

// claimedProcesses lists the processes that the claims file and git's locks name.
func (v *View) claimedProcesses() []occupancy.Identity {
	var processes []occupancy.Identity
	for _, claim := range v.File.Claims() {
		processes = append(processes, claim.Identity)
	}
	for _, tree := range v.Trees {
		if tree.Mirror != nil {
			processes = append(processes, tree.Mirror.Identity)
		}
	}
	return processes
}

// bindClaims matches each claim with its worktrees.
func (v *View) bindClaims() {
	lockedFor := map[string][]*Tree{}
	for _, tree := range v.Trees {
		if tree.Mirror != nil {
			lockedFor[tree.Mirror.ID] = append(lockedFor[tree.Mirror.ID], tree)
		}
	}
	folders := disk.PathResolver{}
	for _, claim := range v.File.Claims() {
		v.AddClaim(claim, slices.Concat(v.protectedBy(claim, folders, lockedFor[claim.ID]), v.mentionedBy(claim))...)
	}
	for _, tree := range v.Trees {
		// The file may have been wiped, so our lock alone keeps the claim alive.
		if tree.HasStaleLock() && !v.releasedElsewhere(tree) {
			claim := *tree.Mirror
			claim.Path = tree.Path
			claim.Branch = tree.Branch
			v.AddClaim(claim, tree)
		}
	}
}

// protectedBy finds a claim's worktrees. It tries the claim's path first. If no worktree is
// there, as after a move, it tries the claim's name, so that the worktree stays protected.
func (v *View) protectedBy(claim claimfile.Claim, folders disk.PathResolver, locked []*Tree) []*Tree {
	root := v.Workspace.Repo.Root
	namesRoot := false
	for _, written := range []string{claim.Path, claim.SessionCwd} {
		if written == "" {
			continue
		}
		path := disk.Expand(root, written)
		tree := v.treeAt[path]
		if tree == nil {
			path = folders.Real(path)
			tree = v.TreeContaining(path)
		}
		if tree != nil {
			return []*Tree{tree}
		}
		namesRoot = namesRoot || path == root
	}
	named := slices.Concat(locked, v.treesNamed[claim.ID], v.treesNamed[claim.Branch])
	if len(named) > 0 || v.Main == nil {
		return named
	}
	mainBranch := v.Main.Branch
	namesMainBranch := claim.Path == "" && mainBranch != "" && (mainBranch == claim.ID || mainBranch == claim.Branch)
	if namesRoot || namesMainBranch {
		return []*Tree{v.Main}
	}
	return nil
}

// mentionedBy finds the worktrees that an unclear claim may have meant.
func (v *View) mentionedBy(claim claimfile.Claim) []*Tree {
	var trees []*Tree
	for _, word := range claim.Mentions {
		trees = append(trees, v.treesNamed[word]...)
		if tree := v.TreeContaining(disk.Real(disk.Expand(v.Workspace.Repo.Root, word))); tree != nil {
			trees = append(trees, tree)
		}
	}
	return trees
}

// releasedElsewhere reports whether the claim in a worktree's git lock has been released
// by a script that knows nothing of that lock.
func (v *View) releasedElsewhere(tree *Tree) bool {
	return slices.ContainsFunc(v.File.Completed(), func(done claimfile.Completion) bool {
		return done.ID == tree.Mirror.ID && !done.Unlocked && !done.At.Before(tree.LockedAt)
	})
}
