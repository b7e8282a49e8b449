package agenthook

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/agents/live"
	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// recordState brings the agent's record up to date, and hands its messages over.
// It runs at every tool call, so it starts no process unless the agent is new or needs a person.
func (h *handler) recordState(ctx context.Context) (repeated bool) {
	if h.InTask { // The task's run looks after its agent.
		return false
	}
	store, found, err := h.findRecord(ctx)
	if err != nil || found == nil {
		h.warn(err)
		return false
	}
	now := time.Now().UTC()
	unlocked := *found
	heard := unlocked.Hear(h.Event, now)
	if unlocked.Equal(*found) {
		return heard.Repeated
	}
	updated, err := store.Update(ctx, *found, func(a *roster.Agent) { heard = a.Hear(h.Event, now) })
	if err != nil {
		h.warn(err)
		return false
	}
	h.reply.Messages = heard.Messages
	if heard.Attention != "" {
		h.warn(h.callForAttention(ctx, updated, heard.Attention))
	}
	return heard.Repeated
}

// findRecord returns the record of the agent that has sent the event, and makes one for a new agent. It is nil outside a repository.
func (h *handler) findRecord(ctx context.Context) (roster.Store, *roster.Agent, error) {
	// The agent may have left its repository, or gone into a nested one.
	var places []git.Dirs
	for _, dir := range []string{h.Cwd, disk.Abs(h.opts.Dir, cmp.Or(h.ProjectDir, "."))} {
		dirs, inRepository := git.FindDirs(dir)
		if !inRepository || slices.Contains(places, dirs) {
			continue
		}
		places = append(places, dirs)
		store := roster.Store{Common: dirs.Common}
		found, err := h.findIn(store, dirs.Admin)
		if found == nil && err == nil {
			continue
		}
		if err == nil && dir == h.Cwd && h.hasMovedTo(dirs, *found) {
			*found, err = store.Move(ctx, *found, dirs.Admin)
		}
		return store, found, err
	}
	if len(places) == 0 || h.Kind == agent.SessionEnd || h.Subagent != "" {
		return roster.Store{}, nil, nil
	}

	repo, err := h.open(ctx, h.Cwd)
	if err != nil || repo.Repo.Common != places[0].Common {
		return roster.Store{}, nil, nil //nolint:nilerr // What else the event needs reports the failure.
	}
	store := roster.Store{Common: repo.Repo.Common}
	arriving := roster.Agent{Admin: places[0].Admin, Client: h.Client.Name, Process: h.Process, Parent: h.Parent, Session: h.SessionID}
	added, err := store.Add(ctx, arriving, func(a roster.Agent) bool { return a.Sent(h.Event) })
	return store, &added, err
}

// findIn looks for the agent's record in one checkout, and then in all.
func (h *handler) findIn(store roster.Store, admin string) (*roster.Agent, error) {
	agents, err := store.In(admin)
	if found := h.pick(agents); found != nil || err != nil {
		return found, err
	}
	agents, _ = store.All() // Another checkout's trouble must not hide this agent.
	return h.pick(agents), nil
}

func (h *handler) pick(agents []roster.Agent) *roster.Agent {
	at := slices.IndexFunc(agents, func(a roster.Agent) bool { return a.Sent(h.Event) })
	if at < 0 {
		at = slices.IndexFunc(agents, roster.Agent.AwaitsThisProcess)
	}
	if at < 0 {
		return nil
	}
	return &agents[at]
}

// hasMovedTo reports whether an agent now belongs to the checkout that the event comes from. An agent stays
// with the worktree that start gave it. A visit to the main checkout moves nobody, nor does a subagent's worktree.
func (h *handler) hasMovedTo(dirs git.Dirs, a roster.Agent) bool {
	return a.Admin != dirs.Admin && dirs.Admin != dirs.Common && !a.WasLaunched() && h.Subagent == ""
}

func (h *handler) callForAttention(ctx context.Context, a roster.Agent, reason roster.State) error {
	repo, err := h.open(ctx, h.Cwd)
	if err == nil && !disk.Within(repo.Repo.Common, a.Admin) { // The agent is visiting another repository.
		repo, err = h.open(ctx)
	}
	if err != nil {
		return err
	}
	w, err := h.commands.Begin(ctx, repo)
	if err != nil {
		return err
	}
	return live.CallForAttention(ctx, w, a, reason)
}
