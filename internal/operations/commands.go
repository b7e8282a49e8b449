package operations

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/config"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/shell"
	"github.com/activework/activework/internal/trust"
)

// The configuration keys that hold commands.
const (
	AgentKey      = "agent"
	VerifyKey     = "verify"
	postCreateKey = "post_create"
	preRemoveKey  = "pre_remove"
)

// untrusted is the problem code for a command that the user has not allowed.
const untrusted = "untrusted"

func (w *Workspace) settings() []trust.Setting {
	c := w.config.Commands
	return slices.DeleteFunc([]trust.Setting{
		{Key: AgentKey, Command: c.Agent}, {Key: VerifyKey, Command: c.Verify},
		{Key: postCreateKey, Command: c.PostCreate}, {Key: preRemoveKey, Command: c.PreRemove},
	}, func(s trust.Setting) bool { return s.Command == "" })
}

// Trust allows the configuration's commands as they are now, and returns them.
func (w *Workspace) Trust() ([]trust.Setting, error) {
	return w.settings(), trust.Allow(w.repo.Common, w.settings())
}

// Command returns the command line that the caller gave, or else the
// configured one, which must be trusted. It is "" if there is neither.
func (w *Workspace) Command(key, given string) (string, error) {
	for _, setting := range w.settings() {
		if setting.Key != key || given != "" {
			continue
		}
		if !w.opts.Trusted && !trust.Allowed(w.repo.Common, setting) {
			return "", problem.New(problem.Failed, untrusted, "the %s command in %s is not trusted yet: %s", key, config.FileName, setting.Command).
				Hint(problem.Run("if you have read it", "trust"))
		}
		return setting.Command, nil
	}
	return given, nil
}

// runHook runs a configured hook in a worktree. An untrusted one is skipped.
func (w *Workspace) runHook(ctx context.Context, key string, site Site) (ran bool, err error) {
	line, err := w.Command(key, "")
	if problem.Is(err, untrusted) {
		skipped := problem.From(err)
		w.log.Warn("skipped: "+skipped.Message, skipped.Hints...)
		return false, nil
	}
	if line == "" {
		return false, err
	}
	return true, w.runCommand(ctx, key, line, site)
}

func (w *Workspace) runCommand(ctx context.Context, key, line string, site Site) error {
	output := w.log.Output(key)
	defer output.Close()
	err := shell.Command{Line: line, Dir: site.Path, Env: site.Env(), Output: output}.Run(ctx)
	if _, exited := errors.AsType[*shell.Exit](err); exited {
		return fmt.Errorf("%w: %w", problem.New(problem.Failed, problem.Code(key+"_failed"), "the %s command failed (%s)", key, line), err)
	}
	return err
}

// validate runs the verify command where the target's work is.
func (w *Workspace) validate(ctx context.Context, v *view, picked target) error {
	line, err := w.Command(VerifyKey, "")
	if err == nil && line == "" {
		err = problem.New(problem.Failed, problem.NoVerify, "--validate needs a command: set verify in %s", config.FileName)
	}
	t := cmp.Or(picked.tree, v.main)
	if err != nil || len(picked.held) == 0 && picked.tree == nil {
		return err
	}
	if t == nil {
		return notFound(picked.name)
	}
	site, err := w.siteOf(ctx, v, t)
	if err != nil {
		return err
	}
	if err := w.runCommand(ctx, VerifyKey, line, site); err != nil {
		return fmt.Errorf("%s stays claimed: %w", picked.name, err)
	}
	return nil
}
