package app

import (
	"context"
	"strconv"

	"github.com/activework/activework/internal/handler/create"
	"github.com/activework/activework/internal/handler/syncing"
	"github.com/activework/activework/internal/lineage"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/txn"
	"github.com/activework/activework/internal/workspace"
)

// review checks out a pull request, or brings its checkout up to date.
func review(ctx context.Context, w *workspace.Workspace, req WorktreeRequest) (*create.Created, error) {
	if req.Base != "" {
		return nil, problem.New(problem.Usage, problem.BadUsage, "--base and a pull request contradict each other: give one")
	}
	found, err := create.FetchReview(ctx, w, req.Name, req.Trusted)
	if err != nil {
		return nil, err
	}
	req.Name = lineage.ReviewName(found.Number)
	req.Review = found
	req.Claim.Repeats = true

	all, err := lineage.ReadNotes(ctx, w.Repo)
	if err != nil {
		return nil, err
	}
	// Trust is taken away before the new code arrives, and given only after.
	before := all[req.Name]
	vetted := found.Vet(before)
	if before.Pull == found.Number && vetted.Unvetted {
		if err := txn.Note(ctx, w, req.Name, before, vetted); err != nil {
			return nil, err
		}
	}
	created, err := create.Create(ctx, w, req)
	if err != nil {
		return created, err
	}
	if !created.NewBranch {
		if err := follow(ctx, w, created, found.Head.Commit); err != nil {
			return created, err
		}
	}

	switch {
	case vetted.Unvetted:
		w.Log.Warn("this pull request may come from a fork, so no hook was run and no ignored file was copied",
			problem.RunOn("if you have read it", "worktree", "pr:"+strconv.Itoa(found.Number), "--trusted"))
	case before.Unvetted && !created.NewBranch:
		if err := txn.Note(ctx, w, req.Name, before, vetted); err != nil {
			return created, err
		}
		if err := create.Furnish(ctx, w, created.Path); err != nil {
			return created, err
		}
		return created, create.SetUp(ctx, w, created.Tree, created.Site)
	}
	return created, nil
}

// follow brings a worktree that was there already up to date with what it is a checkout of.
func follow(ctx context.Context, w *workspace.Workspace, created *create.Created, head string) error {
	synced, err := syncing.Follow(ctx, w, created.Path, head)
	if synced.Status == syncing.Updated {
		w.Log.Info("Updated " + created.Name + ": " + synced.Detail)
	}
	return err
}
