package agenthook

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/claims/claim"
	"github.com/activework/activework/internal/claims/share"
	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/worktree/create"
	"github.com/activework/activework/internal/worktree/remove"
)

func (h *handler) createWorktree(ctx context.Context) error {
	repo, err := h.open(ctx, h.Cwd)
	if err != nil {
		return err
	}
	if err := workspace.CheckName(h.Worktree); err != nil {
		return err
	}
	v, err := h.read(ctx, repo)
	if err != nil {
		return err
	}
	if tree := h.usersWorktree(v); tree != nil {
		if err := claim.Arrive(ctx, v, claim.Arrival{Tree: tree, Users: h.users(), Recheck: true}); err != nil {
			return err
		}
		h.reply.Created = &create.Created{Site: view.Site{Name: h.Worktree, Path: tree.Path, Branch: tree.Branch}, Existed: true}
		h.reply.Owner = tree.Claims[0].Owner
		return nil
	}

	name, err := h.nameToCreate(ctx, v.Workspace)
	if err != nil {
		return err
	}
	created, err := h.commands.CreateWorktree(ctx, repo, name)
	if err != nil && created != nil { // The client exits now without a SessionEnd event, so end the claim here.
		defer share.SendLater(ctx, v.Workspace)
		return errors.Join(err, claim.End(ctx, v.Workspace, func(v *view.View) []*view.Claim {
			return view.Select(claimsOfAgent(v), func(own *view.Claim) bool { return own.Located().Path == created.Path })
		}))
	}
	if err != nil {
		return err
	}
	if err := lendHooks(ctx, v.Workspace.Repo, created.Path); err != nil {
		h.opts.Log.Warn("our hooks will not run in this worktree: " + err.Error())
	}
	h.reply.Created = created
	h.reply.Owner = repo.Owner
	return nil
}

// nameToCreate reads pr-12 as the pull request 12, because the client sends that name
// for "#12". It stays a plain name if an ordinary branch has that name, or if there is no remote.
func (h *handler) nameToCreate(ctx context.Context, w *workspace.Workspace) (string, error) {
	number := lineage.PullNumberIn(h.Worktree)
	if number == 0 {
		return h.Worktree, nil
	}
	branches, err := trunk.List(ctx, w)
	if err != nil {
		return "", err
	}
	if branches.TrunkRemote() == "" || branches.Tip(h.Worktree) != "" && branches.Record(h.Worktree).Review.Number == 0 {
		return h.Worktree, nil
	}
	return "pr:" + strconv.Itoa(number), nil
}

// usersWorktree returns the worktree that is asked for, if the agent's user has claimed it.
func (h *handler) usersWorktree(v *view.View) *view.Tree {
	target, _ := v.FindByName(h.Worktree, "worktree") // Creating it reports an ambiguous name.
	tree := target.Tree
	if tree == nil || tree.Main || len(tree.Claims) == 0 || v.CheckUsable(tree) != nil {
		return nil
	}
	if holder := tree.Claims[0]; holder.Dead() || !v.BelongsToAny(holder, h.users()) {
		return nil
	}
	return tree
}

func (h *handler) removeWorktree(ctx context.Context) error {
	if h.Path == "" {
		return errors.New("the event has no worktree_path")
	}
	path := disk.Real(disk.Abs(h.Cwd, h.Path))
	wasGone := !disk.Exists(path) || rescue.IsHusk(path)
	if err := h.releaseAndRemove(ctx, path); err != nil && !wasGone {
		return err
	}
	return nil
}

// releaseAndRemove removes the worktree at path under the guards. The agent's claim ends only if the worktree is removed.
func (h *handler) releaseAndRemove(ctx context.Context, path string) error {
	repo, err := h.open(ctx, path, h.Cwd)
	if err != nil {
		return err
	}
	v, err := h.read(ctx, repo)
	if err != nil {
		return err
	}
	w := v.Workspace
	if v, err = txn.RecoverAndLoad(ctx, w); err != nil {
		return err
	}
	tree := v.TreeAt(path)
	if tree == nil {
		return view.NotFound(path)
	}

	var req remove.Request
	if !slices.ContainsFunc(tree.Claims, func(c *view.Claim) bool { return !v.IsCallerName(c.Owner) && !c.Dead() }) {
		req.Release = new(claim.ReleaseRequest)
	}
	if err := takeBackHooks(path); err != nil {
		return err
	}
	outcome, err := remove.Target(ctx, v, v.TargetOf(tree), req)
	if err != nil {
		return errors.Join(err, lendHooks(ctx, w.Repo, path))
	}
	share.SendLater(ctx, w)
	h.reply.Removed = &outcome
	return nil
}
