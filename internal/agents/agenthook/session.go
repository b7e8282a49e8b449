package agenthook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/activework/activework/internal/claims/claim"
	"github.com/activework/activework/internal/claims/share"
	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/keep/undo"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/worktree/guard"
)

func (h *handler) startSession(ctx context.Context) error {
	if h.InTask {
		return nil
	}
	repo, err := h.open(ctx, h.Cwd)
	if err != nil {
		return errors.Join(err, h.ExportOwner(h.Client.OwnerFor(h.SessionID)))
	}
	h.warn(h.ExportOwner(repo.Owner))
	w, err := h.commands.Begin(ctx, repo)
	if err != nil {
		return err
	}
	if previous := h.TakeHandover(w.State); previous != "" {
		if err := claim.Transfer(ctx, w, previous); err != nil {
			return err
		}
	}

	v, err := view.Load(ctx, w)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(v.ClaimsOf(w.Owner), (*view.Claim).Dead) { // The agent was killed, and has been resumed.
		if err := claim.Transfer(ctx, w, w.Owner); err != nil {
			return err
		}
	}
	if v, err = h.arrive(ctx, v); err != nil {
		return err
	}
	h.reply.ForModel = append(h.reply.ForModel, briefing(v)...)
	return nil
}

func (h *handler) endSession(ctx context.Context) error {
	// If the client's process is known, the next session finds its owner by that process, and needs no handover.
	if h.InTask || h.Continues() && h.Process.PID != 0 {
		return nil
	}
	h.opts.Patience = time.Second // Claude Code allows this hook 1.5 seconds.
	repo, err := h.open(ctx, h.Cwd)
	if err != nil {
		return err
	}
	v, err := h.read(ctx, repo)
	if err != nil {
		return err
	}
	w := v.Workspace
	// Take a checkpoint here too, because no client reports the end of its turn after an API error.
	// It is deferred so that the claims, which are quick to end, are dealt with before the hook's time runs out.
	defer h.checkpointAll(ctx, v, checkoutsOfAgent(v), checkpoint.Cause{Text: "the end of " + h.Client.Name + "'s session"})
	switch {
	case len(claimsOfAgent(v)) == 0:
		return nil
	case h.Continues():
		return h.LeaveHandover(w.State, w.Owner)
	}
	for _, ending := range claimsOfAgent(v) {
		if ending.Tree != nil && !ending.Tree.Main {
			h.warn(takeBackHooks(ending.Tree.Path))
		}
	}
	defer share.SendLater(ctx, w)
	return claim.End(ctx, w, claimsOfAgent)
}

// claimsOfAgent returns the calling agent's claims. Two clients that resume the same
// session share an owner, so the claims of the other client are left out.
func claimsOfAgent(v *view.View) []*view.Claim {
	w := v.Workspace
	return view.Select(v.ClaimsOf(w.Owner), func(own *view.Claim) bool {
		_, isAgent := w.State.AgentOf(own.Identity)
		return own.Is(w.Agent) || w.Agent.PID == 0 || !isAgent || own.Dead()
	})
}

func (h *handler) endTurn(ctx context.Context) error {
	repo, err := h.open(ctx, h.Cwd)
	if err != nil {
		return err
	}
	w, err := h.commands.Begin(ctx, repo)
	if err != nil {
		return err
	}
	v, err := view.Load(ctx, w)
	if err == nil {
		v, err = h.arrive(ctx, v)
	} else {
		v, err = view.LoadWorktrees(ctx, w)
	}
	if err != nil {
		return err
	}

	h.checkpointAll(ctx, v, checkoutsOfAgent(v), checkpoint.Cause{Text: "the end of " + h.Client.Name + "'s turn"})
	return nil
}

// checkoutsOfAgent returns the checkout that the calling agent is in, and those that it has claimed. Some may be nil.
func checkoutsOfAgent(v *view.View) []*view.Tree {
	trees := []*view.Tree{v.CallersCheckout()}
	for _, own := range v.ClaimsOf(v.Workspace.Owner) {
		trees = append(trees, own.Tree)
	}
	return trees
}

// checkpointAll takes a checkpoint of each checkout. A failure is only a warning.
func (h *handler) checkpointAll(ctx context.Context, v *view.View, trees []*view.Tree, cause checkpoint.Cause) {
	for i, tree := range trees {
		if tree == nil || slices.Index(trees, tree) < i || v.UnfinishedAt(tree.Path) != nil || v.CheckUsable(tree) != nil {
			continue
		}
		_, err := undo.Save(ctx, v, tree, cause)
		h.warn(err)
	}
}

// briefingLimit keeps the briefing below 10,000 characters, which is all that a client shows its model.
const briefingLimit = 9000

// briefing tells an agent who it is, and who has claimed what.
func briefing(v *view.View) []string {
	w := v.Workspace
	all := v.EveryonesClaims()
	lines := []string{fmt.Sprintf("activework: you are %s. Active claims: %d. Leave other owners' worktrees alone.", w.Owner, len(all))}
	room := briefingLimit
	for i, active := range all {
		located := active.Located()
		where := cmp.Or(result.ShortPath(w.Repo.Root, located.Path), "no worktree")
		line := fmt.Sprintf("- %.80s (%.120s): %.200s", located.ID, where, guard.Holder(located))
		if len(located.Files) > 0 {
			line += fmt.Sprintf("; files: %.200s", strings.Join(located.Files, ", "))
		}
		if !v.IsCallerName(active.Owner) && v.CallerMayUse(active) {
			line += "; you work under this claim"
		}
		room -= len(line) + 1
		if room < 0 {
			return append(lines, fmt.Sprintf("- and %d more; see: aw status", len(all)-i))
		}
		lines = append(lines, line)
	}
	return lines
}
