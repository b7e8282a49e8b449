package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	workspace "github.com/activework/activework/internal/operations"
	"github.com/activework/activework/internal/problem"
)

type releasedJSON struct {
	Released []string `json:"released"`
	Worktree string   `json:"worktree"`
	failed
}

func (a *app) releaseCommand() *cobra.Command {
	var opts workspace.ReleaseOptions
	cmd := &cobra.Command{
		Use:   "release [NAME]",
		Short: "Release a claim, and leave its worktree",
		Args:  cobra.MaximumNArgs(1), ValidArgsFunction: a.completeNames,
		RunE: a.inRepo(func(ctx context.Context, w *workspace.Workspace, name string) error {
			result, err := w.Release(ctx, name, opts)
			if err != nil {
				return err
			}
			line := "Released claim " + strings.Join(result.IDs, ", ")
			if len(result.IDs) == 0 {
				line = "Nothing to release: there is no claim" + strings.TrimSuffix(" on "+result.Name, " on ")
			}
			if result.Path == "" {
				a.say(line)
			} else {
				a.say(line+"; its worktree is still at "+a.short(result.Path), problem.Run("remove it", "worktree-remove", result.Name))
			}
			a.answer = &releasedJSON{Released: list(result.IDs), Worktree: result.Path}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&opts.Force, "force", false, "release someone else's claim")
	releaseFlags(cmd, &opts)
	return cmd
}
