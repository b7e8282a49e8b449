package workspace

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/shell"
)

// Interruptible returns a Git whose processes, hooks and filters included, get
// SIGTERM when ctx ends. Git then removes its lock files, as it cannot on SIGKILL.
// Call done after the last use: it waits for any process that is being stopped.
func Interruptible(ctx context.Context, g git.Git) (interruptible git.Git, done func()) {
	mark := "AW_CALL=" + rand.Text()
	finished := make(chan struct{})
	stopped := make(chan struct{})
	stopWatching := context.AfterFunc(ctx, func() {
		defer close(stopped)
		for last := false; !last; { // The next call may be starting just now.
			select {
			case <-finished:
				last = true
			case <-time.After(20 * time.Millisecond):
			}
			shell.Stop(ctx, 0, mark)
		}
	})
	return g.WithEnv(mark), func() {
		close(finished)
		if !stopWatching() {
			<-stopped
		}
	}
}
