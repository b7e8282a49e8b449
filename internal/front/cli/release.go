package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/sys/problem"
)

func (c *invocation) releaseCommand() *cobra.Command {
	var req app.ReleaseRequest
	cmd := &cobra.Command{
		Use:               "release [NAME]",
		Short:             "Release a claim, and keep its worktree",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completeNames,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, args []string) error {
			released, err := session.Release(ctx, nameIn(args), req)
			present(c, released, c.showReleased)
			return err
		}),
	}
	cmd.Flags().BoolVar(&req.Force, "force", false, "release someone else's claim")
	releaseFlags(cmd, &req)
	return cmd
}

func (c *invocation) showReleased(released *api.Released) {
	line := "Nothing to release: there is no claim"
	switch {
	case len(released.Released) > 0:
		line = "Released claim " + strings.Join(released.Released, ", ")
	case released.Name != "":
		line += " on " + released.Name
	}
	if released.Worktree == "" {
		c.say(line)
		return
	}
	c.say(line+"; its worktree is still at "+c.short(released.Worktree), problem.RunOn("remove it", "worktree-remove", released.Name))
}
