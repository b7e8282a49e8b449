package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/claims"
	workspace "github.com/activework/activework/internal/operations"
)

// claimJSON has the keys of the claims file.
type claimJSON struct {
	ID        string     `json:"cc_id"`
	Task      string     `json:"task"`
	Plan      *int       `json:"plan"`
	Feature   string     `json:"feature"`
	Files     []string   `json:"files"`
	Branch    string     `json:"branch"`
	Path      string     `json:"worktree_path"`
	Owner     string     `json:"owner"`
	ClaimedAt *time.Time `json:"claimed_at"`
	PID       int        `json:"pid,omitempty"`
}

func newClaimJSON(c claims.Claim) claimJSON {
	out := claimJSON{ID: c.ID, Task: c.Task, Feature: c.Feature, Files: list(c.Files), Branch: c.Branch, Path: c.Path, Owner: c.Owner, PID: c.PID}
	if c.Plan != 0 {
		out.Plan = &c.Plan
	}
	if !c.ClaimedAt.IsZero() {
		out.ClaimedAt = &c.ClaimedAt
	}
	return out
}

type claimedJSON struct {
	Claim claimJSON `json:"claim"`
	failed
}

func (a *app) claimCommand() *cobra.Command {
	var opts workspace.ClaimOptions
	cmd := &cobra.Command{
		Use:   "claim [NAME]",
		Short: "Claim a worktree, or a name, plan, feature or files without one",
		Long: `Claim a worktree, or a name, plan, feature or files without one.

A claimed worktree is not removed. Repeat the command inside the worktree, or
with the same explicit owner, to update the claim.`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeNames,
		RunE: a.inRepo(func(ctx context.Context, w *workspace.Workspace, name string) error {
			claim, err := w.Claim(ctx, name, opts)
			if err != nil {
				return err
			}
			where := "no worktree yet"
			if claim.Path != "" {
				where = a.short(claim.Path)
			}
			a.say("Claimed " + claim.ID + " (" + where + ") for " + claim.Owner)
			a.answer = &claimedJSON{Claim: newClaimJSON(claim)}
			return nil
		}),
	}
	claimFlags(cmd, &opts)
	return cmd
}
