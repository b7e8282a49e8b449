package tui

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"

	tea "charm.land/bubbletea/v2"
)

// jobs runs requests in the background. Bubble Tea does not wait for its
// commands, and the process must not end in the middle of a change.
type jobs struct {
	ctx    context.Context
	cancel context.CancelFunc
	// running is locked while a job runs. An action locks it alone, and the other jobs share it.
	running sync.RWMutex
}

func newJobs(parent context.Context) *jobs {
	ctx, cancel := context.WithCancel(parent)
	return &jobs{ctx: ctx, cancel: cancel}
}

// job makes requests, and returns what the model is to know.
type job func(context.Context) tea.Msg

// crashMsg is a job's panic. Bubble Tea would print that while the process is ending, or never.
type crashMsg struct{ err error }

// start returns the command that does a job, unless stop has been called by then.
func (j *jobs) start(do job) tea.Cmd { return j.underLock(j.running.RLocker(), do) }

// startAlone is like start, but waits until no other job runs. An action's guards
// would otherwise see another job's git process, and report the worktree as in use.
func (j *jobs) startAlone(do job) tea.Cmd { return j.underLock(&j.running, do) }

func (j *jobs) underLock(lock sync.Locker, do job) tea.Cmd {
	return func() (msg tea.Msg) {
		defer func() {
			if cause := recover(); cause != nil {
				msg = crashMsg{fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())}
			}
		}()
		lock.Lock()
		defer lock.Unlock()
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
