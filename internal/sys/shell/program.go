package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/activework/activework/internal/sys/disk"
)

// ErrNotStarted is part of the error for a program that could not be found.
var ErrNotStarted = errors.New("it was not started")

// Program is a program and its arguments. No shell reads the arguments.
type Program struct {
	Args []string
	Dir  string
	// Env is added to our own environment.
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Exec replaces this process with the program, and returns only on failure.
// On Windows it runs the program and waits instead.
func (p Program) Exec() error {
	cmd, err := p.command(context.Background())
	if err != nil {
		return err
	}
	return replaceProcess(cmd)
}

// Run runs the program and waits. When ctx ends, the program gets SIGTERM and then SIGKILL.
func (p Program) Run(ctx context.Context) error {
	cmd, err := p.command(ctx)
	if err != nil {
		return err
	}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = Grace
	return exitOf(cmd.Run())
}

func (p Program) command(ctx context.Context) (*exec.Cmd, error) {
	name := p.Args[0]
	if filepath.Base(name) != name {
		name = disk.Abs(p.Dir, name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return nil, fmt.Errorf("%w (%w): %w", ErrNotStarted, &Exit{Code: codeNotFound}, err)
	}
	cmd := exec.CommandContext(ctx, path)
	cmd.Args = p.Args
	cmd.Dir = p.Dir
	cmd.Env = environment(p.Dir, p.Env)
	cmd.Stdin = p.Stdin
	cmd.Stdout = p.Stdout
	cmd.Stderr = p.Stderr
	return cmd, nil
}

// Installed reports whether a program is on the PATH.
func Installed(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil
}
