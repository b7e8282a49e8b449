package tui

import (
	"context"
	"sync"

	tea "charm.land/bubbletea/v2"
)

// jobs runs requests in the background. Bubble Tea does not wait for its
// commands, and the process must not end in the middle of a change.
type jobs struct {
	ctx    context.Context
	cancel context.CancelFunc
	// running is held for reading by each job.
	running sync.RWMutex
	// changing keeps the git processes of a checkpoint from being taken for users of a worktree that is to go.
	changing sync.Mutex
}

func newJobs(parent context.Context) *jobs {
	ctx, cancel := context.WithCancel(parent)
	return &jobs{ctx: ctx, cancel: cancel}
}

// start returns the command that does a job, unless stop has been called by then.
func (j *jobs) start(do func(context.Context) tea.Msg) tea.Cmd {
	return func() tea.Msg {
		j.running.RLock()
		defer j.running.RUnlock()
		if j.ctx.Err() != nil {
			return nil
		}
		return do(j.ctx)
	}
}

// stop interrupts the jobs, and waits for them.
func (j *jobs) stop() {
	j.cancel()
	j.running.Lock()
	defer j.running.Unlock()
}
