// Package app is activework without a front end. A Session has a method for each
// command, which takes a request and returns a value of the package api.
//
// A method may return an answer together with an error: the answer then says
// what was done before the failure.
//
// Start at Open, and then read a short method such as Session.Claim.
package app

import (
	"context"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/repo/migrate"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
)

// Options say who is calling, from where, and through what.
type Options struct {
	workspace.Options
	// Front spells the commands that hints suggest.
	Front api.Front
}

// Session is one caller's access to one repository. It may serve any number of
// requests at once: each is an operation of its own, under the configuration as it is then.
type Session struct {
	repository *workspace.Repository
	front      api.Front
	// local is set if the session ignores "fetch: true" in the configuration.
	local bool
}

// Open finds the repository that contains opts.Dir.
func Open(ctx context.Context, opts Options) (*Session, error) {
	session := new(Session)
	startElsewhere := opts.StartReaper
	opts.StartReaper = func(ctx context.Context, root string) error {
		if startElsewhere != nil && startElsewhere(ctx, root) == nil {
			return nil
		}
		return session.Reap(ctx)
	}
	repository, err := workspace.Find(ctx, opts.Options)
	if err != nil {
		return nil, err
	}
	if opts.Front.Dir != "" { // The folder that was named may be about to be removed, so hints name the main checkout.
		opts.Front.Dir = repository.Repo.Root
	}
	session.repository = repository
	session.front = opts.Front
	return session, nil
}

// Root is the main checkout, or the git directory of a bare repository.
func (s *Session) Root() string { return s.repository.Repo.Root }

// Dir is the real path that the caller works in.
func (s *Session) Dir() string { return s.repository.Dir }

// Front spells commands for this caller.
func (s *Session) Front() api.Front { return s.front }

// begin starts the operation that serves one request.
func (s *Session) begin(ctx context.Context) (*workspace.Workspace, error) {
	w, err := s.repository.Begin(ctx)
	if err != nil {
		return nil, err
	}
	if s.local {
		w.Config.Fetch = false
	}
	if err := migrate.Run(ctx, w); err != nil {
		return nil, err
	}
	return w, nil
}

// Local returns a copy of the session that fetches only when a request asks for it.
func (s *Session) Local() *Session {
	local := *s
	local.local = true
	return &local
}

// read starts an operation, and reads the worktrees and claims.
func (s *Session) read(ctx context.Context) (*view.View, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	return view.Load(ctx, w)
}
