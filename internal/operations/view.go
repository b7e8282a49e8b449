package operations

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/activework/activework/internal/claims"
	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/state"
)

// view is the claims file, git's registry and our state, matched up.
type view struct {
	w      *Workspace
	file   *claims.File
	ledger *state.Ledger
	// trees holds the linked worktrees. main is nil in a bare repository.
	trees []*tree
	main  *tree
	// held holds the active claims, also those that survive only in a lock.
	held []*held
	// intents holds what other commands are doing, or left undone.
	intents []*state.Entry[intent]
	// resumed holds the interrupted restores that were finished before this view was read.
	resumed []*restoration

	byPath map[string]*tree
	// byName lists the linked worktrees by branch and by directory name.
	byName map[string][]*tree
	byID   map[string][]*held
	// nested and byBranch are filled in on first use.
	nested   map[*tree][]string
	byBranch map[string][]*held
}

// tree is a worktree and the claims that protect it.
type tree struct {
	git.Worktree
	held []*held
	// mirror is the claim in our own git lock, if the worktree has one.
	mirror   *claims.Claim
	lockedAt time.Time
	stored   *state.Worktree
}

// held is an active claim and its worktree, if it has one.
type held struct {
	claims.Claim
	tree *tree
}

// record returns what we stored about the worktree. An unreadable record makes
// it unmanaged, which keeps it.
func (t *tree) record() state.Worktree {
	if t.stored == nil {
		record, _ := state.LoadWorktree(t.Admin)
		t.stored = &record
	}
	return *t.stored
}

func (t *tree) updateRecord(change func(*state.Worktree)) error {
	before := t.record()
	if change(t.stored); *t.stored == before {
		return nil
	}
	return state.SaveWorktree(t.Admin, *t.stored)
}

func (t *tree) foreignLock() bool { return t.Locked && t.mirror == nil }

// workBranch is the branch checked out, or the one a paused operation returns to.
func (t *tree) workBranch() string {
	if branches, _ := t.Branches(); len(branches) > 0 {
		return branches[0]
	}
	return t.Branch
}

// look reads everything, without the lock.
func (w *Workspace) look(ctx context.Context) (*view, error) {
	v := &view{w: w, byPath: map[string]*tree{}, byName: map[string][]*tree{}, byID: map[string][]*held{}}
	var registry []git.Worktree
	listed := make(chan error, 1)
	go func() {
		var err error
		registry, err = w.repo.Worktrees(ctx)
		listed <- err
	}()
	var err error
	v.file, err = w.claims.Load()
	if err = cmp.Or(err, <-listed); err != nil {
		return nil, err
	}
	if v.ledger, err = w.state.Ledger(); err != nil {
		return nil, err
	}
	if v.intents, err = w.intent.Entries(); err != nil {
		return nil, err
	}
	for _, entry := range registry {
		v.addTree(entry)
	}
	v.bindClaims()
	return v, nil
}

func (v *view) addTree(entry git.Worktree) *tree {
	t := &tree{Worktree: entry}
	if t.Main {
		v.main = t
		return t
	}
	if claim, at, ours := claims.FromLock(t.LockReason); ours {
		t.mirror, t.lockedAt = &claim, at
	}
	branch := t.Branch
	if branch == "" {
		branch = t.workBranch()
	}
	v.trees, v.byPath[t.Path] = append(v.trees, t), t
	for _, name := range slices.Compact([]string{branch, filepath.Base(t.Path)}) {
		if name != "" {
			v.byName[name] = append(v.byName[name], t)
		}
	}
	return t
}

func (v *view) addClaim(claim claims.Claim, trees ...*tree) *held {
	h := &held{Claim: claim}
	for _, t := range slices.Backward(trees) {
		if !slices.Contains(t.held, h) {
			h.tree, t.held = t, append(t.held, h)
		}
	}
	v.held, v.byID[h.ID] = append(v.held, h), append(v.byID[h.ID], h)
	return h
}

// forget takes claims out of the view.
func (v *view) forget(ended ...*held) {
	gone := map[*held]bool{}
	for _, h := range ended {
		gone[h] = true
	}
	without := func(claimed []*held) []*held {
		return slices.DeleteFunc(slices.Clone(claimed), func(h *held) bool { return gone[h] })
	}
	v.held, v.byBranch = without(v.held), nil
	for _, h := range ended {
		v.byID[h.ID] = without(v.byID[h.ID])
	}
	for _, t := range v.all() {
		t.held = without(t.held)
	}
}

// all returns every worktree, the main checkout included.
func (v *view) all() []*tree {
	if v.main == nil {
		return v.trees
	}
	return append([]*tree{v.main}, v.trees...)
}

func (v *view) paths() []string {
	var paths []string
	for _, t := range v.all() {
		paths = append(paths, t.Path)
	}
	return paths
}

// managed reports whether cleanup may remove the worktree without --all.
func (v *view) managed(t *tree) bool {
	return !t.record().Created.IsZero() || v.prefixed(t.Branch)
}

func (v *view) managedBranch(ctx context.Context, name string) bool {
	return v.prefixed(name) || v.ourBranch(ctx, name) != nil
}

// ourBranch returns the record of a branch that we created, or nil. The record
// is void if the branch was since deleted and made again by hand.
func (v *view) ourBranch(ctx context.Context, name string) *state.Branch {
	record, created := v.ledger.Branches[name]
	if !created {
		return nil
	}
	if reflog, _ := v.w.repo.Reflog(ctx, name); len(reflog) > 0 && record.Fork != "" {
		if _, first := reflog[0].CreatedFrom(); first && reflog[0].OID != record.Fork {
			return nil
		}
	}
	return &record
}

func (v *view) prefixed(branch string) bool {
	prefix := v.w.config.BranchPrefix
	return prefix != "" && strings.HasPrefix(branch, prefix)
}

// claimsOn returns the claims that name a branch, or would get it for their worktree.
func (v *view) claimsOn(branch string) []*held {
	if v.byBranch == nil {
		v.byBranch = map[string][]*held{}
		for _, h := range v.held {
			names := []string{h.Branch, h.ID, v.w.branchFor(h.ID)}
			slices.Sort(names)
			for _, name := range slices.Compact(names) {
				v.byBranch[name] = append(v.byBranch[name], h)
			}
		}
	}
	return v.byBranch[branch]
}

// here returns the linked worktree that the caller is in, or nil.
func (v *view) here() *tree {
	t, _ := disk.Enclosing(v.byPath, v.w.opts.Dir)
	return t
}

// busy returns the unfinished command that is working on a path.
func (v *view) busy(path string) *state.Entry[intent] {
	for _, entry := range v.intents {
		if entry.Intent.touches(path) {
			return entry
		}
	}
	return nil
}
