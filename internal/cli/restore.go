package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/api"
	"github.com/activework/activework/internal/app"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/result"
	"github.com/activework/activework/internal/text"
)

func (c *invocation) restoreCommand() *cobra.Command {
	var req app.RestoreRequest
	cmd := &cobra.Command{
		Use:   "restore [NAME]",
		Short: "Bring back what a removal rescued, or list the rescues",
		Long: `Bring back what a removal rescued, or list the rescues.

The newest rescue of that name returns to its old path and branch, with the
same files, index and HEAD. Nothing is ever overwritten. NAME may also be a
rescue's id.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completeRescues,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, args []string) error {
			req.Name = nameIn(args)
			if req.Name != "" {
				restored, err := session.Restore(ctx, req)
				present(c, restored, func(restored *api.Restored) { c.showRestored(req.Name, restored) })
				return err
			}
			if req.As != "" {
				return problem.New(problem.Usage, problem.BadUsage, "--as needs the name of the rescue to restore").Hint(problem.Run("list them", "restore"))
			}
			rescues, err := session.Rescues(ctx)
			present(c, rescues, c.showRescues)
			return err
		}),
	}
	cmd.Flags().StringVar(&req.As, "as", "", "restore under another `NAME`")
	return cmd
}

func (c *invocation) showRestored(asked string, restored *api.Restored) {
	if restored.Path == "" {
		c.say("Restored the branch "+restored.Branch, restored.Next)
	} else {
		line := "Restored " + restored.Name
		if len(restored.Saved) > 0 {
			line += ": " + strings.Join(restored.Saved, ", ")
		}
		c.Info(line, restored.Next)
		c.say(restored.Path)
	}
	if restored.Older > 0 {
		c.Info(fmt.Sprintf("%s of %s left", text.Count(restored.Older, "older rescue"), asked), problem.Run("list them", "restore"))
	}
}

func (c *invocation) showRescues(answer *api.Rescues) {
	if len(answer.Rescues) == 0 {
		c.say("No rescues")
		return
	}
	var rows []row
	seen := map[string]bool{}
	for _, rescue := range answer.Rescues {
		key := rescue.Name
		if seen[rescue.Name] { // Only the newest goes by the name.
			key = rescue.ID
		}
		seen[rescue.Name] = true
		rows = append(rows, row{
			cells: []cell{{rescue.Name, bold}, {text.Age(rescue.At), plain}, {humanize.Bytes(uint64(rescue.Size)), plain}, {rescue.Cause, plain}},
			notes: []string{
				c.note("saved", strings.Join(rescue.Saved, ", ")),
				c.commandNote("bring it back", c.front.Spell(result.RestoreHint(key))),
			},
		})
	}
	c.table([]string{"NAME", "AGE", "SIZE", "CAUSE"}, rows)
}
