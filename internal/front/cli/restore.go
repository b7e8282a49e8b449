package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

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
		Short: "Bring back a removed worktree or branch, or list what can come back",
		Long: `Bring back a removed worktree or branch, or list what can come back.

A worktree whose folder was deleted is rebuilt from its checkpoint. Otherwise the
newest rescue of that name returns, with the same files, index and HEAD, or else
the commits and reflogs that any removal keeps. Nothing is ever overwritten. NAME
may also be an id from the list.`,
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
	cmd.Flags().BoolVar(&history, "history", false, "list only the removed worktrees and branches that needed no rescue")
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

// keptRow is one line of the list of rescues and history.
type keptRow struct {
	id, name, size, cause, saved string
	at                           time.Time
	// goesByName is set if restore finds it by its name.
	goesByName bool
}

func (c *invocation) showRescues(answer *api.Rescues) {
	var kept []keptRow
	seen := map[string]bool{}
	for _, rescue := range answer.Rescues {
		kept = append(kept, keptRow{
			id: rescue.ID, name: rescue.Name, at: rescue.At, cause: rescue.Cause, goesByName: !seen[rescue.Name],
			size: humanize.Bytes(uint64(rescue.Size)), saved: strings.Join(rescue.Saved, ", "),
		})
		seen[rescue.Name] = true
		seen[rescue.ID] = true
	}
	for _, removal := range answer.History {
		if !seen[removal.ID] { // A rescue that started as trash has a history too.
			kept = append(kept, historyRow(removal))
		}
	}
	switch {
	case len(kept) == 0:
		c.say("No rescues")
		return
	case len(answer.Rescues) == 0:
		c.say("No rescues, but the commits of these are kept:")
	}
	c.showKept(kept)
}

func (c *invocation) showHistory(answer *api.History) {
	if len(answer.History) == 0 {
		c.say("No history is kept")
		return
	}
	c.showKept(api.Each(answer.History, historyRow))
}

func historyRow(removal api.Removal) keptRow {
	saved := "its commits up to " + text.ShortID(removal.Tip)
	if removal.HasCheckpoints {
		saved += ", and its checkpoints"
	}
	return keptRow{id: removal.ID, name: removal.Name, at: removal.At, cause: removal.Cause, size: "-", saved: saved, goesByName: removal.GoesByName}
}

// showKept lists rescues and history, newest first.
func (c *invocation) showKept(kept []keptRow) {
	slices.SortStableFunc(kept, func(a, b keptRow) int { return b.at.Compare(a.at) })
	shortIDs := map[string]int{}
	for _, item := range kept {
		shortIDs[api.ShortID(item.id)]++
	}
	c.table([]string{"NAME", "ID", "AGE", "SIZE", "CAUSE"}, api.Each(kept, func(item keptRow) row {
		id := api.ShortID(item.id)
		if shortIDs[id] > 1 {
			id = item.id
		}
		key := id
		if item.goesByName {
			key = item.name
		}
		return row{
			cells: []cell{{item.name, bold}, {id, plain}, {text.Age(item.at), plain}, {item.size, plain}, {item.cause, plain}},
			notes: []string{c.note("saved", item.saved), c.commandNote("bring it back", c.front.Spell(result.RestoreHint(key)))},
		}
	}))
}
