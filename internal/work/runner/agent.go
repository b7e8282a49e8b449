package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/activework/activework/internal/agents/feedback"
	"github.com/activework/activework/internal/agents/headless"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/shell"
)

// timedOut is the exit code of an agent that ran out of time, as with timeout(1).
const timedOut = 124

// runAgent runs the agent for one round, and records its exit code. The result is empty for a shell command.
func (a *attempt) runAgent(ctx context.Context) (said headless.Result, err error) {
	r := a.run
	file, err := a.log.openTaskLog()
	if err != nil {
		return said, fmt.Errorf("open its log: %w", err)
	}
	defer file.Close()
	screen := r.w.Log.Output(a.ID)
	defer screen.Close()
	command, err := a.agentCommand(io.MultiWriter(bestEffort{file}, screen))
	if err != nil {
		return said, err
	}

	errLate := fmt.Errorf("the agent timed out after %s", r.Timeout)
	if r.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, r.Timeout, errLate)
		defer cancel()
	}
	a.log.Info("started in " + a.site.Path)
	defer a.startCheckpoints(ctx, a.site.Path)()
	client := headless.Named(r.Agent)
	if client != nil {
		said, err = a.runClient(ctx, client, command)
	} else {
		a.Conversation = nil
		err = command.Run(ctx)
	}

	exit, exited := errors.AsType[*shell.Exit](err)
	switch {
	case errors.Is(err, errLate):
		a.ExitCode = new(timedOut)
		return said, err
	case exited:
		a.ExitCode = &exit.Code
	case err == nil:
		a.ExitCode = new(0)
	default:
		return said, err
	}
	switch {
	case client != nil:
		return said, judgeClient(client, said, err)
	case exited && exit.Crashed():
		return said, fmt.Errorf("the agent crashed with signal %d: %w", exit.Code-128, err)
	case exited:
		return said, fmt.Errorf("the agent failed: %w", err)
	}
	return said, nil
}

// agentCommand returns the command for an agent that is a shell command. Feedback reaches it only as a file's content.
func (a *attempt) agentCommand(output io.Writer) (shell.Command, error) {
	feedbackFile := ""
	if a.Feedback != nil {
		feedbackFile = a.log.pathInRun(".feedback")
		if err := os.WriteFile(feedbackFile, []byte(a.feedbackText()), 0o600); err != nil {
			return shell.Command{}, fmt.Errorf("write its feedback: %w", err)
		}
	}
	return shell.Command{
		Line:   a.run.Agent,
		Dir:    a.site.Path,
		Stdin:  strings.NewReader(a.specAndFeedback()),
		Output: output,
		Env:    append(a.site.Env(), "AW_TASK="+a.ID, "AW_SPEC="+a.Spec, "AW_ROUND="+strconv.Itoa(len(a.Rounds)+1), "AW_FEEDBACK="+feedbackFile, a.Mark()),
		Mark:   a.Mark(),
		Started: func(pid int) {
			a.Agent, _ = occupancy.Identify(pid)
			a.record()
		},
	}, nil
}

func (a *attempt) specAndFeedback() string {
	spec := string(a.job.spec.Content)
	if a.Feedback == nil {
		return spec
	}
	return strings.TrimSuffix(spec, "\n") + "\n\n" + a.feedbackText()
}

// instructions say what the agent is to do about each kind of feedback.
var instructions = map[feedback.Kind]string{
	feedback.Verify:     "Your work on this task did not pass its check. Fix the cause.",
	feedback.CommitHook: "A commit hook refused your work on this task. Fix the cause, and do not bypass the hook.",
	feedback.Conflict:   "Your work on this task has conflicts, and a merge is paused in this folder. Resolve the conflicts in the files, keeping the intent of both sides. The merge will be committed for you.",
	feedback.Checks:     "The checks of your pull request have failed. Fix the cause. Your changes will be pushed for you.",
	feedback.Review:     "Reviewers have commented on your pull request. Change the work as they ask. Your changes will be pushed for you.",
}

// feedbackText is the task's feedback as the agent reads it.
func (a *attempt) feedbackText() string {
	given := a.Feedback
	parts := []string{instructions[given.Kind], given.Text}
	if given.Rest != "" {
		parts = append(parts, "The rest is at "+given.Rest)
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n")) + "\n"
}

// bestEffort keeps a full disk from stopping an agent.
type bestEffort struct{ io.Writer }

func (b bestEffort) Write(data []byte) (int, error) {
	_, _ = b.Writer.Write(data)
	return len(data), nil
}
