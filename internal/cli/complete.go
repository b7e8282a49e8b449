package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	workspace "github.com/activework/activework/internal/operations"
	"github.com/activework/activework/internal/text"
)

// completeNames offers worktrees and claims for the first argument.
func (a *app) completeNames(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	return a.offer(cmd, args, func(w *workspace.Workspace) []string {
		names, _ := w.Names(cmd.Context())
		return names
	})
}

func (a *app) completeRescues(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	return a.offer(cmd, args, (*workspace.Workspace).RescueNames)
}

func (a *app) offer(cmd *cobra.Command, args []string, names func(*workspace.Workspace) []string) ([]string, cobra.ShellCompDirective) {
	w, err := a.open(cmd.Context())
	if err != nil || len(args) > 0 && !strings.HasSuffix(cmd.Use, "NAME...") {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	// Shells expand what they are offered, so a name that needs quoting is left out.
	offered := slices.DeleteFunc(names(w), func(name string) bool { return text.Quote(name) != name || slices.Contains(args, name) })
	return offered, cobra.ShellCompDirectiveNoFileComp
}
