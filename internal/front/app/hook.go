package app

import (
	"context"

	"github.com/activework/activework/internal/agents/agenthook"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/worktree/create"
)

// HookRequest is one event of an agent's client.
type HookRequest = agenthook.Request

// HandleHook acts on an event. It needs no Session, because the event says which repository to open.
func HandleHook(ctx context.Context, opts Options, req HookRequest) (agenthook.Reply, error) {
	return agenthook.Handle(ctx, hookCommands{opts.Front}, opts.Options, req)
}

// hookCommands implements agenthook.Commands.
type hookCommands struct{ api.Front }

func (hookCommands) Open(ctx context.Context, opts workspace.Options) (*workspace.Repository, error) {
	session, err := Open(ctx, Options{Options: opts})
	if err != nil {
		return nil, err
	}
	return session.repository, nil
}

func (hookCommands) Begin(ctx context.Context, repo *workspace.Repository) (*workspace.Workspace, error) {
	session := &Session{repository: repo}
	return session.begin(ctx)
}

func (hookCommands) CreateWorktree(ctx context.Context, repo *workspace.Repository, name string) (*create.Created, error) {
	session := &Session{repository: repo}
	return session.createWorktree(ctx, WorktreeRequest{Name: name})
}
