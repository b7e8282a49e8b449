package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/agents/live"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/sys/text"
)

func (c *invocation) sendCommand() *cobra.Command {
	var req app.SendRequest
	var drop bool
	cmd := &cobra.Command{
		Use:   "send NAME TEXT",
		Short: "Send a message to the agent of a worktree or a task",
		Long: `Send a message to the agent of a worktree or a task.

A working agent gets it after its next tool call, and an idle one in tmux is
woken. Otherwise it stays queued, even if the agent is restarted. A task gets it
as a note, when work next runs that task.

A TEXT of "-" is read from stdin. The limit is 64 KiB, and 15 KiB for a task.`,
		ValidArgsFunction: c.completeTasksAndNames,
		Args: func(_ *cobra.Command, args []string) error {
			if drop && (req.All || len(args) != 1) {
				return errors.New("--drop takes one task and no text, as in: aw send quota --drop")
			}
			if !drop && (req.All && len(args) != 1 || !req.All && len(args) != 2) {
				return errors.New(`expected a name or --all, and one text, as in: aw send api "Use the new schema"`)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if drop {
				return c.inRepo(c.dropNotes)(cmd, args)
			}
			last := len(args) - 1
			if req.Text, err = c.textOrStdin(cmd.Context(), args[last]); err != nil {
				return err
			}
			return c.inRepo(func(ctx context.Context, session *app.Session, names []string) error {
				req.Name = nameIn(names)
				sent, err := session.Send(ctx, req)
				present(c, sent, c.showSent)
				return err
			})(cmd, args[:last])
		},
	}
	cmd.Flags().BoolVar(&req.All, "all", false, "send it to every running agent, in place of NAME")
	cmd.Flags().BoolVar(&drop, "drop", false, "take back the notes that are waiting for a task, and send nothing")
	return cmd
}

func (c *invocation) dropNotes(ctx context.Context, session *app.Session, names []string) error {
	dropped, err := session.DropNotes(ctx, nameIn(names))
	present(c, dropped, func(dropped *api.DroppedNotes) {
		c.say("Dropped " + text.Count(dropped.Dropped, "note") + " for " + dropped.Name)
	})
	return err
}

// textOrStdin reads stdin for "-". It stops one byte past the limit, which is enough for Send to refuse the text.
func (c *invocation) textOrStdin(ctx context.Context, given string) (string, error) {
	if given != "-" {
		return given, nil
	}
	// A read cannot be cancelled, so it runs in the background while we watch for an interrupt.
	var data []byte
	read := make(chan error, 1)
	go func() {
		var err error
		data, err = io.ReadAll(io.LimitReader(c.env.Stdin, live.MaxText+1))
		read <- err
	}()
	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case err := <-read:
		if err != nil {
			return "", fmt.Errorf("read the text from stdin: %w", err)
		}
		return string(data), nil
	}
}

func (c *invocation) showSent(answer *api.Sent) {
	if len(answer.Sent) == 0 {
		c.say("No agent is running")
	}
	for _, sent := range answer.Sent {
		c.say(sent.String())
	}
}

// completeTasksAndNames offers the tasks and the worktrees.
func (c *invocation) completeTasksAndNames(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	names := slices.Concat(c.offer(cmd, args, (*app.Session).TaskIDs), c.offer(cmd, args, (*app.Session).Names))
	slices.Sort(names)
	return slices.Compact(names), cobra.ShellCompDirectiveNoFileComp
}
