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
// It reports whether the event is a copy of one that has been answered.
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
	// Most events change nothing. Try the event on a copy first, to avoid taking the lock.
	trial := *found
	outcome := trial.Apply(h.Event, now)
	if trial.Equal(*found) {
		return outcome.Repeated
	}
	updated, err := store.Update(ctx, *found, func(a *roster.Agent) { outcome = a.Apply(h.Event, now) })
	if err != nil {
		h.warn(err)
		return false
	}
	h.reply.Messages = outcome.Messages
	if outcome.Attention != "" {
		h.warn(h.callForAttention(ctx, updated, outcome.Attention))
	}
	return outcome.Repeated
}

// findRecord returns the record of the agent that has sent the event, and makes one for a new agent. It is nil outside a repository.
func (h *handler) findRecord(ctx context.Context) (roster.Store, *roster.Agent, error) {
	// Look in the project's folder too: the agent may have left its repository, or gone into a nested one.
	projectDir := disk.Abs(h.opts.Dir, cmp.Or(h.ProjectDir, "."))
	var searched []git.Dirs
	for _, dir := range []string{h.Cwd, projectDir} {
		dirs, inRepository := git.FindDirs(dir)
		if !inRepository || slices.Contains(searched, dirs) {
			continue
		}
		searched = append(searched, dirs)
		store := roster.Store{Common: dirs.Common}
		found, err := h.findIn(store, dirs.Admin)
		if err != nil {
			return store, found, err
		}
		if found == nil {
			continue
		}
		if dir == h.Cwd && h.hasMovedTo(dirs, *found) {
			*found, err = store.Move(ctx, *found, dirs.Admin)
		}
		return store, found, err
	}
	if len(searched) == 0 || h.Kind == agent.SessionEnd || h.Subagent != "" {
		return roster.Store{}, nil, nil
	}
	return h.addRecord(ctx, searched[0])
}

// addRecord makes a record for an agent that was started by hand. It is nil if the repository cannot be opened.
func (h *handler) addRecord(ctx context.Context, dirs git.Dirs) (roster.Store, *roster.Agent, error) {
	// FindDirs makes none of git's checks, so open the repository before writing to it.
	repo, err := h.open(ctx, h.Cwd)
	if err != nil || repo.Repo.Common != dirs.Common {
		return roster.Store{}, nil, nil //nolint:nilerr // Any other step that needs the repository reports the failure.
	}
	store := roster.Store{Common: repo.Repo.Common}
	newAgent := roster.Agent{Admin: dirs.Admin, Client: h.Client.Name, Process: h.Process, Parent: h.Parent, Session: h.SessionID}
	added, err := store.Add(ctx, newAgent, func(a roster.Agent) bool { return a.IsSourceOf(h.Event) })
	return store, &added, err
}

// findIn looks for the agent's record in one checkout, and then in all.
func (h *handler) findIn(store roster.Store, admin string) (*roster.Agent, error) {
	agents, err := store.In(admin)
	if found := h.sourceAmong(agents); found != nil || err != nil {
		return found, err
	}
	agents, _ = store.All() // A record that cannot be read in another checkout must not hide this agent.
	return h.sourceAmong(agents), nil
}

// sourceAmong returns the agent that has sent the event, or nil.
func (h *handler) sourceAmong(agents []roster.Agent) *roster.Agent {
	at := slices.IndexFunc(agents, func(a roster.Agent) bool { return a.IsSourceOf(h.Event) })
	if at < 0 {
		at = slices.IndexFunc(agents, roster.Agent.AwaitsThisProcess)
	}
	if at < 0 {
		return nil
	}
	return &agents[at]
}

// hasMovedTo reports whether an agent now belongs to the checkout that the event comes from. An agent stays
// with the worktree that "aw start" gave it. An event from the main checkout or from a subagent does not count as a move.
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
	return live.CallForAttention(ctx, w, a, string(reason))
}
