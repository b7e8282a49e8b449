package live

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/shell"
)

// Launch is an agent that has a record, and is ready to run.
type Launch struct {
	Agent   roster.Agent
	command agentCommand
	// earlier is the record that this launch has replaced, or nil.
	earlier *roster.Agent
	// promptID is the id that the prompt has in the inbox, if it was put there.
	promptID string
}

// agentCommand is what a process needs to run the agent. For a window of tmux, it is written to a file.
type agentCommand struct {
	// Admin and RecordID locate the agent's record.
	Admin    string `json:"admin"`
	RecordID string `json:"record"`
	LaunchID string `json:"launch"`

	Args []string `json:"args"`
	Dir  string   `json:"dir"`
	Env  []string `json:"env"`
}

func identifySelf() (occupancy.Identity, error) {
	self, err := occupancy.Identify(os.Getpid())
	if err != nil {
		return self, fmt.Errorf("identify this process: %w", err)
	}
	return self, nil
}

// NeedsWaking reports whether the agent starts idle although it has messages to act on.
// That happens with a client that takes no prompt when it resumes.
func (l *Launch) NeedsWaking() bool {
	return l.Agent.State() == roster.Idle && l.Agent.HasMessageToActOn()
}

// blankCallerVariables returns environment entries that clear the variables of the calling agent or task.
// A new process that inherited those variables would count as part of the caller.
func blankCallerVariables() []string {
	var blanks []string
	for _, name := range append(agent.SessionVariables(), roster.LaunchVar, "AW_ATTEMPT", "AW_OWNER", "AW_PROMPT", "BRANCH") {
		if os.Getenv(name) != "" {
			blanks = append(blanks, name+"=")
		}
	}
	return blanks
}

// Terminal is where an agent runs.
type Terminal struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Run runs the agent in a terminal until it exits. It takes a checkpoint before and after. The error is the agent's own failure.
func (l *Launch) Run(ctx context.Context, w *workspace.Workspace, terminal Terminal) error {
	ctx = context.WithoutCancel(ctx) // Ctrl-C belongs to the agent.
	program := shell.Program{
		Args: l.command.Args, Dir: l.command.Dir, Env: l.command.Env,
		Stdin: terminal.Stdin, Stdout: terminal.Stdout, Stderr: terminal.Stderr,
	}
	// The worktree may have work from before, such as carried changes. A lasting failure is reported at the end.
	_ = loadAndTakeCheckpoint(ctx, w, l.Agent, checkpoint.Cause{Text: "before the agent started"})
	stopAttending := newAttendant(w, l.Agent).start(ctx)
	failure := program.RunInteractive(func(pid int) { l.recordStart(ctx, w, pid) })
	l.End(ctx, w, failure)
	stopAttending()
	if l.FailedToStart() {
		return failure
	}
	if l.Agent.Launch.Stopped { // We sent the signal that ended it.
		failure = nil
	}
	if l.crashed() {
		if err := CallForAttention(ctx, w, l.Agent, "crashed"); err != nil {
			w.Log.Warn(err.Error())
		}
	}
	if err := loadAndTakeCheckpoint(ctx, w, l.Agent, checkpoint.Cause{Text: "the end of the agent's session"}); err != nil {
		w.Log.Warn(err.Error())
	}
	return failure
}

// recordStart records the process of the program that has just started.
func (l *Launch) recordStart(ctx context.Context, w *workspace.Workspace, pid int) {
	process, err := occupancy.Identify(pid)
	l.update(ctx, w, func(a *roster.Agent) {
		if err == nil { // Otherwise it has ended already.
			a.Launch.Process = process
			a.Launch.Started = true
		}
		if !a.HasReported() {
			a.Since = time.Now().UTC()
		}
	})
}

// End records that the launch is over. The failure is nil if the program succeeded.
func (l *Launch) End(ctx context.Context, w *workspace.Workspace, failure error) {
	ended := time.Now() // The update may have to wait for a lock.
	l.update(context.WithoutCancel(ctx), w, func(a *roster.Agent) {
		exit, exited := errors.AsType[*shell.Exit](failure)
		endedEarly := !a.HasReported() && ended.Sub(a.Since) < startupPeriod(a.Launch)
		// A program that a signal has ended was stopped by someone, so its launch has not failed.
		neverStarted := !exited || endedEarly && !exit.Crashed()
		if failure != nil && neverStarted && !a.Launch.Over && !a.Launch.Stopped {
			a.Launch.Failure = failure.Error()
		}
		if exited && !a.Launch.Stopped {
			a.Launch.ExitCode = exit.Code
		}
		a.Launch.Over = true
		a.Since = time.Now().UTC()
	})
}

// crashed reports whether the program has exited with a failure. Closing its window or pressing Ctrl-C does not count.
func (l *Launch) crashed() bool {
	const hungUp, interrupted = 128 + int(syscall.SIGHUP), 128 + int(syscall.SIGINT)
	return !slices.Contains([]int{0, hungUp, interrupted}, l.Agent.Launch.ExitCode)
}

// RollBackRecord puts the agent's record back as it was before a failed launch. The next
// start then finds the earlier agent and its conversation, and the messages that still wait.
func (l *Launch) RollBackRecord(ctx context.Context, w *workspace.Workspace) {
	ctx = context.WithoutCancel(ctx)
	l.update(ctx, w, func(a *roster.Agent) {
		var restored roster.Agent
		if l.earlier != nil {
			restored = *l.earlier
		}
		restored.ID = a.ID
		restored.Admin = a.Admin
		restored.Inbox = view.Select(a.Inbox, func(message roster.Message) bool { return message.ID != l.promptID })
		*a = restored
	})
	if l.earlier != nil {
		return
	}
	err := roster.Store{Common: w.Repo.Common}.Delete(ctx, l.Agent)
	if err != nil && !errors.Is(err, roster.ErrGone) {
		w.Log.Warn(err.Error())
	}
}

// startupPeriod is how long after its start the failure of a program counts as a failed launch.
func startupPeriod(launch roster.Launch) time.Duration {
	if launch.Command != "" {
		return time.Second / 2
	}
	return 3 * time.Second // A client takes longer to load.
}

// FailedToStart reports whether the program could not be run, or has failed before it did anything.
func (l *Launch) FailedToStart() bool { return l.Agent.Launch.Failure != "" }

// update changes the agent's record and l.Agent. If the record is gone, only l.Agent changes.
func (l *Launch) update(ctx context.Context, w *workspace.Workspace, change func(*roster.Agent)) {
	updated, err := roster.Store{Common: w.Repo.Common}.Update(ctx, l.Agent, change)
	switch {
	case errors.Is(err, roster.ErrGone):
		change(&l.Agent)
	case err != nil:
		w.Log.Warn(err.Error())
	default:
		l.Agent = updated
	}
}
