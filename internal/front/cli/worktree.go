package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
)

func (c *invocation) worktreeCommand() *cobra.Command {
	var req app.WorktreeRequest
	cmd := &cobra.Command{
		Use:   "worktree NAME",
		Short: "Create a worktree and its branch, claim it, and print its path",
		Long: `Create a worktree and its branch, claim it, and print its path.

An existing local branch is reused. One that exists only on the remote is
tracked, unless it has landed. An existing worktree is claimed if it is free.
If anything fails, what this call made is rolled back. NAME may also be pr:12 or
a pull request's URL, which is checked out as pr-12, or brought up to date.`,
		Args: cobra.MaximumNArgs(1),
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, args []string) error {
			req.Name = nameIn(args)
			worktree, err := session.Worktree(ctx, req)
			present(c, worktree, c.showWorktree)
			return c.addNameHints(req.Name, worktree != nil && worktree.Created, err)
		}),
	}
	worktreeFlags(cmd, &req)
	return cmd
}

// worktreeFlags are the flags of worktree, which start has too.
func worktreeFlags(cmd *cobra.Command, req *app.WorktreeRequest) {
	claimFlags(cmd, &req.Claim)
	cmd.Flags().StringVar(&req.Base, "base", "", "start a new branch from `REF` instead of trunk")
	cmd.Flags().BoolVar(&req.Trusted, "trusted", false, "vouch for code that may come from a fork, so that hooks run and ignored files are copied")
	cmd.Flags().Var(nonEmpty{&req.Allow}, "allow", "start from `COMMIT` and its history, although someone has taken it off the remote")
	cmd.Flags().BoolVar(&req.Carry, "carry", false, "move this checkout's uncommitted work into the new worktree")
	fetchFlag(cmd, &req.Fetch)
}

func (c *invocation) showWorktree(worktree *api.Worktree) {
	path := c.short(worktree.Path)
	switch {
	case !worktree.Created:
		c.Info(fmt.Sprintf("Claimed the existing worktree %s for %s", worktree.Name, worktree.Owner))
	case !worktree.NewBranch:
		c.Info(fmt.Sprintf("Created %s on the existing branch %s, claimed by %s", path, worktree.Branch, worktree.Owner))
	default:
		c.Info(fmt.Sprintf("Created %s on branch %s from %s, claimed by %s", path, worktree.Branch, worktree.Base, worktree.Owner))
	}
	c.say(worktree.Path)
}
