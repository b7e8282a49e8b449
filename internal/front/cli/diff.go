package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
)

func (c *invocation) diffCommand() *cobra.Command {
	var req app.CompareRequest
	cmd := &cobra.Command{
		Use:   "diff [NAME]" + pathsUsage,
		Short: "Show all of a worktree's work, committed or not",
		Long: `Show all of a worktree's work, committed or not.

It compares the files on disk, untracked ones included, with the commit at
which the branch left its parent. Git prints the result, with your pager and
diff settings. NAME may also be a branch or a task's id.`,
		Args:              nameAndPaths,
		ValidArgsFunction: c.completeNames,
	}
	compare := c.inRepo(func(ctx context.Context, session *app.Session, names []string) error {
		req.Name = nameIn(names)
		if !c.json {
			req.Terminal = &app.Terminal{Stdin: c.env.Stdin, Stdout: c.env.Stdout, Stderr: c.env.Stderr}
		}
		answer, err := session.Compare(ctx, req)
		present(c, answer, func(answer *api.Diff) {
			if len(answer.Files) == 0 && !c.json {
				base := answer.Base
				if req.Since != "" {
					base = "the checkpoint " + api.ShortID(base)
				}
				c.Info("No differences between " + base + " and " + answer.Name)
			}
		})
		return err
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return compare(cmd, beforeDash(cmd, args)) }
	flags := cmd.Flags()
	flags.BoolVar(&req.Stat, "stat", false, "show only how much each file has changed")
	flags.Var(nonEmpty{&req.Since}, "since", "compare with the checkpoint `WHEN`: an id, or an age such as 10m")
	flags.StringArrayVar(&req.Paths, pathFlag, nil, "compare only `PATH`, like a word after --")
	return cmd
}
