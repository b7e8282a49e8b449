package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/sys/text"
)

func (c *invocation) conflictsCommand() *cobra.Command {
	var req app.ConflictsRequest
	cmd := &cobra.Command{
		Use:   "conflicts [NAME]",
		Short: "Show which worktrees would not merge with each other, or with trunk",
		Long: `Show which worktrees would not merge with each other, or with trunk.

Uncommitted and untracked work counts, and so do the branches of finished tasks.
Landed work does not. With a name, it shows that worktree's pairs and the lines
that clash. It changes nothing, and exits 1 if there is a conflict.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completeNames,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, args []string) error {
			req.Name = nameIn(args)
			forecast, err := session.Conflicts(ctx, req)
			present(c, forecast, func(forecast *api.Conflicts) { c.showConflicts(forecast, err == nil) })
			return err
		}),
	}
	fetchFlag(cmd, &req.Fetch)
	return cmd
}

func (c *invocation) showConflicts(forecast *api.Conflicts, succeeded bool) {
	for _, pair := range forecast.Conflicts {
		c.say(pairName(pair) + " conflict in " + strings.Join(pair.Files, ", "))
		for _, clash := range pair.Clashes {
			c.say(fmt.Sprintf("  %s:%d", clash.File, clash.Line))
			width := max(runewidth.StringWidth(pair.A), runewidth.StringWidth(pair.B))
			c.showLines(runewidth.FillRight(pair.A, width), clash.A)
			c.showLines(runewidth.FillRight(pair.B, width), clash.B)
		}
	}
	for _, pair := range forecast.Overlaps {
		c.say(pairName(pair) + " would merge, but both change " + text.FirstFew(pair.Files))
	}
	if succeeded {
		c.say("No conflicts")
	}
}

func pairName(pair api.Pair) string {
	withOwner := func(name, owner string) string {
		if owner == "" {
			return name
		}
		return name + " (" + owner + ")"
	}
	return withOwner(pair.A, pair.OwnerA) + " and " + withOwner(pair.B, pair.OwnerB)
}

// showLines prints one side of a clash.
func (c *invocation) showLines(side string, lines []string) {
	const shown = 10
	if len(lines) == 0 {
		c.say("    " + side + " : (no lines)")
	}
	for _, line := range lines[:min(len(lines), shown)] {
		c.say("    " + side + " | " + printableOutput(line))
	}
	if len(lines) > shown {
		c.say(fmt.Sprintf("    %s : and %d more", side, len(lines)-shown))
	}
}
