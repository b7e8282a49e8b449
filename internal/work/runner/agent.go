package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/shell"
)

// timedOut is the exit code of an agent that ran out of time, as with timeout(1).
const timedOut = 124

// runAgent runs the agent on the job's spec, and records its exit code.
func (a *attempt) runAgent(ctx context.Context, j *job, site view.Site) error {
	r := a.run
	a.Log = filepath.Join(r.store.Logs, a.Run, a.ID+".log")
	file, err := disk.OpenFile(a.Log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return fmt.Errorf("open its log: %w", err)
	}
	defer file.Close()
	screen := r.w.Log.Output(a.ID)
	defer screen.Close()

	errLate := fmt.Errorf("the agent timed out after %s", r.Timeout)
	if r.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, r.Timeout, errLate)
		defer cancel()
	}
	a.log.Info("started in " + site.Path)
	agent := shell.Command{
		Line:   r.Agent,
		Dir:    site.Path,
		Stdin:  bytes.NewReader(j.spec.Content),
		Output: io.MultiWriter(bestEffort{file}, screen),
		Env:    append(site.Env(), "AW_TASK="+a.ID, "AW_SPEC="+a.Spec, a.Mark()),
		Mark:   a.Mark(),
		Started: func(pid int) {
			a.Agent, _ = occupancy.Identify(pid)
			a.record()
		},
	}
	stopSaving := a.startCheckpoints(ctx, site.Path)
	err = agent.Run(ctx)
	stopSaving()
	exit, exited := errors.AsType[*shell.Exit](err)
	switch {
	case err == nil:
		a.ExitCode = new(0)
	case errors.Is(err, errLate):
		a.ExitCode = new(timedOut)
	case exited && exit.Crashed():
		a.ExitCode = &exit.Code
		return fmt.Errorf("the agent crashed with signal %d: %w", exit.Code-128, err)
	case exited:
		a.ExitCode = &exit.Code
		return fmt.Errorf("the agent failed: %w", err)
	}
	return err
}

// bestEffort keeps a full disk from stopping an agent.
type bestEffort struct{ io.Writer }

func (b bestEffort) Write(data []byte) (int, error) {
	_, _ = b.Writer.Write(data)
	return len(data), nil
}
