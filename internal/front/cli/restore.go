package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

func (c *invocation) restoreCommand() *cobra.Command {
	var req app.RestoreRequest
	var history bool
	cmd := &cobra.Command{
		Use:   "restore [NAME]",
		Short: "Bring back a removed worktree or branch, or list the rescues",
		Long: `Bring back a removed worktree or branch, or list the rescues.

A worktree whose folder was deleted is rebuilt from its checkpoint. Otherwise the
newest rescue of that name returns, with the same files, index and HEAD, or else
the commits and reflogs that any removal keeps. Nothing is ever overwritten. NAME
may also be an id from one of the lists.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completeRescues,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, args []string) error {
			req.Name = nameIn(args)
			if history && req.Name != "" {
				return problem.New(problem.Usage, problem.BadUsage, "--history only lists: leave out the name, or the flag")
			}
			if req.Name != "" {
				restored, err := session.Restore(ctx, req)
				present(c, restored, func(restored *api.Restored) { c.showRestored(req.Name, restored) })
				return err
			}
			if req.As != "" {
				return problem.New(problem.Usage, problem.BadUsage, "--as needs the name of the rescue to restore").Hint(problem.Run("list them", "restore"))
			}
			if history {
				removals, err := session.History(ctx)
				present(c, removals, c.showHistory)
				return err
			}
			rescues, err := session.Rescues(ctx)
			present(c, rescues, c.showRescues)
			return err
		}),
	}
	cmd.Flags().StringVar(&req.As, "as", "", "restore under another `NAME`")
	cmd.Flags().BoolVar(&history, "history", false, "list the removed worktrees and branches that needed no rescue")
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
		if restored.Next.Command == "" {
			c.Info(line)
		} else {
			c.Info(line, restored.Next)
		}
		c.say(restored.Path)
	}
	if restored.Older > 0 {
		c.Info(fmt.Sprintf("%s of %s left", text.Count(restored.Older, "older rescue"), asked), problem.Run("list them", "restore"))
	}
}

func (c *invocation) showRescues(answer *api.Rescues) {
	if answer.HasHistory && !c.json {
		defer c.Info("The commits of other removals are kept too", problem.Run("list those", "restore", "--history"))
	}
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

func (c *invocation) showHistory(answer *api.History) {
	if len(answer.History) == 0 {
		c.say("No history is kept")
		return
	}
	c.table([]string{"NAME", "AGE", "TIP", "CAUSE"}, api.Each(answer.History, func(removal api.Removal) row {
		return row{
			cells: []cell{{removal.Name, bold}, {text.Age(removal.At), plain}, {text.ShortID(removal.Tip), plain}, {removal.Cause, plain}},
			notes: []string{c.commandNote("bring it back", c.front.Spell(result.RestoreHint(removal.ID)))},
		}
	}))
}
