package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/activework/activework/internal/api"
	"github.com/activework/activework/internal/claude"
	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/guard"
	"github.com/activework/activework/internal/handler/claim"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/rescue"
	"github.com/activework/activework/internal/result"
	"github.com/activework/activework/internal/snapshot"
	"github.com/activework/activework/internal/workspace"
)

// ClaudeRequest is one event of Claude Code, and what its environment says.
type ClaudeRequest struct {
	claude.Event
	// ProjectDir is the folder that the client was started in, or "".
	ProjectDir string
	// EnvFile is the file from which the session's commands get their variables, or "".
	EnvFile string
	// InTask is set if the agent works on a task, whose run holds its claim.
	InTask bool
}

// ClaudeReply is what came of an event. At most one of its parts is set.
type ClaudeReply struct {
	// Root is the main checkout, or "" if the event was in no repository.
	Root    string
	Created *api.Worktree
	Removed *api.Outcome
	// Briefing is what the agent is told as its session starts.
	Briefing []string
}

// HandleClaude acts on an event, as the owner that the event's session stands for.
func HandleClaude(ctx context.Context, opts Options, req ClaudeRequest) (ClaudeReply, error) {
	opts.ExplicitOwner = req.Owner()
	h := &claudeHook{ClaudeRequest: req, opts: opts}
	var err error
	switch req.Name {
	case claude.WorktreeCreate:
		err = h.createWorktree(ctx)
	case claude.WorktreeRemove:
		err = h.removeWorktree(ctx)
	case claude.SessionStart, claude.SessionEnd:
		// These cannot block, so a failure is only worth a warning.
		if err := h.followSession(ctx); err != nil && !problem.Is(err, problem.NoRepository) {
			opts.Log.Warn(err.Error())
		}
	}
	return h.reply, err
}

type claudeHook struct {
	ClaudeRequest
	opts  Options
	reply ClaudeReply
}

// open opens the first of the folders that is in a repository, or else the project's or the caller's.
func (h *claudeHook) open(ctx context.Context, dirs ...string) (session *Session, err error) {
	for _, dir := range append(dirs, h.ProjectDir, ".") {
		if dir == "" {
			continue
		}
		opts := h.opts
		opts.Dir = disk.Abs(opts.Dir, dir)
		if session, err = Open(ctx, opts); !problem.Is(err, problem.NoRepository) {
			break
		}
	}
	if err == nil {
		h.reply.Root = session.Root()
	}
	return session, err
}

// read opens the repository, and looks at things as they are.
func (h *claudeHook) read(ctx context.Context, dirs ...string) (*snapshot.Snapshot, error) {
	session, err := h.open(ctx, dirs...)
	if err != nil {
		return nil, err
	}
	return session.read(ctx)
}

func (h *claudeHook) createWorktree(ctx context.Context) error {
	session, err := h.open(ctx, h.Cwd)
	if err != nil {
		return err
	}
	if err := workspace.CheckName(h.Worktree); err != nil {
		return err
	}
	h.reply.Created, err = session.Worktree(ctx, WorktreeRequest{Name: h.Worktree})
	return err
}

func (h *claudeHook) removeWorktree(ctx context.Context) error {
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

// releaseAndRemove ends the session's own claim on the worktree at path, and removes it under the guards.
func (h *claudeHook) releaseAndRemove(ctx context.Context, path string) error {
	session, err := h.open(ctx, path, h.Cwd)
	if err != nil {
		return err
	}
	w, err := session.begin(ctx)
	if err != nil {
		return err
	}
	err = claim.End(ctx, w, func(snap *snapshot.Snapshot) []*snapshot.Claim {
		return snapshot.Select(snap.ClaimsOf(w.Owner), func(own *snapshot.Claim) bool { return own.Tree != nil && own.Tree.Path == path })
	})
	if err != nil {
		return err
	}
	removed, err := session.Remove(ctx, path, RemoveRequest{})
	if err == nil {
		h.reply.Removed = removed
	}
	return err
}

func (h *claudeHook) followSession(ctx context.Context) error {
	switch {
	case h.InTask:
		return nil
	case h.Name == claude.SessionEnd:
		return h.endSession(ctx)
	}
	return h.startSession(ctx)
}

func (h *claudeHook) endSession(ctx context.Context) error {
	h.opts.Patience = time.Second // The hook has one and a half.
	snap, err := h.read(ctx, h.Cwd)
	if err != nil {
		return err
	}
	w := snap.Workspace
	switch {
	case len(snap.ClaimsOf(w.Owner)) == 0:
		return nil
	case h.Continues():
		return h.LeaveHandover(w.State)
	}
	return claim.End(ctx, w, func(snap *snapshot.Snapshot) []*snapshot.Claim { return snap.ClaimsOf(w.Owner) })
}

func (h *claudeHook) startSession(ctx context.Context) error {
	if err := h.ExportOwner(h.EnvFile); err != nil {
		h.opts.Log.Warn(err.Error())
	}
	snap, err := h.read(ctx, h.Cwd)
	if err != nil {
		return err
	}
	w := snap.Workspace
	if previous := h.TakeHandover(w.State); previous != "" {
		if err := claim.Transfer(ctx, w, previous); err != nil {
			return err
		}
	}
	if here := snap.Here(); here != nil && snap.CheckUsable(here) == nil {
		if _, err := claim.OnTree(ctx, w, here, claim.Request{}); err != nil {
			h.reply.Briefing = append(h.reply.Briefing, "You are in the worktree "+snap.NameOf(here)+", but it is not yours: "+err.Error())
		}
	}
	if snap, err = snapshot.Load(ctx, w); err != nil {
		return err
	}
	h.reply.Briefing = append(h.reply.Briefing, briefing(snap)...)
	return nil
}

// briefingLimit keeps what the agent is told below the 10,000 characters that it is shown.
const briefingLimit = 9000

// briefing tells an agent who it is, and who holds what.
func briefing(snap *snapshot.Snapshot) []string {
	w := snap.Workspace
	lines := []string{fmt.Sprintf("activework: you are %s. Active claims: %d. Leave other owners' worktrees alone.", w.Owner, len(snap.Claims))}
	room := briefingLimit
	for i, active := range snap.Claims {
		located := active.Located()
		where := cmp.Or(result.ShortPath(w.Repo.Root, located.Path), "no worktree")
		line := fmt.Sprintf("- %.80s (%.120s): %.200s", located.ID, where, guard.Holder(located))
		room -= len(line) + 1
		if room < 0 {
			return append(lines, fmt.Sprintf("- and %d more; see: aw status", len(snap.Claims)-i))
		}
		lines = append(lines, line)
	}
	return lines
}
