// Package view reads the claims file, git's registry and our state, matches
// them up, and resolves names against them. It never writes.
package view

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// View is the repository's worktrees and claims at one moment.
type View struct {
	Workspace *workspace.Workspace
	File      *claimfile.File
	Ledger    *state.Ledger
	// Trees holds the linked worktrees.
	Trees []*Tree
	// Main is the main checkout, or nil in a bare repository.
	Main *Tree
	// Claims holds the active claims, also those that survive only in a lock.
	Claims []*Claim
	// Shared is empty unless claims are shared.
	Shared Shared
	// Intents holds what other commands are doing, or left undone.
	Intents []*journal.Entry
	// Hosts knows the names that this machine has had.
	Hosts *state.Hosts

	treeAt map[string]*Tree
	// treesNamed lists the linked worktrees by branch and by directory name.
	treesNamed map[string][]*Tree
	claimsByID map[string][]*Claim
	// These two are filled in on first use.
	claimsByBranch map[string][]*Claim
	nested         map[string][]string

	findRenamed sync.Once
	renamed     map[string]state.Branch
	renamedErr  error
}

// Load reads everything, without the lock.
func Load(ctx context.Context, w *workspace.Workspace) (*View, error) {
	return load(ctx, w, w.Claims.Load)
}

// LoadWorktrees is Load for a command that only needs claims to resolve a name,
// and must not be stopped by a damaged claims file. It then has those in git's locks.
func LoadWorktrees(ctx context.Context, w *workspace.Workspace) (*View, error) {
	return load(ctx, w, func() (*claimfile.File, error) {
		file, err := w.Claims.Load()
		if problem.Is(err, problem.ClaimsDamaged) {
			return claimfile.Empty(), nil
		}
		return file, err
	})
}

func load(ctx context.Context, w *workspace.Workspace, loadClaims func() (*claimfile.File, error)) (*View, error) {
	var registry []git.Worktree
	var registryErr error
	var reading sync.WaitGroup
	reading.Go(func() { registry, registryErr = w.Repo.Worktrees(ctx) })
	file, err := loadClaims()
	reading.Wait()
	if err != nil {
		return nil, err
	}
	if registryErr != nil {
		return nil, fmt.Errorf("list the worktrees: %w", registryErr)
	}
	s := &View{
		Workspace:  w,
		File:       file,
		treeAt:     map[string]*Tree{},
		treesNamed: map[string][]*Tree{},
		claimsByID: map[string][]*Claim{},
	}
	if s.Ledger, err = w.State.Ledger(); err != nil {
		return nil, err
	}
	if s.Intents, err = w.Journal.Entries(); err != nil {
		return nil, err
	}
	for _, worktree := range registry {
		s.AddTree(worktree)
		w.Claims.AddWorktreeFile(ctx, file, worktree)
	}
	s.Hosts = w.State.Hosts(s.claimedProcesses()...)
	s.bindClaims()
	if err := s.loadShared(); err != nil {
		return nil, err
	}
	return s, nil
}

// AllTrees returns every worktree, the main checkout included.
func (s *View) AllTrees() []*Tree {
	if s.Main == nil {
		return s.Trees
	}
	return append([]*Tree{s.Main}, s.Trees...)
}

// Paths returns the path of every worktree.
func (s *View) Paths() []string {
	var paths []string
	for _, tree := range s.AllTrees() {
		paths = append(paths, tree.Path)
	}
	return paths
}

// TreeAt returns the linked worktree at exactly this path, or nil.
func (s *View) TreeAt(path string) *Tree { return s.treeAt[path] }

// CheckoutAt is TreeAt, with the main checkout included.
func (s *View) CheckoutAt(path string) *Tree {
	if s.Main != nil && s.Main.Path == path {
		return s.Main
	}
	return s.treeAt[path]
}

// TreeHolding returns the innermost linked worktree that is path or holds it, or nil.
func (s *View) TreeHolding(path string) *Tree {
	tree, _ := disk.Enclosing(s.treeAt, path)
	return tree
}

// CheckoutHolding is TreeHolding, with the main checkout included. Git's own directory is part of none.
func (s *View) CheckoutHolding(path string) *Tree {
	if tree := s.TreeHolding(path); tree != nil {
		return tree
	}
	if s.Main != nil && disk.Within(s.Main.Path, path) && !disk.Within(s.Workspace.Repo.Common, path) {
		return s.Main
	}
	return nil
}

// Here returns the linked worktree that the caller is in, or nil.
func (s *View) Here() *Tree { return s.TreeHolding(s.Workspace.Dir) }

// Current returns this view's reading of a worktree from an earlier one, or
// nil if it is no longer registered.
func (s *View) Current(earlier *Tree) *Tree {
	if earlier.Main {
		return s.Main
	}
	if tree := s.treeAt[earlier.Path]; tree != nil && tree.Admin == earlier.Admin {
		return tree
	}
	return nil
}

// Inside lists the registered worktrees, and the repository itself, that lie
// inside a linked worktree or a husk.
func (s *View) Inside(folder string) []string {
	if s.nested == nil {
		s.nested = map[string][]string{}
		for _, path := range append(s.Paths(), s.Workspace.Repo.Common) {
			for above := filepath.Dir(path); above != filepath.Dir(above); above = filepath.Dir(above) {
				s.nested[above] = append(s.nested[above], path)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(s.nested[folder]), func(path string) bool { return !disk.Exists(path) })
}

// Busy returns the unfinished command that is working on a path, or nil.
func (s *View) Busy(path string) *journal.Entry {
	for _, entry := range s.Intents {
		if entry.Intent.Touches(path) {
			return entry
		}
	}
	return nil
}

// The methods below keep a view in step with what a transaction does. They
// change nothing but the view.

// AddTree adds a registered worktree.
func (s *View) AddTree(worktree git.Worktree) *Tree {
	tree := &Tree{Worktree: worktree}
	s.nested = nil
	if tree.Main {
		s.Main = tree
		return tree
	}
	if claim, lockedAt, ours := claimfile.FromLock(tree.LockReason); ours {
		tree.Mirror = &claim
		tree.LockedAt = lockedAt
	}
	s.Trees = append(s.Trees, tree)
	s.treeAt[tree.Path] = tree
	for _, name := range tree.names() {
		s.treesNamed[name] = append(s.treesNamed[name], tree)
	}
	return tree
}

// DropTree takes out the worktree at path, if there is one.
func (s *View) DropTree(path string) {
	s.Trees = slices.DeleteFunc(slices.Clone(s.Trees), func(tree *Tree) bool { return tree.Path == path })
	delete(s.treeAt, path)
}

// AddClaim adds an active claim, and the worktrees that it protects.
func (s *View) AddClaim(claim claimfile.Claim, trees ...*Tree) *Claim {
	added := &Claim{Claim: claim, hosts: s.Hosts}
	for _, tree := range trees {
		if !slices.Contains(tree.Claims, added) {
			tree.Claims = append(tree.Claims, added)
		}
	}
	if len(trees) > 0 {
		added.Tree = trees[0]
	}
	s.Claims = append(s.Claims, added)
	s.claimsByID[added.ID] = append(s.claimsByID[added.ID], added)
	s.claimsByBranch = nil
	return added
}

// DropClaims takes claims out.
func (s *View) DropClaims(ended ...*Claim) {
	gone := map[*Claim]bool{}
	for _, claim := range ended {
		gone[claim] = true
	}
	remaining := func(claim *Claim) bool { return !gone[claim] }
	s.Claims = Select(s.Claims, remaining)
	s.claimsByBranch = nil
	for _, claim := range ended {
		s.claimsByID[claim.ID] = Select(s.claimsByID[claim.ID], remaining)
	}
	for _, tree := range s.AllTrees() {
		tree.Claims = Select(tree.Claims, remaining)
	}
}

// Select returns the items for which keep is true, in a new slice.
func Select[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
