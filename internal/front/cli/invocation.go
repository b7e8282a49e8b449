package cli

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/shell"
)

// invocation is one run of one command.
type invocation struct {
	*printer
	env Env
	// dirs, owner and json are the flags that every command has.
	dirs  []string
	owner string
	json  bool
	// inShellWrapper is set when the shell integration runs us. The shell then leaves a removed worktree's folder by itself.
	inShellWrapper bool
	// networkTimeout is what AW_NETWORK_TIMEOUT says, or 0.
	networkTimeout time.Duration
	// command is set once the arguments have been accepted.
	command *cobra.Command
	// answer is what --json prints.
	answer api.Answer
}

func newInvocation(env Env) *invocation { return &invocation{printer: newPrinter(env), env: env} }

// commandTree returns the tree of commands, only for reading their names and flags.
func commandTree() *cobra.Command {
	return newInvocation(Env{Getenv: func(string) string { return "" }}).root()
}

func (c *invocation) execute(ctx context.Context, args []string) error {
	root := c.root()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil || c.command != nil {
		return err
	}
	c.json = c.json || wantsJSON(args)
	if word := firstWord(args); !cmd.HasParent() && word != "" {
		return unknownCommand(root, word)
	}
	name := ""
	if cmd.HasParent() {
		name = cmd.Name()
	}
	if name == "worktree" {
		if habit := gitHabitError(cmd.Flags().Args()); habit != nil {
			return habit
		}
	}
	return problem.New(problem.Usage, problem.BadUsage, "%s", problem.Summary(err)).Hint(problem.Run("usage", name, "--help"))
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

func (c *invocation) root() *cobra.Command {
	root := &cobra.Command{
		Use:           "aw",
		Short:         "Claims and guarded git worktrees, for people and agents who work in parallel",
		Version:       thisBuild().Version,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			c.command = cmd
			c.quiet = c.json
			return c.readNetworkTimeout()
		},
	}
	root.SetOut(c.env.Stdout)
	root.SetErr(c.env.Stderr)
	flags := root.PersistentFlags()
	flags.StringArrayVarP(&c.dirs, "directory", "C", nil, "run as if started in `DIR`")
	flags.StringVar(&c.owner, "owner", "", "act as `OWNER` (default: $AW_OWNER, else user@host)")
	flags.BoolVar(&c.json, "json", false, "print one JSON object")

	c.addCommands(root)
	return root
}

func (c *invocation) readNetworkTimeout() error {
	given := c.env.Getenv("AW_NETWORK_TIMEOUT")
	if given == "" {
		return nil
	}
	if err := (duration{&c.networkTimeout}).Set(given); err != nil {
		return problem.New(problem.Usage, problem.BadUsage, "AW_NETWORK_TIMEOUT: %v", err)
	}
	return nil
}

// dir returns the folder that the command applies to, or "" if it applies to a working directory that is gone.
func (c *invocation) dir() string {
	dir := c.env.Dir
	for _, next := range c.dirs {
		if dir != "" || filepath.IsAbs(next) {
			dir = disk.Abs(disk.Real(dir), next)
		}
	}
	return dir
}

// options describe the caller to the package app.
func (c *invocation) options() app.Options {
	front := api.Front{Mage: c.env.Mage, Owner: c.owner}
	if c.command != nil {
		front.Command = c.command.Name()
		front.Flags = givenFlags(c.command)
	}
	if len(c.dirs) > 0 {
		front.Dir = c.dir()
	}
	return app.Options{Front: front, Options: workspace.Options{
		Dir:            c.dir(),
		ExplicitOwner:  cmp.Or(c.owner, c.env.Getenv("AW_OWNER")),
		StartedByAgent: agent.StartedThisProcess(c.env.Getenv),
		AgentSession:   agent.SessionOfCommand(c.env.Getenv),
		ClaimPID:       c.claimPID(),
		DefaultName:    c.env.Getenv("BRANCH"),
		// A magefile is code from the repository already, so there is nothing more to trust.
		Trusted:        c.env.Mage != nil,
		Log:            c.printer,
		StartReaper:    func(_ context.Context, root string) error { return shell.Detach(ReapCommand, "-C", root) },
		StartFiller:    startFiller,
		Patience:       c.env.Patience,
		NetworkTimeout: c.networkTimeout,
		Reopening:      c.command != nil && c.command.Name() == ReapCommand,
		OnStep:         c.env.Step,
	}}
}

// claimPID returns the value of --pid, else of AW_CLAIM_PID, else 0.
func (c *invocation) claimPID() int {
	given := c.env.Getenv("AW_CLAIM_PID")
	if c.command != nil && c.command.Flags().Changed("pid") {
		given = c.command.Flag("pid").Value.String()
	}
	pid, _ := strconv.Atoi(given) // A value that is not a number gives 0.
	return pid
}

func (c *invocation) open(ctx context.Context) (*app.Session, error) {
	opts := c.options()
	if opts.Dir == "" {
		return nil, problem.New(problem.Failed, problem.NoRepository, "the current folder no longer exists: change to the repository")
	}
	c.front = opts.Front
	session, err := app.Open(ctx, opts)
	if err != nil {
		return nil, err
	}
	c.front = session.Front()
	c.rootDir = session.Root()
	return session, nil
}

// action is a command's body.
type action func(ctx context.Context, session *app.Session, args []string) error

// inRepo adapts an action to cobra.
func (c *invocation) inRepo(do action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		// An unset shell variable must not turn into a guess.
		if slices.Contains(args, "") {
			return workspace.CheckName("")
		}
		session, err := c.open(cmd.Context())
		if err != nil {
			return err
		}
		return do(cmd.Context(), session, args)
	}
}

// nameIn returns a command's optional name, or "".
func nameIn(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

// present shows an answer, if there is one, and keeps it for --json.
func present[T any, A interface {
	*T
	api.Answer
}](c *invocation, answer A, show func(A)) {
	if answer != nil {
		c.answer = answer
		show(answer)
	}
}
