// Package shell runs users' commands, such as hooks and agents, and makes sure
// that they can be stopped together with their children.
//
// Start with Command, which runs a line in the shell. Program runs a program without a shell.
package shell

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/occupancy"
)

// Grace is how long a process has between SIGTERM and SIGKILL. With the
// cleanup that follows, it must fit the five seconds that Mage allows.
const Grace = 1500 * time.Millisecond

// stdinPatience bounds the wait for a child that outlives the command, keeps
// its stdin open and never reads it.
const stdinPatience = 100 * time.Millisecond

// Command is a command line for the shell.
type Command struct {
	Line string
	Dir  string
	// Env is added to our own environment.
	Env   []string
	Stdin io.Reader
	// Output receives both stdout and stderr.
	Output io.Writer
	// Mark, if set, is an entry of Env that identifies the command's processes, even
	// after they leave its process group. They are all stopped when the command ends.
	Mark string
	// Started, if set, is called with the pid, which is also the process group.
	Started func(pid int)
}

// Run runs the command in its own session and process group, where a prompt on
// the terminal fails at once instead of hanging. When ctx ends, the group is
// stopped and the context's cause is returned.
func (c Command) Run(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	output, err := c.relayOutput()
	if err != nil {
		return err
	}
	defer output.finish()

	cmd := shellCommand(c.Line)
	cmd.Dir = c.Dir
	cmd.Env = environment(c.Dir, c.Env)
	cmd.Stdin = c.Stdin
	cmd.Stdout = output.file
	cmd.Stderr = output.file
	cmd.WaitDelay = stdinPatience
	if err := cmd.Start(); err != nil {
		return err
	}
	pid := cmd.Process.Pid
	if c.Started != nil {
		c.Started(pid)
	}

	var waitErr error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		waitErr = cmd.Wait()
	}()
	select {
	case <-ended:
		if c.Mark != "" {
			Stop(ctx, pid, c.Mark)
		}
		return exitOf(waitErr)
	case <-ctx.Done():
		Stop(ctx, pid, c.Mark)
		<-ended
		return context.Cause(ctx)
	}
}

// relayOutput starts passing the command's output to c.Output.
func (c Command) relayOutput() (relay, error) {
	if c.Mark == "" {
		return relayThroughFile(c.Output)
	}
	return relayThroughPipe(c.Output)
}

// environment returns our environment for a program that runs in dir, with extra added.
func environment(dir string, extra []string) []string {
	return slices.Concat(git.Environ(), []string{"PWD=" + dir}, extra)
}

// Stop ends a process group, and every process that has mark in its
// environment. A group of 0 or a mark of "" selects nothing. It returns how
// many processes there were, and works even after ctx has ended.
func Stop(ctx context.Context, group int, mark string) int {
	ctx = context.WithoutCancel(ctx)
	return occupancy.Stop(Grace, func() []int {
		var pids []int
		if group != 0 {
			pids = occupancy.InGroup(ctx, group)
		}
		if mark != "" {
			pids = append(pids, occupancy.Marked(ctx, mark)...)
		}
		slices.Sort(pids)
		return slices.Compact(pids)
	})
}
