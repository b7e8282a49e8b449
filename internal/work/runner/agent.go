package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/activework/activework/internal/agents/headless"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/shell"
)

// timeoutExitCode is the exit code of an agent that ran out of time, as with timeout(1).
const timeoutExitCode = 124

// runAgent runs the agent for one round, and records its exit code. The result is empty for a shell command.
func (a *attempt) runAgent(ctx context.Context) (result headless.Result, err error) {
	r := a.run
	file, err := a.log.openTaskLog()
	if err != nil {
		return result, fmt.Errorf("open its log: %w", err)
	}
	defer file.Close()
	screen := r.w.Log.Output(a.ID)
	defer screen.Close()
	command, err := a.agentCommand(io.MultiWriter(bestEffort{file}, screen))
	if err != nil {
		return result, err
	}

	errTimedOut := fmt.Errorf("the agent timed out after %s", r.Timeout)
	if r.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, r.Timeout, errTimedOut)
		defer cancel()
	}
	a.log.Info("started in " + a.site.Path)
	stopCheckpoints := a.startCheckpoints(ctx, a.site.Path)
	defer stopCheckpoints()
	client := headless.Named(r.Agent)
	if client != nil {
		result, err = a.runClient(ctx, client, command)
	} else {
		a.Conversation = nil
		err = command.Run(ctx)
	}

	exit, exited := errors.AsType[*shell.Exit](err)
	switch {
	case errors.Is(err, errTimedOut):
		a.ExitCode = new(timeoutExitCode)
		return result, err
	case exited:
		a.ExitCode = &exit.Code
	case err == nil:
		a.ExitCode = new(0)
	default:
		return result, err
	}
	switch {
	case client != nil:
		return result, checkClientResult(client, result, err)
	case exited && exit.Crashed():
		return result, fmt.Errorf("the agent crashed with signal %d: %w", exit.Code-128, err)
	case exited:
		return result, fmt.Errorf("the agent failed: %w", err)
	}
	return result, nil
}

// agentCommand returns the command that runs the agent. For a named client, converse replaces its Line, Stdin and
// Output. Feedback reaches the agent on stdin and in a file, never as a part of the command line.
func (a *attempt) agentCommand(output io.Writer) (shell.Command, error) {
	feedbackFile := ""
	if a.Feedback != nil {
		feedbackFile = a.log.pathInRun(".feedback")
		if err := os.WriteFile(feedbackFile, []byte(a.feedbackText()), 0o600); err != nil {
			return shell.Command{}, fmt.Errorf("write its feedback: %w", err)
		}
	}
	env := append(a.site.Env(),
		"AW_TASK="+a.ID,
		"AW_SPEC="+a.Spec,
		"AW_ROUND="+strconv.Itoa(a.roundNumber()),
		"AW_FEEDBACK="+feedbackFile,
		a.Mark(),
	)
	return shell.Command{
		Line:   a.run.Agent,
		Dir:    a.site.Path,
		Stdin:  strings.NewReader(a.specAndFeedback()),
		Output: output,
		Env:    env,
		Mark:   a.Mark(),
		Started: func(pid int) {
			a.Agent, _ = occupancy.Identify(pid)
			a.record()
		},
	}, nil
}

// bestEffort keeps a full disk from stopping an agent.
type bestEffort struct{ io.Writer }

func (b bestEffort) Write(data []byte) (int, error) {
	_, _ = b.Writer.Write(data)
	return len(data), nil
}
