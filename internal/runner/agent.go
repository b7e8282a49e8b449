package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/occupancy"
	workspace "github.com/activework/activework/internal/operations"
	"github.com/activework/activework/internal/shell"
)

// timedOut is the exit code of an agent that ran out of time, as with timeout(1).
const timedOut = 124

func (a *attempt) runAgent(ctx context.Context, j *job, site workspace.Site) error {
	r := a.run
	a.Log = filepath.Join(r.store.logs, r.id, a.ID+".log")
	file, err := os.OpenFile(a.Log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	screen := r.journal.Output(a.ID)
	defer screen.Close()
	late := fmt.Errorf("the agent timed out after %s", r.Timeout)
	if r.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, r.Timeout, late)
		defer cancel()
	}
	a.log.Info("started in " + site.Path)
	err = shell.Command{
		Line: r.Agent, Dir: site.Path, Stdin: bytes.NewReader(j.spec.Content), Output: io.MultiWriter(bestEffort{file}, screen),
		Env:  append(site.Env(), "AW_TASK="+a.ID, "AW_SPEC="+a.Spec, a.mark()),
		Mark: a.mark(),
		Started: func(pid int) {
			a.Agent, _ = occupancy.Identify(pid)
			a.record()
		},
	}.Run(ctx)
	exit, exited := errors.AsType[*shell.Exit](err)
	switch {
	case err == nil:
		a.ExitCode = new(0)
	case errors.Is(err, late):
		a.ExitCode = new(timedOut)
	case exited && exit.Crashed():
		a.ExitCode, err = &exit.Code, fmt.Errorf("the agent crashed with signal %d: %w", exit.Code-128, err)
	case exited:
		a.ExitCode, err = &exit.Code, fmt.Errorf("the agent failed: %w", err)
	}
	return err
}

// bestEffort keeps a full disk from stopping an agent.
type bestEffort struct{ io.Writer }

func (b bestEffort) Write(data []byte) (int, error) {
	_, _ = b.Writer.Write(data)
	return len(data), nil
}
