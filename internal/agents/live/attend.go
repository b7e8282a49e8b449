package live

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
)

// While an agent runs, its launcher does what no hook can do: it takes checkpoints, and wakes the agent for its messages.

const (
	checkpointInterval = time.Minute
	wakeInterval       = time.Second
)

// attendant takes one agent's checkpoints, and wakes that agent for its messages.
type attendant struct {
	w     *workspace.Workspace
	store roster.Store
	agent roster.Agent
	// wakeWasDue is set if the agent had to be woken at the previous tick too.
	wakeWasDue bool
}

func newAttendant(w *workspace.Workspace, a roster.Agent) *attendant {
	// The terminal belongs to the agent, so nothing may be printed.
	return &attendant{w: w.BeginAs(w.Owner, silentLog{}), store: roster.Store{Common: w.Repo.Common}, agent: a}
}

// start runs both timers in the background, until stop is called.
func (at *attendant) start(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var working sync.WaitGroup
	working.Go(func() { repeat(ctx, checkpointInterval, at.checkpointIfChanged) })
	working.Go(func() { repeat(ctx, wakeInterval, at.wakeIfDue) })
	return func() {
		cancel()
		working.Wait()
	}
}

func repeat(ctx context.Context, pause time.Duration, do func(context.Context)) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
			do(ctx)
		}
	}
}

// checkpointIfChanged takes a checkpoint if something has changed. It ignores a failure: the next tick
// tries again, and a lasting failure is reported at the end of the session.
func (at *attendant) checkpointIfChanged(ctx context.Context) {
	current, err := at.store.Reload(at.agent)
	if err != nil { // The worktree is gone, and another may have taken its place.
		return
	}
	_ = loadAndTakeCheckpoint(ctx, at.w, current, checkpoint.Cause{Text: "while the agent ran", ByTimer: true})
}

// wakeIfDue wakes an idle agent that has a message. It waits one tick first. That gives the sender
// time to wake the agent, and a client that has just resumed time to load its conversation.
func (at *attendant) wakeIfDue(ctx context.Context) {
	current, err := at.store.Reload(at.agent)
	isDue := err == nil && current.HasReported() && launcherWillWake(current) && time.Since(current.WokenAt).Abs() > retypePause
	if isDue && at.wakeWasDue {
		_ = wake(ctx, at.store, current) // The next tick tries again.
	}
	at.wakeWasDue = isDue
}

// silentLog is a workspace.Log that prints nothing.
type silentLog struct{}

func (silentLog) Info(string, ...problem.Hint)   {}
func (silentLog) Warn(string, ...problem.Hint)   {}
func (silentLog) Progress(string)                {}
func (l silentLog) Output(string) io.WriteCloser { return l }
func (silentLog) Write(data []byte) (int, error) { return len(data), nil }
func (silentLog) Close() error                   { return nil }
