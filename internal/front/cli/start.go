package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/agents/live"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/tmux"
)

func (c *invocation) startCommand() *cobra.Command {
	var req app.StartRequest
	cmd := &cobra.Command{
		Use:   "start NAME [PROMPT]",
		Short: "Create and claim a worktree, and start a coding agent in it",
		Long: `Create and claim a worktree, and start a coding agent in it.

Inside tmux the agent gets a window named NAME. Outside, it runs in this terminal.
Repeat the command to go to the running agent, or to resume its conversation if
it has gone. If the launch fails, what this call made is rolled back.

A PROMPT of "-" is read from stdin.`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: c.completeNames,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if req.Prompt, err = c.textOrStdin(cmd.Context(), nameIn(args[1:])); err != nil {
				return err
			}
			if len(args) > 1 && req.Prompt == "" {
				return problem.New(problem.Usage, problem.BadUsage, "the prompt is empty")
			}
			req.Terminal = c.terminal()
			if nameIn(args[1:]) == "-" { // The prompt has used up stdin, and an agent in this terminal needs the keyboard.
				if keyboard, err := os.Open("/dev/tty"); err == nil {
					defer keyboard.Close()
					req.Terminal.Stdin = keyboard
				}
			}
			return c.inRepo(func(ctx context.Context, session *app.Session, args []string) error {
				req.Name = args[0]
				return c.start(ctx, session, req)
			})(cmd, args[:1])
		},
	}
	worktreeFlags(cmd, &req.WorktreeRequest)
	cmd.Flags().Var(nonEmpty{&req.Agent}, "agent", "start `AGENT`: claude, codex, gemini, or a shell command that reads $AW_PROMPT")
	cmd.Flags().BoolVar(&req.Fresh, "fresh", false, "begin a new conversation, instead of resuming the last one")
	cmd.Flags().BoolVar(&req.Detach, "detach", false, "start it in the repository's tmux session, and return")
	return cmd
}

func (c *invocation) start(ctx context.Context, session *app.Session, req app.StartRequest) error {
	here := tmux.Current(c.env.Getenv)
	req.InTmux = !here.IsZero()
	req.Ready = c.showWorktree
	started, err := session.Start(ctx, req)
	present(c, started, c.showStarted)
	if err != nil || started.Agent.Pane.IsZero() || !started.Agent.IsRunning() {
		return err
	}

	// Go to the window only for a person at a terminal. A script or another agent must not change what someone is looking at.
	pane := started.Agent.Pane
	byPerson := !req.Detach && !c.json && isTerminal(c.env.Stdin)
	switch {
	case byPerson && here.Socket == pane.Socket:
		return pane.SwitchFrom(ctx, here)
	case byPerson && here.IsZero():
		return pane.Attach(c.env.Stdin, c.env.Stderr)
	}
	c.Info("Its window is in tmux", problem.RunOn("go to it", "start", started.Name))
	return nil
}

// terminal returns our standard streams for an agent. With --json, stdout is kept for the answer.
func (c *invocation) terminal() live.Terminal {
	terminal := live.Terminal{Stdin: c.env.Stdin, Stdout: c.env.Stdout, Stderr: c.env.Stderr}
	if c.json {
		terminal.Stdout = c.env.Stderr
	}
	return terminal
}

func (c *invocation) showStarted(started *api.Started) {
	switch a := started.Agent; {
	case a == nil:
	case started.WasRunning:
		c.Info(started.Name + " has an agent already: " + a.String())
		c.say(started.Path)
	case !a.IsRunning():
		c.Info("The agent in "+started.Name+" has exited", problem.RunOn("start it again", "start", started.Name))
	case started.Resumed:
		c.Info("Resumed the conversation of " + a.Client + " in " + started.Name)
	default:
		c.Info("Started the agent (" + a.Client + ") in " + started.Name)
	}
	if started.PromptSent != nil {
		c.Info(started.PromptSent.String())
	}
}

// LaunchCommand is the hidden command that this program starts itself with, to run an agent in a window of tmux.
const LaunchCommand = live.LaunchCommand

// launchCommand is what a new window of tmux runs.
func (c *invocation) launchCommand() *cobra.Command {
	return &cobra.Command{
		Use:    live.LaunchCommand,
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			launch, err := live.ReadLaunch(args[0])
			if err != nil {
				return err
			}
			session, err := c.open(cmd.Context())
			if err != nil {
				return err
			}
			return session.RunLaunch(cmd.Context(), launch, c.terminal())
		},
	}
}
