package operations

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/shell"
	"github.com/activework/activework/internal/state"
)

// scratch is a detached worktree that lasts for one merge.
type scratch struct {
	w     *Workspace
	site  Site
	git   git.Git
	setUp bool
}

// inScratch calls do in a scratch worktree at commit. Its creation stays
// unfinished on purpose: undoing it is the clean-up, also after a crash.
func (w *Workspace) inScratch(ctx context.Context, branch, commit string, do func(*scratch) error) error {
	name := "merging-" + strings.ToLower(rand.Text()[:6])
	c := &creation{Name: name, Path: disk.Real(w.pathFor(name)), Head: commit, Base: branch}
	// Whatever a command starts in it ends with it: by this mark, or after a crash by the caller's.
	s, mark := &scratch{w: w}, "AW_SCRATCH="+name
	var begun *state.Entry[intent]
	err := w.change(ctx, func(tx *tx) (err error) {
		var t *tree
		if t, begun, err = tx.register(context.WithoutCancel(ctx), c, "activework is merging "+branch+" in "+name); err == nil {
			s.site = tx.site(t).marked(mark, git.CallerVar+"="+w.id)
			s.site.Branch = branch
		}
		return err
	})
	if begun == nil {
		return err
	}
	defer begun.Leave()
	if err == nil {
		err = w.populate(ctx, c)
	}
	if err == nil {
		var done func()
		s.git, done = interruptible(ctx, w.repo.In(c.Path))
		err = do(s)
		done()
	}
	if s.setUp {
		hookCtx, cancel := afterInterrupt(ctx)
		if _, err := w.runHook(hookCtx, preRemoveKey, s.site); err != nil {
			w.log.Warn(err.Error())
		}
		cancel()
		shell.Stop(ctx, 0, mark)
	}
	return alsoFailed(cmp.Or(context.Cause(ctx), err), w.rollBack(ctx, begun))
}

// verify sets the worktree up like any new one, and runs the command in it.
func (s *scratch) verify(ctx context.Context, line string) error {
	if line == "" {
		return nil
	}
	s.setUp = true
	if _, err := s.w.runHook(ctx, postCreateKey, s.site); err != nil {
		return err
	}
	return s.w.runCommand(ctx, VerifyKey, line, s.site)
}

// hookLimit is how long a hook may take once a signal has told us to stop.
const hookLimit = 500 * time.Millisecond

var errHurried = errors.New("the pre_remove hook was cut short by the interrupt")

// afterInterrupt returns a context for a clean-up hook, which outlasts ctx only briefly.
func afterInterrupt(ctx context.Context) (context.Context, context.CancelFunc) {
	if ctx.Err() == nil {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(context.WithoutCancel(ctx), hookLimit, errHurried)
}

// interruptible returns a Git whose processes, hooks and filters included, get
// SIGTERM when ctx ends. Git then removes its lock files, as it cannot on SIGKILL.
func interruptible(ctx context.Context, g git.Git) (marked git.Git, done func()) {
	mark := "AW_CALL=" + rand.Text()
	finished := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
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
		stop()
		close(finished)
	}
}
