package app

import (
	"context"
	"fmt"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/setup"
	"github.com/activework/activework/internal/repo/trust"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/hook"
)

// InitRequest chooses the integrations that Init adds.
type InitRequest = setup.Options

// Init sets the main checkout up. It only ever adds.
func (s *Session) Init(ctx context.Context, req InitRequest) (*api.Init, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	if w.Repo.Bare && (req.Make || req.Mage || req.Claude || req.Codex || req.Gemini || req.MCP) {
		return nil, problem.New(problem.Usage, problem.BadUsage, "a bare repository has no main checkout for these files: run init in an ordinary clone, and commit them")
	}
	if req.Install && !req.Mage {
		return nil, problem.New(problem.Usage, problem.BadUsage, "--install needs --mage")
	}
	req.Targets = api.Each(api.ReleasedTargets, api.TargetName)
	if req.Mage {
		if req.ModuleSource, err = setup.FindModuleSource(ctx, w.Repo); err != nil {
			return nil, err
		}
	}
	if req.GitHooks {
		hooks, err := w.Repo.Hooks(ctx)
		if err != nil {
			return nil, fmt.Errorf("find git's hooks folder: %w", err)
		}
		req.HooksDir = disk.Real(hooks.Dir())
		req.HooksAreShared = !disk.Within(w.Repo.Root, req.HooksDir) && !disk.Within(w.Repo.Common, req.HooksDir)
	}
	done, err := setup.Init(ctx, w.Repo.Root, req)
	if err != nil {
		return nil, err
	}
	return &api.Init{
		Created:   api.List(done.Created),
		Updated:   api.List(done.Updated),
		Unchanged: api.List(done.Unchanged),
		Warnings:  api.List(done.Warnings),
		Next:      api.Each(done.Next, s.front.Spell),
		NextHints: done.Next,
		Installed: done.Installed,
	}, nil
}

// Trust allows the configuration's commands as they are now.
func (s *Session) Trust(ctx context.Context) (*api.Trusted, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	settings := hook.Configured(w)
	if err := trust.Allow(w.Repo.Common, settings); err != nil {
		return nil, err
	}
	return &api.Trusted{Trusted: api.Each(settings, func(setting trust.Setting) api.Setting { return api.Setting(setting) })}, nil
}
