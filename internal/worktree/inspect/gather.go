package inspect

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/worktree/contents"
	"github.com/activework/activework/internal/worktree/guard"
)

// Gather finds out everything about the planned removals. It takes no lock.
func Gather(ctx context.Context, v *view.View, branches *trunk.Branches, removals []*Removal, dryRun bool) {
	var toJudge []*Removal
	var subjects []landed.Branch
	for _, r := range removals {
		r.Tip = branches.Tip(r.Branch)
		r.TrunkTips = branches.TrunkTips()
		r.Fetched = branches.Fetched
		r.Protected = branches.Protected(r.Branch)
		if stored := branches.Record(r.Branch); stored.ID != "" {
			r.BranchRecord = &stored
		}
		verdictMatters := r.ForBranch != NeverDelete || r.Sweep
		if r.Tip != "" && r.Tip == r.JustLanded.Tip {
			r.Verdict = landed.Verdict{State: landed.Landed, Proof: r.JustLanded.Proof}
		} else if r.Tip != "" && !r.Protected && verdictMatters {
			toJudge = append(toJudge, r)
			subjects = append(subjects, branches.Subject(r.Branch))
		}
	}
	var judging sync.WaitGroup
	judging.Go(func() {
		judge := branches.CachingJudge()
		judge.ReadOnly = dryRun
		for i, verdict := range judge.Verdicts(ctx, subjects) {
			toJudge[i].Verdict = verdict
		}
		markOnlyRemoteCommits(ctx, v, branches, toJudge)
	})
	inspectAll(ctx, v, removals)
	judging.Wait()
	for _, r := range removals {
		r.FindAgentsToEnd(v)
	}
	Scan(ctx, v, removals...)
}

func inspectAll(ctx context.Context, v *view.View, removals []*Removal) {
	log := v.Workspace.Log
	defer log.Progress("")
	toInspect := view.Select(removals, func(r *Removal) bool {
		// A sweep always keeps a claimed worktree, so its contents do not matter.
		return r.Tree != nil && (!r.Sweep || len(r.Tree.Claims) == 0)
	})
	var done atomic.Int64
	workspace.InParallel(toInspect, func(r *Removal) {
		r.Inspect(ctx, v)
		if len(toInspect) > 1 {
			log.Progress(fmt.Sprintf("Checking worktrees: %d of %d", done.Add(1), len(toInspect)))
		}
	})
}

// Inspect finds out what is in the worktree.
func (r *Removal) Inspect(ctx context.Context, v *view.View) {
	w, tree := v.Workspace, r.Tree
	link, _ := v.Link(tree)
	r.Missing = link == git.Missing
	r.Contents = nil
	if tree.Main || link == git.Broken {
		return
	}
	target := contents.Target{Admin: tree.Admin, Path: tree.Path, Detached: tree.Branch == ""}
	if r.Missing {
		target.Path = ""
	}
	inspector := contents.Inspector{Repo: w.Repo, Disposable: w.Config.Disposable, OneThread: r.Sweep}
	found, err := inspector.Inspect(ctx, target)
	r.Err = err
	if err == nil {
		r.Contents = found
	}
}

// Scan finds the processes in the worktrees, with one pass over all processes.
func Scan(ctx context.Context, v *view.View, removals ...*Removal) {
	withTrees := view.Select(removals, func(r *Removal) bool { return r.Tree != nil })
	if len(withTrees) == 0 {
		return
	}
	users, err := v.Users(ctx)
	for _, r := range withTrees {
		r.Users = r.withoutAgentsToEnd(users[r.Tree.Path])
		r.Scanned = err == nil
		if r.Err == nil {
			r.Err = err
		}
	}
}

// FactsAbout returns the contents of one worktree and the processes in it.
func FactsAbout(ctx context.Context, v *view.View, tree *view.Tree) Facts {
	r := &Removal{Target: Target{Tree: tree}}
	r.Inspect(ctx, v)
	Scan(ctx, v, r)
	return r.Facts
}

// Refresh updates the removals from a newer view, and looks for processes again. It drops a removal if
// another command has removed its worktree.
func Refresh(ctx context.Context, v *view.View, removals []*Removal) []*Removal {
	var left []*Removal
	for _, r := range removals {
		if before := r.Tree; before != nil {
			now := v.TreeAt(before.Path)
			if now == nil {
				continue
			}
			if !sameCheckout(before, now) {
				r.Err = guard.ErrChanged
			}
			r.Tree = now
			r.AgentsToEnd = nil // It is too late to end an agent, so one that still runs counts like any other process.
		}
		left = append(left, r)
	}
	Scan(ctx, v, left...)
	return left
}

func sameCheckout(before, now *view.Tree) bool {
	sameHead := now.Branch == before.Branch && now.Detached == before.Detached
	return now.Admin == before.Admin && sameHead && now.Record().Created.Equal(before.Record().Created)
}

// markOnlyRemoteCommits marks the unlanded branches whose commits all came from a remote. After an error a
// branch is not marked, so it is kept.
func markOnlyRemoteCommits(ctx context.Context, v *view.View, branches *trunk.Branches, removals []*Removal) {
	fromRemote := view.Select(removals, func(r *Removal) bool {
		return r.Verdict.State != landed.Landed && r.BranchRecord != nil && r.BranchRecord.Fork == "" && r.Tree != nil
	})
	if len(fromRemote) == 0 {
		return
	}
	family := lineage.New(v, branches)
	for _, r := range fromRemote {
		r.OnlyRemoteCommits, _ = family.HasOnlyRemoteCommits(ctx, r.Branch)
	}
}
