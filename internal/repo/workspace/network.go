package workspace

import (
	"cmp"
	"context"
	"time"

	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// NetworkLimit is how long a fetch, a push or a request to a forge may take.
const NetworkLimit = 5 * time.Minute

// WithReader returns the same operation with a git.Repo.WithReader. Call done after the last use.
func (w *Workspace) WithReader() (reading *Workspace, done func()) {
	copied := *w
	copied.Repo, done = w.Repo.FetchingLazily().WithReader()
	return &copied, done
}

// OnNetwork calls do with a Git that never prompts, and whose processes are
// stopped when the time is up. If Options.NetworkTimeout is set, it replaces limit.
func (w *Workspace) OnNetwork(ctx context.Context, limit time.Duration, do func(context.Context, git.Git) error) error {
	limit = cmp.Or(w.NetworkTimeout, limit)
	tooSlow := problem.New(problem.Failed, problem.Network, "there was no answer within %s", limit).
		Detail(problem.FixLabel, "check the connection, or allow more time with AW_NETWORK_TIMEOUT")
	ctx, cancel := context.WithTimeoutCause(ctx, limit, tooSlow)
	defer cancel()
	g, done := Interruptible(ctx, w.Repo.WithoutPrompts())
	defer done()
	err := do(ctx, g)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
