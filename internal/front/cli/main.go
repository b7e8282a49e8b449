// Package cli is the command line behind aw and the Mage targets. Each command
// parses its flags, makes one call to the package app, and prints the answer.
//
// Start at Run, and then read a short command such as claim.go. A new command gets
// a file, and a place in groups.go. printer.go and failure.go do the printing.
//
// Only this file and signals.go touch the process's environment and signals.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/sys/problem"
)

// Env is the surroundings of one command.
type Env struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Dir is the working directory, or "" if that no longer exists.
	Dir string
	// Getenv reads the environment.
	Getenv func(name string) string
	// Embedded is set when the process has more to do after the command, so that exec must not replace it.
	Embedded bool
	// Mage is set when a Mage target is the caller.
	Mage *api.Mage
	// ServeMCP is set only by the program aw, so that no magefile depends on the MCP library.
	ServeMCP func(context.Context, Server) error
	// ShowUI is set only by the program aw too. It returns the worktree that the user chose to go to, or nil.
	ShowUI func(context.Context, Screen) (*api.Location, error)

	// Patience and Step are passed on as Patience and OnStep in workspace.Options.
	Patience time.Duration
	Step     func(name string)
	// CheckpointEvery is passed on as in runner.Options.
	CheckpointEvery time.Duration
}

// Process is the Env of this process.
func Process() Env {
	dir, _ := os.Getwd()
	return Env{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Dir: dir, Getenv: os.Getenv}
}

// shellVar is set by the shell integration. Run unsets it, so that the programs we start do not inherit it.
const shellVar = "AW_SHELL"

// Main runs a command, prints its failure if any, and returns the exit code.
func Main(args []string, env Env) int {
	return Exit(env, Run(context.Background(), args, env))
}

// Run runs a command. It returns nil or a *Failure, which it has not printed.
func Run(ctx context.Context, args []string, env Env) error {
	ctx, stop := watchSignals(ctx, env.Mage != nil)
	defer stop()
	c := newInvocation(env)
	c.giveUpOnOutputAfter(ctx.Done())
	c.inShellWrapper = env.Getenv(shellVar) != ""
	_ = os.Unsetenv(shellVar)

	err := c.execute(ctx, args)
	if cause := context.Cause(ctx); err != nil && problem.Is(cause, problem.Signalled) {
		err = cause
	}
	return c.finish(err)
}

// Reject reports bad usage that a front end found before Run.
func Reject(args []string, env Env, err error) error {
	c := newInvocation(env)
	c.json = wantsJSON(args)
	return c.finish(err)
}

// Exit prints what Run returned, and returns the exit code.
func Exit(env Env, err error) int {
	failure, failed := errors.AsType[*Failure](err)
	if !failed {
		return 0
	}
	stderr := env.Stderr
	if failure.code > 128 {
		interrupted := make(chan struct{})
		close(interrupted)
		stderr = &impatient{Writer: stderr, interrupted: interrupted}
	}
	_, _ = fmt.Fprintln(stderr, failure.report)
	return failure.code
}
