package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/sys/problem"
)

func (c *invocation) renameCommand() *cobra.Command {
	var req app.RenameRequest
	cmd := &cobra.Command{
		Use:   "rename OLD NEW",
		Short: "Rename a worktree, its branch and its claim",
		Long: `Rename a worktree, its branch and its claim.

Its checkpoints, its port and the branches that are stacked on it follow. A
pushed branch keeps its remote branch and its pull request. The folder keeps
its path if a process is in it, or if it holds something that cannot be moved.`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: c.completeNames,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, args []string) error {
			req.Old, req.New = args[0], args[1]
			renamed, err := session.Rename(ctx, req)
			present(c, renamed, c.showRenamed)
			return err
		}),
	}
	cmd.Flags().BoolVar(&req.Force, "force", false, "rename it even if someone else has claimed it")
	return cmd
}

func (c *invocation) showRenamed(answer *api.Renamed) {
	renamed := answer.Details
	if renamed.OldName == renamed.Name {
		c.say(fmt.Sprintf("%s is on the branch %s, at %s", renamed.Name, renamed.Branch, c.short(renamed.Path)))
	} else {
		c.say(fmt.Sprintf("Renamed %s to %s, on the branch %s, at %s", renamed.OldName, renamed.Name, renamed.Branch, c.short(renamed.Path)))
	}
	if renamed.OldBranch != renamed.Branch && renamed.OldBranch != renamed.OldName {
		c.say("Renamed the branch " + renamed.OldBranch + " to " + renamed.Branch)
	}
	if renamed.RemoteBranch != "" {
		c.say("Its remote branch is still " + renamed.RemoteBranch)
	}
	if renamed.WhyFolderStays != "" {
		c.Info("The folder keeps its path: "+renamed.WhyFolderStays, problem.RunOn("to move it later", "rename", renamed.Name, renamed.Name))
	}
}
