package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/keep/undo"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

func (c *invocation) checkpointCommand() *cobra.Command {
	var req app.CheckpointRequest
	var drop bool
	cmd := &cobra.Command{
		Use:   "checkpoint [NAME]",
		Short: "Save the state of a checkout, so that undo can bring it back",
		Long: `Save the state of a checkout, so that undo can bring it back.

It holds HEAD, the index, every tracked and untracked file, and small ignored
files. It changes nothing that git shows. With no name it saves the checkout that
you are in. A checkout that has not changed gets no new checkpoint.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completeNames,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, args []string) error {
			req.Name = nameIn(args)
			if drop {
				return c.dropCheckpoints(ctx, session, req)
			}
			saved, err := session.Checkpoint(ctx, req)
			present(c, saved, c.showCheckpoints)
			return err
		}),
	}
	cmd.Flags().BoolVar(&req.All, "all", false, "save every checkout, the main one included")
	cmd.Flags().StringVar(&req.Message, "message", "", "describe it as `TEXT`, and never thin it out")
	cmd.Flags().BoolVar(&drop, "drop", false, "delete all the checkout's checkpoints, and free their space")
	return cmd
}

func (c *invocation) dropCheckpoints(ctx context.Context, session *app.Session, req app.CheckpointRequest) error {
	if req.All || req.Message != "" {
		return problem.New(problem.Usage, problem.BadUsage, "--drop is for one checkout, and saves nothing: leave out --all and --message")
	}
	dropped, err := session.DropCheckpoints(ctx, req.Name)
	present(c, dropped, func(dropped *api.DroppedCheckpoints) {
		c.say(fmt.Sprintf("Dropped %s of %s; %s freed", text.Count(dropped.Dropped, "checkpoint"), dropped.Name, humanize.Bytes(uint64(dropped.Freed))))
	})
	return err
}

func (c *invocation) showCheckpoints(answer *api.Checkpoints) {
	for _, saved := range answer.Checkpoints {
		if saved.Created {
			c.say(fmt.Sprintf("Saved %s as checkpoint %s", saved.Name, api.ShortID(saved.ID)))
		} else {
			c.say(fmt.Sprintf("Nothing new in %s since checkpoint %s", saved.Name, api.ShortID(saved.ID)))
		}
		if len(saved.Unsaved) > 0 {
			c.say("  ignored, and changed since: " + text.FirstFew(saved.Unsaved) + " (--message saves that too)")
		}
		if len(saved.LeftOut) > 0 {
			c.say("  left out: " + text.FirstFew(saved.LeftOut))
		}
		if len(saved.Changing) > 0 {
			c.say("  saved while being written: " + text.FirstFew(saved.Changing))
		}
	}
}

func (c *invocation) undoCommand() *cobra.Command {
	var req app.UndoRequest
	var list bool
	var cmd *cobra.Command
	cmd = &cobra.Command{
		Use:   "undo [NAME]" + pathsUsage,
		Short: "Take a checkout back to its last checkpoint",
		Long: `Take a checkout back to its last checkpoint.

The present is saved first, so an undo can be undone. Repeat it to go further
back. With no name it acts on the checkout that you are in. It never moves trunk
or a protected branch.

With paths, only those files go back, and HEAD and the index stay. If the worktree
NAME was removed, it comes back, as with restore.`,
		Args:              nameAndPaths,
		ValidArgsFunction: c.completeNames,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, args []string) error {
			req.Name = nameIn(beforeDash(cmd, args))
			if !list {
				undone, err := session.Undo(ctx, req)
				present(c, undone, c.showUndone)
				return err
			}
			if req.To != "" || len(req.Paths) > 0 {
				return problem.New(problem.Usage, problem.BadUsage, "--list only lists: leave out --to and any paths")
			}
			listing, err := session.Checkpoints(ctx, req.Name)
			present(c, listing, c.showCheckpointList)
			return err
		}),
	}
	flags := cmd.Flags()
	flags.BoolVar(&list, "list", false, "list the checkpoints, and what differs from now")
	flags.Var(nonEmpty{&req.To}, "to", "go to `WHEN`: a checkpoint's id, any unique ending of one, or an age such as 90m")
	flags.StringArrayVar(&req.Paths, pathFlag, nil, "take back only this `PATH`, as if it came after --")
	flags.BoolVar(&req.Force, "force", false, "undo in another owner's worktree, and rescue what is in the way")
	dryRunFlag(cmd, &req.DryRun)
	return cmd
}

func (c *invocation) showUndone(undone *api.Undone) {
	done := undone.Details
	switch {
	case done == nil && undone.DryRun:
		c.say("Would bring back " + undone.Name + ", which is gone")
		return
	case done == nil:
		c.showRestored(undone.Name, undone.Worktree)
		return
	}
	what := done.Name
	if done.SomePaths || len(done.Busy) > 0 {
		what = "part of " + what
	}
	target := fmt.Sprintf("%s back to checkpoint %s (%s, %s ago)", what, done.Restored.ShortID(), done.Restored.Cause, text.Age(done.Restored.At))
	changes := done.Difference.String()
	if done.CommitsUndone > 0 {
		changes += fmt.Sprintf(" (%s back)", text.Count(done.CommitsUndone, "commit"))
	}
	c.showOutcome(result.Outcome{Rescued: done.Rescued}, undone.DryRun)
	if undone.DryRun {
		c.say("Would take " + target)
		c.say("  changes: " + changes)
	} else {
		c.say("Took " + target)
		var hints []problem.Hint
		if done.Saved != "" {
			hints = append(hints, done.HintToTakeBack())
		}
		c.say("  changed: "+changes, hints...)
	}
	if len(done.Busy) > 0 {
		c.say("  left alone, since something is writing there: " + strings.Join(done.Busy, ", "))
	}
	if len(done.Changing) > 0 {
		c.say("  saved while being written, so perhaps not whole: " + text.FirstFew(done.Changing))
	}
	if len(done.KeptIgnored) > 0 {
		c.Info("Left in place, since git ignores them: " + text.FirstFew(done.KeptIgnored))
	}
	if len(done.ChangedIgnored) > 0 {
		c.Info("Not overwritten, since git ignores them: "+text.FirstFew(done.ChangedIgnored),
			undo.HintToGoTo("to get the saved version, move the file away and run", done.NameAfter(), done.Restored.ShortID()))
	}
}

func (c *invocation) showCheckpointList(listing *api.CheckpointList) {
	if len(listing.Checkpoints) == 0 {
		c.say("No checkpoints of "+listing.Name, problem.RunOn("take one", "checkpoint", listing.Name), problem.Run("list what removed worktrees have left", "restore"))
		return
	}
	c.table([]string{"ID", "AGE", "CAUSE"}, api.Each(listing.Checkpoints, func(saved api.Checkpoint) row {
		notes := []string{c.note("differs", saved.Differs)}
		if saved.Pruned {
			notes = append(notes, c.note("pruned", "git no longer has its commit, so only its uncommitted files can come back"))
		}
		return row{cells: []cell{{api.ShortID(saved.ID), bold}, {text.Age(saved.At), plain}, {saved.Cause, plain}}, notes: notes}
	}))
}
