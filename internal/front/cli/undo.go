package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

func (c *invocation) checkpointCommand() *cobra.Command {
	var req app.CheckpointRequest
	cmd := &cobra.Command{
		Use:   "checkpoint [NAME]",
		Short: "Save the state of a checkout, so that undo can bring it back",
		Long: `Save the state of a checkout, so that undo can bring it back.

It holds HEAD, the index, and every tracked and untracked file, and changes
nothing that git shows. With no name it saves the checkout that you are in. A
checkout that has not changed gets no new checkpoint.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completeNames,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, args []string) error {
			req.Name = nameIn(args)
			saved, err := session.Checkpoint(ctx, req)
			present(c, saved, c.showCheckpoints)
			return err
		}),
	}
	cmd.Flags().BoolVar(&req.All, "all", false, "save every checkout, the main one included")
	cmd.Flags().StringVar(&req.Message, "message", "", "describe it as `TEXT`, and never thin it out")
	return cmd
}

func (c *invocation) showCheckpoints(answer *api.Checkpoints) {
	for _, saved := range answer.Checkpoints {
		if saved.Created {
			c.say(fmt.Sprintf("Saved %s as checkpoint %s", saved.Name, saved.ID))
		} else {
			c.say(fmt.Sprintf("Nothing new in %s since checkpoint %s", saved.Name, saved.ID))
		}
		if len(saved.LeftOut) > 0 {
			c.say("  left out: " + text.FirstFew(saved.LeftOut))
		}
	}
}

func (c *invocation) undoCommand() *cobra.Command {
	var req app.UndoRequest
	var list bool
	cmd := &cobra.Command{
		Use:   "undo [NAME]",
		Short: "Take a checkout back to its last checkpoint",
		Long: `Take a checkout back to its last checkpoint.

The present is saved first, so an undo can be undone. Repeat it to go further
back. With no name it acts on the checkout that you are in. It never moves trunk
or a protected branch.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completeNames,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, args []string) error {
			req.Name = nameIn(args)
			if !list {
				undone, err := session.Undo(ctx, req)
				present(c, undone, c.showUndone)
				return err
			}
			if req.To != "" {
				return problem.New(problem.Usage, problem.BadUsage, "--list and --to contradict each other: give one")
			}
			listing, err := session.Checkpoints(ctx, req.Name)
			present(c, listing, c.showCheckpointList)
			return err
		}),
	}
	flags := cmd.Flags()
	flags.BoolVar(&list, "list", false, "list the checkpoints, and what differs from now")
	flags.Var(nonEmpty{&req.To}, "to", "go to the checkpoint `ID`; its last four characters will do")
	flags.BoolVar(&req.Force, "force", false, "undo in another owner's worktree, and rescue what is in the way")
	dryRunFlag(cmd, &req.DryRun)
	return cmd
}

func (c *invocation) showUndone(undone *api.Undone) {
	done := undone.Details
	target := fmt.Sprintf("%s back to checkpoint %s (%s, %s ago)", done.Name, done.Restored.ID, done.Restored.Cause, text.Age(done.Restored.At))
	c.showOutcome(result.Outcome{Rescued: done.Rescued}, undone.DryRun)
	if undone.DryRun {
		c.say("Would take " + target)
		c.say("  changes: " + done.Difference.String())
		return
	}
	c.say("Took " + target)
	c.say("  changed: "+done.Difference.String(), problem.RunOn("take that back", "undo", done.Name, "--to", done.Saved))
	if len(done.KeptIgnored) > 0 {
		c.Info("Left in place, since git ignores them: " + text.FirstFew(done.KeptIgnored))
	}
}

func (c *invocation) showCheckpointList(listing *api.CheckpointList) {
	if len(listing.Checkpoints) == 0 {
		c.say("No checkpoints of "+listing.Name, problem.RunOn("take one", "checkpoint", listing.Name))
		return
	}
	c.table([]string{"ID", "AGE", "CAUSE"}, api.Each(listing.Checkpoints, func(saved api.Checkpoint) row {
		return row{
			cells: []cell{{saved.ID, bold}, {text.Age(saved.At), plain}, {saved.Cause, plain}},
			notes: []string{c.note("differs", saved.Differs)},
		}
	}))
}
