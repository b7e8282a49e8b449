package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	workspace "github.com/activework/activework/internal/operations"
)

type worktreeJSON struct {
	Name    string `json:"name"`
	Path    string `json:"path"`
	Branch  string `json:"branch"`
	Base    string `json:"base"`
	Port    int    `json:"port"`
	Created bool   `json:"created"`
	failed
}

func (a *app) worktreeCommand() *cobra.Command {
	var opts workspace.CreateOptions
	cmd := &cobra.Command{
		Use:   "worktree NAME",
		Short: "Create a worktree and its branch, claim it, and print its path",
		Long: `Create a worktree and its branch, claim it, and print its path.

An existing local branch is reused. One that exists only on the remote is
tracked, unless it has landed. An existing worktree is claimed if it is free.
If anything fails, what this call made is rolled back.`,
		Args: cobra.MaximumNArgs(1),
		RunE: a.inRepo(func(ctx context.Context, w *workspace.Workspace, name string) error {
			created, err := w.Create(ctx, name, opts)
			a.showCreated(w, created)
			return err
		}),
	}
	claimFlags(cmd, &opts.ClaimOptions)
	cmd.Flags().StringVar(&opts.Base, "base", "", "start a new branch from `REF` instead of trunk")
	fetchFlag(cmd, &opts.Fetch)
	return cmd
}

func (a *app) showCreated(w *workspace.Workspace, c workspace.Created) {
	switch {
	case c.Path == "":
		return
	case c.Existed:
		a.Info(fmt.Sprintf("Claimed the existing worktree %s for %s", c.Name, w.Owner()))
	case c.Base == c.Branch:
		a.Info(fmt.Sprintf("Created %s on the existing branch %s, claimed by %s", a.short(c.Path), c.Branch, w.Owner()))
	default:
		a.Info(fmt.Sprintf("Created %s on branch %s from %s, claimed by %s", a.short(c.Path), c.Branch, c.Base, w.Owner()))
	}
	a.say(c.Path)
	a.answer = &worktreeJSON{Name: c.Name, Path: c.Path, Branch: c.Branch, Base: c.Base, Port: c.Port, Created: !c.Existed}
}
