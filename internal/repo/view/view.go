// Package view is the repository as one command has read it. It reads the claims file, git's
// registry and our state, matches claims with worktrees, and resolves names. It never writes.
//
// Start reading at View and Load. Names are resolved in resolve.go, and owner.go
// decides whether a claim is the caller's.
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
	// Trees lists the linked worktrees.
	Trees []*Tree
	// Main is the main checkout, or nil in a bare repository.
	Main *Tree
	// Claims lists the active claims, including those that survive only in a worktree's git lock.
	Claims []*Claim
	// Shared is empty unless claims are shared.
	Shared Shared
	// Intents lists what other commands are doing, or left undone.
	Intents []*journal.Entry
	// Hosts knows the names that this machine has had.
	Hosts *state.Hosts

	treeAt map[string]*Tree
	// treesNamed lists the linked worktrees by branch and by directory name.
	treesNamed map[string][]*Tree
	claimsByID map[string][]*Claim
	// These two are filled in on first use, under indexing, since several goroutines may read one view.
	indexing       sync.Mutex
	claimsByBranch map[string][]*Claim
	nested         map[string][]string
}

// Load reads everything, without the lock.
func Load(ctx context.Context, w *workspace.Workspace) (*View, error) {
	return load(ctx, w, w.Claims.Load)
}

// LoadWorktrees is Load for a command that needs claims only to resolve a name. If the
// claims file is damaged, it does not fail: the view then has only the claims in git's locks.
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
	v := &View{
		Workspace:  w,
		File:       file,
		treeAt:     map[string]*Tree{},
		treesNamed: map[string][]*Tree{},
		claimsByID: map[string][]*Claim{},
	}
	if v.Ledger, err = w.State.Ledger(); err != nil {
		return nil, err
	}
	if v.Intents, err = w.Journal.Entries(); err != nil {
		return nil, err
	}
	for _, worktree := range registry {
		v.AddTree(worktree)
		w.Claims.AddWorktreeFile(ctx, file, worktree)
	}
	v.Hosts = w.State.Hosts(v.claimedProcesses()...)
	v.bindClaims()
	if err := v.loadShared(); err != nil {
		return nil, err
	}
	return v, nil
}

// AllTrees returns every worktree, the main checkout included.
func (v *View) AllTrees() []*Tree {
	if v.Main == nil {
		return v.Trees
	}
	return append([]*Tree{v.Main}, v.Trees...)
}

// Paths returns the path of every worktree.
func (v *View) Paths() []string {
	var paths []string
	for _, tree := range v.AllTrees() {
		paths = append(paths, tree.Path)
	}
	return paths
}

// TreeAt returns the linked worktree at exactly this path, or nil.
func (v *View) TreeAt(path string) *Tree { return v.treeAt[path] }

// CheckoutAt is TreeAt, with the main checkout included.
func (v *View) CheckoutAt(path string) *Tree {
	if v.Main != nil && v.Main.Path == path {
		return v.Main
	}
	return v.treeAt[path]
}

// TreeContaining returns the innermost linked worktree that is path or contains it, or nil.
func (v *View) TreeContaining(path string) *Tree {
	tree, _ := disk.Enclosing(v.treeAt, path)
	return tree
}

// CheckoutContaining is TreeContaining, with the main checkout included. Git's own directory belongs to no checkout.
func (v *View) CheckoutContaining(path string) *Tree {
	if tree := v.TreeContaining(path); tree != nil {
		return tree
	}
	if v.Main != nil && disk.Within(v.Main.Path, path) && !disk.Within(v.Workspace.Repo.Common, path) {
		return v.Main
	}
	return nil
}

// Here returns the linked worktree that the caller is in, or nil.
func (v *View) Here() *Tree { return v.TreeContaining(v.Workspace.Dir) }

// Current takes a worktree from an earlier view, and returns the same worktree in this
// view. It returns nil if the worktree is no longer registered.
func (v *View) Current(earlier *Tree) *Tree {
	if earlier.Main {
		return v.Main
	}
	if tree := v.treeAt[earlier.Path]; tree != nil && tree.Admin == earlier.Admin {
		return tree
	}
	return nil
}

// Inside lists the registered worktrees, and the repository itself, that lie
// inside a linked worktree or a husk.
func (v *View) Inside(folder string) []string {
	v.indexing.Lock()
	defer v.indexing.Unlock()
	if v.nested == nil {
		v.nested = map[string][]string{}
		for _, path := range append(v.Paths(), v.Workspace.Repo.Common) {
			for above := filepath.Dir(path); above != filepath.Dir(above); above = filepath.Dir(above) {
				v.nested[above] = append(v.nested[above], path)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(v.nested[folder]), func(path string) bool { return !disk.Exists(path) })
}

// UnfinishedAt returns the unfinished command that is working on a path, or nil.
func (v *View) UnfinishedAt(path string) *journal.Entry {
	for _, entry := range v.Intents {
		if entry.Intent.Touches(path) {
			return entry
		}
	}
	return nil
}

// The methods below keep a view in step with what a transaction does. They
// change nothing but the view.

// AddTree adds a registered worktree.
func (v *View) AddTree(worktree git.Worktree) *Tree {
	tree := &Tree{Worktree: worktree}
	v.nested = nil
	if tree.Main {
		v.Main = tree
		return tree
	}
	if claim, lockedAt, ours := claimfile.FromLock(tree.LockReason); ours {
		tree.Mirror = &claim
		tree.LockedAt = lockedAt
	}
	v.Trees = append(v.Trees, tree)
	v.treeAt[tree.Path] = tree
	for _, name := range tree.names() {
		v.treesNamed[name] = append(v.treesNamed[name], tree)
	}
	return tree
}

// DropTree takes out the worktree at path, if there is one.
func (v *View) DropTree(path string) {
	v.Trees = slices.DeleteFunc(slices.Clone(v.Trees), func(tree *Tree) bool { return tree.Path == path })
	delete(v.treeAt, path)
}

// AddClaim adds an active claim, and the worktrees that it protects.
func (v *View) AddClaim(claim claimfile.Claim, trees ...*Tree) *Claim {
	added := &Claim{Claim: claim, hosts: v.Hosts}
	for _, tree := range trees {
		if !slices.Contains(tree.Claims, added) {
			tree.Claims = append(tree.Claims, added)
		}
	}
	if len(trees) > 0 {
		added.Tree = trees[0]
	}
	v.Claims = append(v.Claims, added)
	v.claimsByID[added.ID] = append(v.claimsByID[added.ID], added)
	v.claimsByBranch = nil
	return added
}

// DropClaims takes claims out.
func (v *View) DropClaims(ended ...*Claim) {
	gone := map[*Claim]bool{}
	for _, claim := range ended {
		gone[claim] = true
	}
	remaining := func(claim *Claim) bool { return !gone[claim] }
	v.Claims = Select(v.Claims, remaining)
	v.claimsByBranch = nil
	for _, claim := range ended {
		v.claimsByID[claim.ID] = Select(v.claimsByID[claim.ID], remaining)
	}
	for _, tree := range v.AllTrees() {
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
