package live

import (
	"context"
	"errors"
	"time"

	"github.com/activework/activework/internal/agents/roster"
)

// pollInterval is how often a record is read while a command waits for it to change.
const pollInterval = 100 * time.Millisecond

// poll calls done until it reports true or fails, or the time is up. A limit of 0 means no limit.
// The first pauses are shorter than pollInterval, so that a quick change is seen at once.
func poll(ctx context.Context, limit time.Duration, done func() (bool, error)) (inTime bool, err error) {
	var timeUp <-chan time.Time
	if limit > 0 {
		timeUp = time.After(limit)
	}
	for pause := pollInterval / 8; ; pause = min(2*pause, pollInterval) {
		if finished, err := done(); finished || err != nil {
			return finished, err
		}
		select {
		case <-ctx.Done():
			return false, context.Cause(ctx)
		case <-timeUp:
			return done()
		case <-time.After(pause):
		}
	}
}

// reload reads an agent's record again, even if the record has moved to another checkout.
// If the record has been deleted, reload returns the earlier copy, marked as exited.
func reload(store roster.Store, earlier roster.Agent) (roster.Agent, error) {
	current, err := store.ReloadAnywhere(earlier)
	if errors.Is(err, roster.ErrGone) {
		earlier.Launch.Over = true
		return earlier, nil
	}
	return current, err
}
