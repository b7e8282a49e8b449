package publish

import (
	"context"
	"errors"
	"time"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/repo/workspace"
)

// The pause between two tries starts at firstPause, and doubles up to longestPause.
const (
	firstPause   = 500 * time.Millisecond
	longestPause = 20 * time.Second
)

// settlesWithin is how long a forge gets to make up its mind, even without --wait. GitHub starts to work out
// whether a pull request can be merged only when it is first asked.
const settlesWithin = 10 * time.Second

// patience repeats a step while its failure may pass by itself.
type patience struct {
	log     workspace.Log
	started time.Time
	// limit is --wait. A dry run has none.
	limit time.Duration
}

func newPatience(w *workspace.Workspace, req FinishRequest) patience {
	p := patience{log: w.Log, started: time.Now(), limit: req.Wait}
	if req.DryRun {
		p.limit = 0
	}
	return p
}

func (p patience) elapsed() time.Duration { return time.Since(p.started) }

// retry runs a step until it succeeds, or fails for good, or the time is up. It returns the step's last error.
func (p patience) retry(ctx context.Context, step func(context.Context) error) error {
	defer p.log.Progress("")
	var settledBy time.Time
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		asked := time.Now()
		err := step(ctx)
		deadline := p.started.Add(p.limit)
		retryAt, mayPass := forge.MayPass(err)
		if refused, ok := errors.AsType[*refusal](err); ok {
			mayPass = refused.Decision == forge.MustWait
			if refused.Cause == forge.IsSettling && settledBy.IsZero() {
				settledBy = time.Now().Add(settlesWithin)
				pause = firstPause
			}
			if refused.Cause == forge.IsSettling && settledBy.After(deadline) {
				deadline = settledBy
			}
		}
		// The last try starts at or after the deadline, so it sees anything that has finished by then.
		if !mayPass || !asked.Before(deadline) || retryAt.After(deadline) {
			return err
		}
		p.log.Progress("Waiting: " + err.Error())
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(max(min(pause, time.Until(deadline)), time.Until(retryAt))):
		}
	}
}

// patiently returns a step that is repeated through an outage.
func (p patience) patiently(step func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error { return p.retry(ctx, step) }
}

// Patiently repeats a step through an outage or a rate limit, for at most limit.
func Patiently(ctx context.Context, w *workspace.Workspace, limit time.Duration, step func() error) error {
	p := patience{log: w.Log, started: time.Now(), limit: limit}
	return p.retry(ctx, func(context.Context) error { return step() })
}
