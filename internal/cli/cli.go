// Package cli is the one implementation behind aw and the Mage targets: flags,
// tables, JSON and exit codes. It is the only package that prints.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/disk"
	workspace "github.com/activework/activework/internal/operations"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/shell"
)

// Env is the surroundings of one command.
type Env struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Mage is set when a Mage target is the caller. Prefix is the name under
	// which the magefile imports the targets, if any.
	Mage   bool
	Prefix string
	// Patience and Step are passed on as in workspace.Options.
	Patience time.Duration
	Step     func(name string)
}

// Process is the Env of this process.
func Process() Env { return Env{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr} }

// Failure is a command that did not succeed. Its text is the whole report.
type Failure struct {
	code   int
	report string
}

func (f *Failure) Error() string { return f.report }

// ExitStatus is the exit code, under the name that Mage looks for.
func (f *Failure) ExitStatus() int { return f.code }

// Main runs a command, prints its failure if any, and returns the exit code.
func Main(args []string, env Env) int {
	// Most commands then end before the first garbage collection. Untouched, it takes no memory.
	defer runtime.KeepAlive(make([]byte, 6<<20))
	return Exit(env, Run(context.Background(), args, env))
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

// Run runs a command. It returns nil or a *Failure, which it has not printed.
func Run(ctx context.Context, args []string, env Env) error {
	ctx, stop := watchSignals(ctx, env.Mage)
	defer stop()
	a := newApp(env)
	a.out.Writer, a.err.Writer = &impatient{Writer: env.Stdout, interrupted: ctx.Done()}, &impatient{Writer: env.Stderr, interrupted: ctx.Done()}
	a.wrapped = os.Getenv("AW_SHELL") != "" && os.Unsetenv("AW_SHELL") == nil
	root := a.root()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !a.started {
		a.json = a.json || wantsJSON(args)
		err = usage(cmd, err)
	}
	if cause := context.Cause(ctx); err != nil && problem.Is(cause, problem.Signalled) {
		err = cause
	}
	return a.finish(err)
}

// Reject reports bad usage that a front end found before Run.
func Reject(args []string, env Env, err error) error {
	a := newApp(env)
	a.json = wantsJSON(args)
	return a.finish(err)
}

// wantsJSON looks for the flag in arguments that could not be parsed.
func wantsJSON(args []string) bool {
	for _, arg := range args {
		switch strings.TrimLeft(arg, "-") {
		case "":
			return false
		case "json", "json=true":
			return strings.HasPrefix(arg, "-")
		}
	}
	return false
}

func usage(cmd *cobra.Command, err error) error {
	message := strings.Join(strings.Fields(err.Error()), " ")
	name := ""
	if cmd.HasParent() {
		name = cmd.Name()
	}
	return problem.New(problem.Usage, problem.BadUsage, "%s", message).Hint(problem.Run("usage", name, "--help"))
}

// app is one run of one command.
type app struct {
	*printer
	env Env

	dirs  []string
	owner string
	json  bool
	// wrapped is set when the shell integration runs us, and will leave a husk by itself.
	wrapped bool
	// started is set once the arguments have been accepted.
	started bool
	// answer is what --json prints.
	answer answer
}

func newApp(env Env) *app { return &app{printer: newPrinter(env), env: env} }

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:           "aw",
		Short:         "Claims and guarded git worktrees, for people and agents who work in parallel",
		Version:       thisBuild().Version,
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRun: func(*cobra.Command, []string) { a.started, a.quiet = true, a.json },
	}
	root.SetOut(a.env.Stdout)
	root.SetErr(a.env.Stderr)
	flags := root.PersistentFlags()
	flags.StringArrayVarP(&a.dirs, "directory", "C", nil, "run as if started in `DIR`")
	flags.StringVar(&a.owner, "owner", "", "act as `OWNER` (default: $AW_OWNER, else user@host)")
	flags.BoolVar(&a.json, "json", false, "print one JSON object")
	root.AddGroup(&cobra.Group{ID: sharedGroup, Title: "Commands, also available as Mage targets:"})
	for _, cmd := range []*cobra.Command{
		a.worktreeCommand(), a.claimCommand(), a.releaseCommand(), a.removeCommand(), a.releaseAndCleanupCommand(),
		a.cleanupCommand(), a.statusCommand(), a.restoreCommand(), a.doctorCommand(), a.workCommand(), a.mergeCommand(), a.initCommand(),
	} {
		cmd.GroupID = sharedGroup
		root.AddCommand(cmd)
	}
	root.AddCommand(a.pathCommand(), a.cdCommand(), a.execCommand(), a.trustCommand(), a.hookCommand(),
		a.shellInitCommand(), a.versionCommand(), a.tidyCommand(), a.reapCommand())
	return root
}

// sharedGroup holds the commands that both front ends have.
const sharedGroup = "shared"

// dir returns the folder that the command applies to.
func (a *app) dir() (string, error) {
	dir, err := os.Getwd()
	for _, next := range a.dirs {
		if dir = disk.Abs(disk.Real(dir), next); strings.HasPrefix(next, string(os.PathSeparator)) {
			err = nil
		}
	}
	if err != nil {
		return "", problem.New(problem.Failed, problem.NoRepository, "the current folder no longer exists: change to the repository")
	}
	return dir, nil
}

func (a *app) open(ctx context.Context) (*workspace.Workspace, error) {
	dir, err := a.dir()
	if err != nil {
		return nil, err
	}
	w, err := workspace.Open(ctx, workspace.Options{
		Dir: dir, Owner: cmp.Or(a.owner, os.Getenv("AW_OWNER")), DefaultName: os.Getenv("BRANCH"),
		// A magefile is code from the repository already, so there is nothing more to trust.
		Trusted: a.env.Mage,
		Log:     a.printer, Patience: a.env.Patience, Step: a.env.Step,
		Detach: func(root string) error { return shell.Detach(ReapCommand, "-C", root) },
	})
	if err == nil {
		a.rootDir = w.Root()
	}
	return w, err
}

// action is a command's body. Its name is the first argument, or "".
type action func(ctx context.Context, w *workspace.Workspace, name string) error

// inRepo adapts an action to cobra.
func (a *app) inRepo(do action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		name := ""
		for i, arg := range args {
			// An unset shell variable must not turn into a guess.
			if arg == "" && (i == 0 || cmd.ArgsLenAtDash() < 0) {
				return workspace.CheckName(arg)
			}
			name = args[0]
		}
		w, err := a.open(cmd.Context())
		if err != nil {
			return err
		}
		return do(cmd.Context(), w, name)
	}
}

// ReapCommand is the hidden command that deletes files in the background.
const ReapCommand = "__activework-reap"

func (a *app) reapCommand() *cobra.Command {
	return &cobra.Command{
		Use: ReapCommand, Hidden: true,
		RunE: a.inRepo(func(ctx context.Context, w *workspace.Workspace, _ string) error { return w.Reap(ctx) }),
	}
}
