package workspace

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/shell"
)

// Interruptible returns a Git whose processes, hooks and filters included, get
// SIGTERM when ctx ends. Git then removes its lock files, as it cannot on SIGKILL.
// Call done after the last use.
func Interruptible(ctx context.Context, g git.Git) (interruptible git.Git, done func()) {
	mark := "AW_CALL=" + rand.Text()
	finished := make(chan struct{})
	stopWatching := context.AfterFunc(ctx, func() {
		for { // The next call may be starting just now.
			shell.Stop(ctx, 0, mark)
			select {
			case <-finished:
				return
			case <-time.After(50 * time.Millisecond):
			}
		}
	})
	return g.Marked(mark), func() {
		stopWatching()
		close(finished)
	}
}
