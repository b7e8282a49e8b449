// Package git is the typed interface to the git binary and to the documented
// layout of its repositories. No other package starts git.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/bitfield/script"
)

// ProbeMark is in the command line of every read-only call, so that one
// command looking at a worktree is not taken for a user of it by another.
const ProbeMark = "activework.probe=true"

// CallerVar carries the id of the command that started a git process, so that
// the ones a killed command leaves running can be found.
const CallerVar = "AW_CALLER"

// Git runs commands in one place.
type Git struct {
	program string
	version version
	dir     string
	env     []string
}

// Environ returns the environment without the variables that point git at one
// repository. A git hook inherits them, and they would redirect every call.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		switch name, _, _ := strings.Cut(entry, "="); name {
		case "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE",
			"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_CONFIG",
			"GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_IMPLICIT_WORK_TREE", "GIT_LITERAL_PATHSPECS",
			"GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", CallerVar:
			return true
		}
		return false
	})
}

// In returns a Git that runs in dir and finds the repository from there.
func (g Git) In(dir string) Git {
	g.dir = dir
	return g
}

// Pinned returns a Git for exactly this git directory and work tree, so that
// an enclosing checkout can never answer in their place.
func (g Git) Pinned(gitDir, workTree string) Git {
	return g.In(workTree).with("GIT_DIR="+gitDir, "GIT_WORK_TREE="+workTree)
}

// Admin is Pinned for calls that need no files: the work tree may be gone.
func (g Git) Admin(gitDir string) Git { return g.Pinned(gitDir, gitDir) }

func (g Git) with(env ...string) Git {
	g.env = append(slices.Clip(g.env), env...)
	return g
}

// Error is a git command that failed.
type Error struct {
	Command string
	// Code is the exit code, or -1 if git was killed or never started.
	Code   int
	Stderr string
	Err    error
}

func (e *Error) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git %s: %v", e.Command, e.Err)
	}
	return fmt.Sprintf("git %s: %s", e.Command, e.Stderr)
}

func (e *Error) Unwrap() error { return e.Err }

// saidNo reports whether git exited with 1, which is its "no" or "none", as
// opposed to failing.
func saidNo(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Code == 1
}

// call is one run of git.
type call struct {
	args   []string
	config []string
	stdin  string
	// writes marks a call that changes the repository. It is never cancelled,
	// since SIGKILL would leave git's lock files behind.
	writes bool
	// stderr receives git's warnings, which are otherwise dropped on success.
	stderr *bytes.Buffer
}

// stream runs c and hands its output to consume.
func (g Git) stream(ctx context.Context, c call, consume func(io.Reader) error) error {
	args := []string{"-C", g.dir}
	env := append(Environ(), "GIT_TERMINAL_PROMPT=0")
	stderr := c.stderr
	if stderr == nil {
		stderr = new(bytes.Buffer)
	}
	var sink io.Writer = stderr
	if c.writes {
		ctx = context.WithoutCancel(ctx)
		// A hook's background process would hold a pipe open, and us with it.
		if file, err := os.CreateTemp("", "aw-git-"); err == nil {
			_ = os.Remove(file.Name())
			defer file.Close()
			sink = file
		}
	} else {
		args = append(args, "-c", ProbeMark)
		env = append(env, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_NO_REPLACE_OBJECTS=1", "LC_ALL=C")
	}
	for _, setting := range c.config {
		args = append(args, "-c", setting)
	}
	pipe := script.Echo(c.stdin).WithContext(ctx).WithEnv(append(env, g.env...)).WithStderr(sink).
		ExecCommand(g.program, append(args, c.args...)...)
	consumeErr := consume(pipe)
	_, _ = io.Copy(io.Discard, pipe) // The output ends when git has exited.
	err := pipe.Error()
	if file, ok := sink.(*os.File); ok {
		_, _ = io.Copy(stderr, io.NewSectionReader(file, 0, 1<<20))
	}
	if err == nil {
		return consumeErr
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	failure := &Error{Command: c.args[0], Code: -1, Stderr: strings.TrimSpace(stderr.String()), Err: err}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		failure.Code = exit.ExitCode()
	}
	return failure
}

// run returns c's output, also when it fails.
func (g Git) run(ctx context.Context, c call) (string, error) {
	var out strings.Builder
	err := g.stream(ctx, c, func(r io.Reader) error {
		_, err := io.Copy(&out, r)
		return err
	})
	return out.String(), err
}

// read runs a read-only command and returns its output less the last newline.
func (g Git) read(ctx context.Context, args ...string) (string, error) {
	out, err := g.run(ctx, call{args: args})
	return strings.TrimSuffix(out, "\n"), err
}

// write runs a command that changes something.
func (g Git) write(ctx context.Context, args ...string) error {
	_, err := g.run(ctx, call{args: args, writes: true})
	return err
}

// records splits output whose records each end in terminator.
func records(out, terminator string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, terminator), terminator)
}

func lines(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return strings.Join(items, "\n") + "\n"
}
