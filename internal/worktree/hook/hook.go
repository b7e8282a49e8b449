// Package hook runs the user's own commands from the configuration, such as post_create and verify. A
// command runs only after the user has trusted it. Git's hooks and the agents' hooks are elsewhere.
//
// Start reading at Run. Command makes the trust check, and RunLine starts the shell.
package hook

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/repo/config"
	"github.com/activework/activework/internal/repo/trust"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/shell"
	"github.com/activework/activework/internal/sys/text"
)

// Key is a configuration key that holds a command.
type Key string

// The commands that a configuration may have.
const (
	Agent       Key = "agent"
	AgentArgs   Key = "agent_args"
	Verify      Key = "verify"
	Prepare     Key = "prepare"
	PostCreate  Key = "post_create"
	PreRemove   Key = "pre_remove"
	OnAttention Key = "on_attention"
)

var failureCodes = map[Key]problem.Code{
	Verify: problem.VerifyFailed, Prepare: problem.PrepareFailed, PostCreate: problem.PostCreateFailed, PreRemove: problem.PreRemoveFailed,
}

// Configured lists the commands that the configuration has.
func Configured(w *workspace.Workspace) []trust.Setting {
	commands := w.Config.Commands
	all := []trust.Setting{
		{Key: string(Agent), Command: commands.Agent},
		{Key: string(AgentArgs), Command: text.QuoteAll(w.Config.AgentArgs)},
		{Key: string(Verify), Command: commands.Verify},
		{Key: string(Prepare), Command: commands.Prepare},
		{Key: string(PostCreate), Command: commands.PostCreate},
		{Key: string(PreRemove), Command: commands.PreRemove},
		{Key: string(OnAttention), Command: commands.OnAttention},
	}
	return view.Select(all, func(setting trust.Setting) bool { return setting.Command != "" })
}

// Command returns the command line that the caller gave, or else the
// configured one, which must be trusted. It is "" if there is neither.
func Command(w *workspace.Workspace, key Key, given string) (string, error) {
	if given != "" {
		return given, nil
	}
	for _, setting := range Configured(w) {
		if setting.Key != string(key) {
			continue
		}
		if !w.Trusted && !trust.Allowed(w.Repo.Common, setting) {
			return "", problem.New(problem.Failed, problem.Untrusted, "the %s command in %s is not trusted yet: %s", key, config.FileName, setting.Command).
				Hint(problem.Run("if you have read it", "trust"))
		}
		return setting.Command, nil
	}
	return "", nil
}

// ArgumentsFor returns the configured agent_args for a named client, which must be trusted. There are none if the
// configuration names another agent, since they were written for that one.
func ArgumentsFor(w *workspace.Workspace, client string) ([]string, error) {
	if configured := w.Config.Commands.Agent; configured != "" && configured != client {
		return nil, nil
	}
	if _, err := Command(w, AgentArgs, ""); err != nil {
		return nil, err
	}
	return w.Config.AgentArgs, nil
}

// Run runs a configured hook in a worktree, and reports whether it ran. The hook is skipped with a
// warning if it is not trusted, or if the worktree has unread code.
func Run(ctx context.Context, w *workspace.Workspace, key Key, site view.Site) (ran bool, err error) {
	line, err := commandOrWarning(w, key)
	if err != nil || line == "" {
		return false, err
	}
	unread, err := lineage.CheckoutHasUnread(ctx, w, site.Path)
	if err != nil {
		return false, err
	}
	if unread { // Trust covers the command, and not the scripts that it calls.
		w.Log.Warn(fmt.Sprintf("skipped the %s hook: %s may come from a fork", key, site.Name))
		return false, nil
	}
	return true, RunLine(ctx, w, key, line, site)
}

// RunWithoutUnreadCheck is Run for a caller who already knows that the worktree has no unread code.
func RunWithoutUnreadCheck(ctx context.Context, w *workspace.Workspace, key Key, site view.Site) error {
	line, err := commandOrWarning(w, key)
	if err != nil || line == "" {
		return err
	}
	return RunLine(ctx, w, key, line, site)
}

// commandOrWarning returns a configured command. If the command is not trusted, it warns and returns "".
func commandOrWarning(w *workspace.Workspace, key Key) (string, error) {
	line, err := Command(w, key, "")
	if problem.Is(err, problem.Untrusted) {
		skipped := problem.From(err)
		w.Log.Warn("skipped: "+skipped.Message, skipped.Hints...)
		return "", nil
	}
	return line, err
}

// RunLine runs a command line in a worktree, with no trust check. Key names the command in output and errors.
func RunLine(ctx context.Context, w *workspace.Workspace, key Key, line string, site view.Site) error {
	if key == Prepare {
		site = site.Anonymous()
	}
	output := w.Log.Output(string(key))
	defer output.Close()
	err := shell.Command{Line: line, Dir: site.Path, Env: site.Env(), Output: output}.Run(ctx)
	if _, exited := errors.AsType[*shell.Exit](err); exited {
		return problem.Wrap(problem.Failed, failureCodes[key], fmt.Errorf("the %s command failed (%s): %w", key, line, err))
	}
	return err
}

// limitAfterSignal is how long a hook may take once a signal has told us to stop.
const limitAfterSignal = 500 * time.Millisecond

// WithShortDeadline returns a context that gives a clean-up hook half a second, even if ctx has already ended.
func WithShortDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	cause := errors.New("the pre_remove hook was cut short by the interrupt")
	return context.WithTimeoutCause(context.WithoutCancel(ctx), limitAfterSignal, cause)
}

// SiteOf describes a worktree for the commands that run in it, and gives it ports if it has none yet.
func SiteOf(ctx context.Context, v *view.View, tree *view.Tree) (view.Site, error) {
	site := v.SiteOf(tree)
	if site.Port != 0 {
		return site, nil
	}
	err := txn.Change(ctx, v.Workspace, func(_ context.Context, tx *txn.Tx) error {
		current := tx.Current(tree)
		if current == nil {
			return view.NotFound(site.Name)
		}
		if err := tx.AssignPort(current); err != nil {
			return err
		}
		site.Port = current.Record().Port
		return nil
	})
	return site, err
}
