package syncing

import (
	"context"
	"errors"
	"slices"

	"github.com/activework/activework/internal/keep/swap"
	"github.com/activework/activework/internal/keep/undo"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// stepByHand is a step of a sync that plain git can repeat in the checkout, and that pauses there after a conflict.
type stepByHand struct {
	// keepsDropped is set for a merge that plain git would get wrong: it would keep changes that the parent has dropped.
	keepsDropped bool
	run          func(context.Context, git.Git) error
	// arriving is the commit whose files the step brings in.
	arriving string
}

// handleConflict reports a conflict among the commits. With --resolve, it leaves the conflict in the checkout.
func (j *job) handleConflict(ctx context.Context, conflict *git.Conflict) error {
	j.Status = Conflict
	j.Files = conflict.Files
	j.Detail = "its commits conflict with " + j.Onto
	failure := problem.New(problem.Failed, problem.Conflict, "%s conflicts with %s in %s", j.Name, j.Onto, text.FirstFew(conflict.Files))
	if j.byHand.keepsDropped {
		failure.Message += ", so nothing was changed"
		flags := slices.DeleteFunc(j.flagsToRepeat(), func(flag string) bool { return flag == "--merge" })
		return failure.Detail("note", "a merge by hand would keep the commits that "+j.Onto+" has dropped").
			Hint(problem.RunOn("rebase it by hand", "sync", j.Name, append([]string{"--resolve"}, flags...)...))
	}
	if j.r.Resolve && !j.r.DryRun && j.tree != nil && !j.isNeededByChild {
		return j.leaveToPerson(ctx, failure)
	}
	failure.Message += ", so nothing was changed"
	label := "resolve it by hand"
	if j.tree == nil {
		failure.Hint(j.r.view.WorkOn("give it a worktree", j.Branch, j.r.family.Branches))
		label = "then " + label
	} else if status, _ := j.status(ctx); len(trackedChanges(status)) > 0 { // After an error, --resolve reports it.
		label = "commit your work, then " + label
	}
	return failure.Hint(problem.RunOn(label, "sync", j.Name, append([]string{"--resolve"}, j.flagsToRepeat()...)...))
}

// flagsToRepeat returns the flags that decide what this job builds.
func (j *job) flagsToRepeat() []string {
	var flags []string
	if j.r.Merge {
		flags = append(flags, "--merge")
	}
	flags = append(flags, j.ontoFlag()...)
	if j.keep() != "" {
		flags = append(flags, "--keep="+string(j.keep()))
	}
	if j.parentCommits() != "" {
		flags = append(flags, "--parent-commits="+string(j.parentCommits()))
	}
	return flags
}

func (j *job) ontoFlag() []string {
	if j.r.Onto == "" || j.isNeededByChild {
		return nil
	}
	return []string{"--onto=" + j.r.Onto}
}

// leaveToPerson has git repeat the step that conflicts, and pause.
func (j *job) leaveToPerson(ctx context.Context, failure *problem.Error) error {
	g := j.r.w.Repo.In(j.tree.Path)
	unread, err := j.hasUnread(ctx, j.old, j.tip, j.byHand.arriving)
	if err != nil {
		return err
	}
	if unread {
		g = g.WithoutHooks()
	}
	if err := j.prepareToResolve(ctx); err != nil {
		return err
	}
	err = j.byHand.run(ctx, g)
	undo.TellAgents(ctx, j.r.view, j.tree, "aw sync --resolve has changed the checkout, and may have left conflicts in these files", j.Files)
	paused, pausedErr := g.PausedOperation(ctx, j.tree.Admin)
	if paused == "" { // Git has met no conflict, or has failed in another way.
		if err = errors.Join(err, pausedErr); err != nil {
			return err
		}
		j.Status, j.Files, j.Detail = Updated, nil, "git has merged it without a conflict; repeat this command to go on"
		return nil
	}
	j.Detail += ", and the " + paused + " is paused"
	failure.Message += ", and the " + paused + " is paused"
	return failure.Hint(
		problem.Shell("when it is resolved and added", "git", "-C", j.tree.Path, "-c", git.KeepHashLines, paused, "--continue"),
		problem.Shell("or give up", "git", "-C", j.tree.Path, paused, "--abort"),
		problem.RunOn("then", "sync", j.Name, j.ontoFlag()...))
}

// prepareToResolve does the steps before the conflict, and makes sure that git will overwrite nothing.
func (j *job) prepareToResolve(ctx context.Context) error {
	r := j.r
	status, err := j.status(ctx)
	if err != nil {
		return err
	}
	if changed := trackedChanges(status); len(changed) > 0 {
		j.Status, j.Files, j.Detail = Skipped, changed, ""
		return problem.New(problem.Refused, problem.Dirty, "%s has uncommitted work in %s - commit it before --resolve", j.Name, text.FirstFew(changed))
	}
	if err := r.checkpoint(ctx, j.tree); err != nil {
		return err
	}
	if err := j.handleObstacles(ctx, swap.Check(ctx, r.w.Repo, swap.Forward(j.tree.Worktree, j.old, j.byHand.arriving, ""))); err != nil {
		return err
	}
	if j.ontoFlag() != nil { // The person may give up, so the parent changes only with the sync that follows.
		stored := r.family.Record(j.Branch).Footing
		j.record.Footing.Parent, j.record.Footing.Retarget = stored.Parent, stored.Retarget
	}
	return j.apply(ctx)
}
