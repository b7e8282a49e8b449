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
	// hosts is nil for a claim that is not yet, or not at all, this clone's.
	hosts *state.Hosts
}

// Dead reports whether the claim's process is known to have ended.
func (c *Claim) Dead() bool { return c.hosts != nil && c.Identity.Dead(c.hosts.IsThisHost) }

// Same reports whether two readings are of one claim, not just of one name.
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
func (s *View) ClaimsWithID(id string) []*Claim { return s.claimsByID[id] }

// StillActive returns this view's readings of those earlier claims that have not ended.
func (s *View) StillActive(earlier []*Claim) []*Claim {
	var active []*Claim
	for _, was := range earlier {
		for _, claim := range s.claimsByID[was.ID] {
			if claim.Same(was) && !slices.Contains(active, claim) {
				active = append(active, claim)
				break
			}
		}
	}
	return active
}

// ClaimsOf returns the claims of an owner.
func (s *View) ClaimsOf(owner string) []*Claim {
	return Select(s.Claims, func(claim *Claim) bool { return s.SameOwner(claim.Owner, owner) })
}

// ClaimsOnBranch returns the claims that name a branch, or would get it for their worktree.
func (s *View) ClaimsOnBranch(branch string) []*Claim {
	if s.claimsByBranch == nil {
		s.claimsByBranch = map[string][]*Claim{}
		for _, claim := range s.Claims {
			names := []string{claim.Branch, claim.ID, s.Workspace.BranchFor(claim.ID)}
			slices.Sort(names)
			for _, name := range slices.Compact(names) {
				s.claimsByBranch[name] = append(s.claimsByBranch[name], claim)
			}
		}
	}
	return s.claimsByBranch[branch]
}

// claimedProcesses lists the processes that the claims file and git's locks name.
func (s *View) claimedProcesses() []occupancy.Identity {
	var processes []occupancy.Identity
	for _, claim := range s.File.Claims() {
		processes = append(processes, claim.Identity)
	}
	for _, tree := range s.Trees {
		if tree.Mirror != nil {
			processes = append(processes, tree.Mirror.Identity)
		}
	}
	return processes
}

// bindClaims matches each claim with its worktrees.
func (s *View) bindClaims() {
	lockedFor := map[string][]*Tree{}
	for _, tree := range s.Trees {
		if tree.Mirror != nil {
			lockedFor[tree.Mirror.ID] = append(lockedFor[tree.Mirror.ID], tree)
		}
	}
	folders := disk.Folders{}
	for _, claim := range s.File.Claims() {
		s.AddClaim(claim, slices.Concat(s.protectedBy(claim, folders, lockedFor[claim.ID]), s.mentionedBy(claim))...)
	}
	for _, tree := range s.Trees {
		// The file may have been wiped, so our lock alone keeps the claim alive.
		if tree.HasStaleLock() && !s.releasedElsewhere(tree) {
			claim := *tree.Mirror
			claim.Path = tree.Path
			claim.Branch = tree.Branch
			s.AddClaim(claim, tree)
		}
	}
}

// protectedBy finds a claim's worktrees. A path that leads to none, as after a
// move, must not leave the worktree unprotected, so the name is tried then too.
func (s *View) protectedBy(claim claimfile.Claim, folders disk.Folders, locked []*Tree) []*Tree {
	root := s.Workspace.Repo.Root
	namesRoot := false
	for _, written := range []string{claim.Path, claim.SessionCwd} {
		if written == "" {
			continue
		}
		path := disk.Expand(root, written)
		tree := s.treeAt[path]
		if tree == nil {
			path = folders.Real(path)
			tree = s.TreeHolding(path)
		}
		if tree != nil {
			return []*Tree{tree}
		}
		namesRoot = namesRoot || path == root
	}
	named := slices.Concat(locked, s.treesNamed[claim.ID], s.treesNamed[claim.Branch])
	if len(named) > 0 || s.Main == nil {
		return named
	}
	mainBranch := s.Main.Branch
	namesMainBranch := claim.Path == "" && mainBranch != "" && (mainBranch == claim.ID || mainBranch == claim.Branch)
	if namesRoot || namesMainBranch {
		return []*Tree{s.Main}
	}
	return nil
}

// mentionedBy finds the worktrees that an unclear claim may have meant.
func (s *View) mentionedBy(claim claimfile.Claim) []*Tree {
	var trees []*Tree
	for _, word := range claim.Mentions {
		trees = append(trees, s.treesNamed[word]...)
		if tree := s.TreeHolding(disk.Real(disk.Expand(s.Workspace.Repo.Root, word))); tree != nil {
			trees = append(trees, tree)
		}
	}
	return trees
}

// releasedElsewhere reports whether a script that knows nothing of our lock
// has released the claim in it.
func (s *View) releasedElsewhere(tree *Tree) bool {
	return slices.ContainsFunc(s.File.Completed(), func(done claimfile.Completion) bool {
		return done.ID == tree.Mirror.ID && !done.Unlocked && !done.At.Before(tree.LockedAt)
	})
}
