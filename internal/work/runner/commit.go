package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/activework/activework/internal/agents/feedback"
	"github.com/activework/activework/internal/repo/config"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/work/flow"
)

// commit commits finished work, and checks it.
func (a *attempt) commit(ctx context.Context) (event flow.Event, err error) {
	event.Kind = flow.Committed
	if a.Branch != "" {
		if event.Changed, err = a.commitWork(ctx); err != nil {
			return a.commitFailureEvent(ctx, err)
		}
		a.branchIsEmpty = !event.Changed
	}
	if len(a.skippedFolders) > 0 {
		a.log.Info("left out of its commit, as generated: " + text.FirstFew(a.skippedFolders))
	}
	event.HasNotes, err = a.hasNotes()
	return event, err
}

// commitFailureEvent turns a hook's refusal, or conflicts that are left, into feedback. Other failures stay errors.
func (a *attempt) commitFailureEvent(ctx context.Context, failure error) (flow.Event, error) {
	if errors.Is(context.Cause(ctx), errStopped) {
		return flow.Event{}, errStopped
	}
	if errors.Is(failure, errInterruptedBeforeCommit) {
		return flow.Event{Kind: flow.CommitPostponed, Detail: failure.Error()}, nil
	}
	if errors.Is(failure, errWorkDropped) {
		return flow.Event{}, failure
	}
	summary := "its changes could not be committed: " + problem.Summary(failure)
	refusal, isRefusal := errors.AsType[*hookRefusal](failure)
	unresolved, isUnresolved := errors.AsType[*unresolvedError](failure)
	var content feedback.Feedback
	switch {
	case isRefusal && ctx.Err() == nil:
		a.log.writeOutput("commit", refusal.output)
		if refusal.mayConcernMessage {
			summary += fmt.Sprintf("; if the hook wants another subject than %q, set commit_message in %s", a.subject(), config.FileName)
		}
		output := feedback.Section{Heading: "The commit with the subject \"" + a.subject() + "\" was refused:", Log: refusal.output}
		content = feedback.New(feedback.CommitHook, nil, a.Log, output)
	case isUnresolved:
		content = conflictFeedback("These files still have conflict markers, or have been neither changed nor staged:", unresolved.files)
	default:
		return flow.Event{}, errors.New(summary)
	}
	if a.site.Path == "" { // Its worktree has been removed, so there are no files to describe.
		return flow.Event{}, errors.New(summary)
	}
	state, err := a.digestOfWork(context.WithoutCancel(ctx))
	event := a.reject(summary, state, content)
	event.Uncommitted = true
	event.Feedback.Tip = ""
	return event, err
}

// subject returns the first line of the task's commit message.
func (a *attempt) subject() string {
	subject, _, _ := strings.Cut(a.Message, "\n")
	return subject
}

// commitWork commits all of the agent's work to its branch, checks it, and records the tip. It
// reports whether the agent changed anything.
func (a *attempt) commitWork(ctx context.Context) (changed bool, err error) {
	uninterrupted := context.WithoutCancel(ctx)
	v, err := view.Load(uninterrupted, a.w)
	if err != nil {
		return false, err
	}
	if ownTree(v, *a.Task) == nil && a.UncheckedSince != "" {
		if v, err = a.checkOutForHooks(ctx, v); err != nil {
			return false, err
		}
	}
	var made *setUp
	worktree := ""
	if tree := ownTree(v, *a.Task); tree != nil {
		if err := v.CheckUsable(tree); err != nil {
			return false, err
		}
		if err := checkNobodyElseHolds(v, *a.Task, tree); err != nil {
			return false, fmt.Errorf("someone is using its worktree: %w", err)
		}
		worktree = tree.Path
		a.site = v.SiteOf(tree)
		if made, err = a.readSetUp(tree); err != nil {
			return false, err
		}
		if err := a.commitThroughHooks(ctx, made); err != nil {
			return false, err
		}
	}
	own, err := ownBranch(uninterrupted, a.w, *a.Task)
	if err != nil {
		return false, err
	}
	tip, fork := own.tip, own.fork
	switch {
	case tip == "":
		return false, fmt.Errorf("its branch %s is gone", a.Branch)
	case a.lostWithWorktree(v, own):
		return false, errors.New("its worktree is gone")
	}
	if err := a.clearPausedMerge(uninterrupted, tip); err != nil {
		return false, err
	}
	if fork != "" && tip != fork && tip != a.Tip {
		start, err := a.startOfWork(uninterrupted, own)
		if err != nil {
			return false, err
		}
		if err := a.checkCommitted(uninterrupted, start, tip, made); err != nil {
			return false, err
		}
		if err := a.recordSpecEdit(uninterrupted, v, worktree, start, tip); err != nil {
			return false, err
		}
	}
	if tip != fork {
		if err := a.checkCommittedSecrets(uninterrupted, worktree, fork, tip); err != nil {
			a.Tip = "" // Only a task with a tip counts as ready to merge.
			return false, err
		}
	}
	if err := a.checkWorkRemains(uninterrupted, own); err != nil {
		a.Tip = ""
		if errors.Is(err, errWorkDropped) {
			a.DroppedAt = tip
		}
		return false, err
	}
	if tip != fork {
		a.LastWork = tip
	}
	a.Tip = tip
	a.BranchTip = tip
	a.record()
	return tip != fork, nil
}

// lostWithWorktree reports whether the worktree was removed before any of the work was committed.
func (a *attempt) lostWithWorktree(v *view.View, own taskBranch) bool {
	return a.Tip == "" && ownTree(v, *a.Task) == nil && own.tip == own.fork
}

// startOfWork returns the commit to compare the branch with, to see only the task's own changes. That is the branch's
// fork, unless the branch has been synced or has had another branch merged in since.
func (a *attempt) startOfWork(ctx context.Context, own taskBranch) (string, error) {
	for _, commit := range []string{a.MergedIn, own.standsOn} {
		if commit == "" {
			continue
		}
		if commit == own.fork && own.standsOn == own.fork {
			break
		}
		if isBelow, err := a.w.Repo.IsAncestor(ctx, commit, own.tip); isBelow || err != nil {
			return commit, err
		}
	}
	return own.fork, nil
}
