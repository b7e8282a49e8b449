// Package shell runs users' commands, such as hooks and agents, and makes sure
// that they can be stopped together with their children.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/occupancy"
)

// Grace is how long a process has between SIGTERM and SIGKILL. With the
// cleanup that follows, it must fit the five seconds that Mage allows.
const Grace = 1500 * time.Millisecond

// Command is a command line for the shell.
type Command struct {
	Line string
	Dir  string
	// Env is added to our own environment.
	Env    []string
	Stdin  io.Reader
	Output io.Writer
	// Mark, if set, is an entry of Env that identifies the command's processes
	// even after they leave its group. They are all stopped when it ends.
	Mark string
	// Started is told the pid, which is also the process group.
	Started func(pid int)
}

// Exit is a command that did not succeed.
type Exit struct {
	// Code follows the shell's convention: 128+N for signal N.
	Code int
}

func (e *Exit) Error() string { return fmt.Sprintf("exit status %d", e.Code) }

// Crashed reports whether a signal ended the command or the program it ran.
func (e *Exit) Crashed() bool { return e.Code > 128 && e.Code < 160 }

// Run runs the command in its own session and process group, where a prompt on
// the terminal fails at once instead of hanging. When ctx ends, the group is
// stopped and the context's cause is returned.
func (c Command) Run(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	cmd := exec.Command(shellProgram, shellFlag, c.Line)
	cmd.Dir, cmd.Stdin, cmd.Env = c.Dir, c.Stdin, slices.Concat(git.Environ(), []string{"PWD=" + c.Dir}, c.Env)
	// A child that keeps stdin open and never reads it must not hold us up.
	cmd.SysProcAttr, cmd.WaitDelay = ownSession(), 100*time.Millisecond
	flush, err := c.connect(cmd)
	if err != nil {
		return err
	}
	defer flush()
	if err := cmd.Start(); err != nil {
		return err
	}
	pid := cmd.Process.Pid
	if c.Started != nil {
		c.Started(pid)
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		err = cmd.Wait()
	}()
	select {
	case <-ended:
		if c.Mark != "" {
			Stop(ctx, pid, c.Mark)
		}
		return exitOf(err)
	case <-ctx.Done():
		Stop(ctx, pid, c.Mark)
		<-ended
		return context.Cause(ctx)
	}
}

// connect sends the command's output to c.Output, and returns a function to
// call once the command has ended.
func (c Command) connect(cmd *exec.Cmd) (flush func(), err error) {
	if c.Mark == "" {
		return follow(cmd, c.Output)
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd.Stdout, cmd.Stderr = writer, writer
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		if _, err := io.Copy(c.Output, reader); errors.Is(err, os.ErrDeadlineExceeded) {
			// Output may only have been slow to take what is still in the pipe.
			_ = reader.SetReadDeadline(time.Now().Add(100 * time.Millisecond))
			rest, _ := io.ReadAll(io.LimitReader(reader, 1<<20))
			_, _ = c.Output.Write(rest)
		}
	}()
	return func() {
		_ = writer.Close()
		_ = reader.SetReadDeadline(time.Now().Add(time.Second)) // A process that escaped may hold the pipe.
		<-copied
		_ = reader.Close()
	}, nil
}

// follow relays output through a file. A hook may leave a server running,
// which a pipe would break once we exit, and which would hold our own output open.
func follow(cmd *exec.Cmd, output io.Writer) (flush func(), err error) {
	file, err := os.CreateTemp("", "aw-hook-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name())
	cmd.Stdout, cmd.Stderr = file, file
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		var offset int64
		for last := false; !last; {
			select {
			case <-stop:
				last = true
			case <-time.After(50 * time.Millisecond):
			}
			if info, err := file.Stat(); err == nil {
				n, _ := io.Copy(output, io.NewSectionReader(file, offset, info.Size()-offset))
				offset += n
			}
		}
	}()
	return func() {
		close(stop)
		<-stopped
		_ = file.Close()
	}, nil
}

// Stop ends a process group, if group is not 0, and every process that has
// mark, if it is not "", in its environment. It returns how many there were.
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

// exitOf turns the result of running a process into nil, an Exit, or the
// error that kept it from running.
func exitOf(err error) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return &Exit{Code: exitCode(exit.ProcessState)}
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return err
}

// Detach starts this program again with args, and does not wait for it. It
// outlives our terminal and yields to other work.
func Detach(args ...string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = string(os.PathSeparator), git.Environ(), ownSession()
	if err := cmd.Start(); err != nil {
		return err
	}
	lowerPriority(cmd.Process.Pid)
	go func() { _ = cmd.Wait() }()
	return nil
}

// Become turns this process into a program, run in dir with env added. It
// returns only on failure, except on Windows, which has to wait for it.
func Become(dir string, env, args []string) error {
	if err := os.Chdir(dir); err != nil {
		return err
	}
	program, err := exec.LookPath(args[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return fmt.Errorf("%w: %w", &Exit{Code: 127}, err)
	}
	// Cmd.Environ drops the earlier of two entries with the same name.
	return replace(program, args, (&exec.Cmd{Env: slices.Concat(git.Environ(), []string{"PWD=" + dir}, env)}).Environ())
}
