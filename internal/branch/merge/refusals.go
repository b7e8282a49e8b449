package merge

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// IsRefusedForContent reports whether a merge was refused because of what the branch or its worktree holds.
func IsRefusedForContent(err error) bool {
	codes := []problem.Code{problem.Dirty, problem.InProgress, problem.Untrusted, problem.NotOurs, problem.Diverged}
	return problem.IsRefusal(err) && slices.Contains(codes, problem.From(err).Code)
}

// IsFaultOfBranch reports whether a merge failed because the branch's commits need more work. Other failures, such as
// a local change in trunk's checkout, say nothing about the branch.
func IsFaultOfBranch(err error) bool {
	_, refusedByHook := errors.AsType[*git.HookError](err)
	_, trunkFails := errors.AsType[trunkFailure](err)
	failsVerify := problem.Is(err, problem.VerifyFailed) && !trunkFails
	return refusedByHook || failsVerify || problem.Is(err, problem.Conflict)
}

func noBranch(name string) error {
	return problem.New(problem.Failed, problem.NotFound, "there is no branch to merge for %q", name).Hint(problem.Run("list the worktrees", "status"))
}

// checkMergeable refuses trunk itself, and the branch of a task that is still running.
func checkMergeable(target view.Target, branch, trunkName string) error {
	running := func(claim *view.Claim) bool { return claim.Run != "" && !claim.Dead() }
	if slices.ContainsFunc(target.Claims, running) {
		return problem.New(problem.Refused, problem.InProgress, "The task %s is still running, so its work is not finished", target.Name).
			Hint(problem.Run("check on it", "status"))
	}
	if branch == trunkName || trunkName == "" {
		return problem.New(problem.Usage, problem.BadUsage, "%s is trunk, which is what branches are merged into", branch)
	}
	return nil
}

// checkCanLand refuses a branch whose work is not ready. It is called at the start, and again after verify or the
// commit hooks have run.
func (l *landing) checkCanLand(ctx context.Context) error {
	if err := l.checkNotPaused(ctx); err != nil {
		return err
	}
	if err := l.checkCommitted(ctx); err != nil || l.Check == nil {
		return err
	}
	return l.Check(l.Branch)
}

// checkNotPaused refuses a branch whose checkout is in a paused rebase, merge or the like. Until that ends, the branch
// has its old commits, or only some of the new ones. A bisect leaves the branch as it is.
func (l *landing) checkNotPaused(ctx context.Context) error {
	tree, err := l.view.CheckoutOn(l.Branch)
	if err != nil || tree == nil {
		return err
	}
	paused, err := l.w.Repo.PausedOperation(ctx, tree.Admin)
	if err != nil || paused == "" || paused == "bisect" {
		return err
	}
	return problem.New(problem.Refused, problem.InProgress, "%s was not merged: a %s is paused in its worktree", l.Branch, paused).
		Detail(problem.PathLabel, tree.Path).
		Detail(problem.FixLabel, "finish or abort the "+paused+", and merge again")
}

// checkCommitted refuses a branch whose worktree has uncommitted work, unless only the commits are wanted.
func (l *landing) checkCommitted(ctx context.Context) error {
	target := l.view.TargetOfBranch(l.Branch)
	changed, err := l.view.Uncommitted(ctx, target.Tree)
	onlyCommits := l.hintWithFlag("or land only the commits", "--committed")
	switch {
	case err != nil && l.Committed:
		l.w.Log.Warn("any uncommitted work stays behind: " + err.Error())
	case err != nil:
		return problem.From(err).Hint(onlyCommits)
	case l.Committed:
		l.Uncommitted = changed
	case len(changed) > 0:
		return problem.New(problem.Refused, problem.Dirty, "%s has uncommitted work: %s", target.Name, text.FirstFew(changed)).
			Detail(problem.PathLabel, target.Tree.Path).
			Detail(problem.FixLabel, "commit it, and merge again").
			Hint(onlyCommits)
	}
	return nil
}

// refuseDropped refuses to land a commit that someone has taken off the remote.
func (l *landing) refuseDropped(ctx context.Context) error {
	family := l.family
	allowed, err := lineage.ResolveAllowed(ctx, l.w, l.Allow)
	if err != nil {
		return err
	}
	if err := family.NoticeDropped(ctx, l.Branch); err != nil {
		return err
	}
	except := []string{allowed}
	if !l.keepsHistory() {
		except = append(except, l.stackedOn)
	}
	dropped, err := family.DroppedBeyondTrunk(ctx, l.Tip, except...)
	if err == nil && !l.isForecast() {
		err = family.SaveDropped(ctx)
	}
	if err != nil {
		return err
	}
	if len(dropped) == 0 {
		l.warnOfIncoming(ctx)
		return family.CheckLocalTrunk(ctx, allowed)
	}
	return problem.New(problem.Refused, problem.NotOurs, "Not merged: %s", lineage.DescribeDropped(l.Branch, dropped)).
		Hint(family.HintToLeaveOut(ctx, l.Branch, dropped), l.hintWithFlag("or land it all the same", lineage.AllowFlag(lineage.CommitsOf(dropped))))
}

// warnOfIncoming says if others have pushed to the branch, as far as that has been fetched.
func (l *landing) warnOfIncoming(ctx context.Context) {
	if incoming, _ := l.family.HasIncoming(ctx, l.Branch); incoming { // NoticeDropped has met any error.
		l.w.Log.Warn(fmt.Sprintf("%s has changes that %s has not taken in, and those stay behind", l.family.RemoteBranchOf(l.Branch), l.Branch))
	}
}

// refuseUnread refuses unread code if the configured verify command or a git hook would run on it. Running them is
// unsafe, and so is skipping them.
func (l *landing) refuseUnread(ctx context.Context) error {
	unread, err := lineage.HasUnread(ctx, l.w, l.Tip)
	switch {
	case err != nil || !unread:
		return err
	case l.Trusted && l.isForecast():
		return nil
	case l.Trusted:
		return txn.Vouch(ctx, l.w, l.Tip)
	}
	l.unread = true
	if why := l.unsafeForUnread(l.hooks.Has); why != "" {
		return lineage.RefuseUnread(l.Branch, why, l.hintWithFlag(lineage.VouchLabel, "--trusted"))
	}
	return nil
}

// unsafeForUnread returns "" if the merge would run nothing on the branch's code that the user has not named.
// Otherwise it returns the end of the refusal. HasHook reports whether git has a hook for any of some events.
func (l *landing) unsafeForUnread(hasHook func(events ...string) bool) string {
	makesCommit := l.style == mergeCommit || l.style == squash
	switch {
	case l.Verify != "" && l.GivenVerify == "":
		return "it was neither verified nor merged"
	case l.SkipHooks:
		return ""
	case makesCommit && hasHook(l.commitHooks()...):
		return "git's commit hooks were not run, and it was not merged"
	case hasHook("post-merge"), l.style == squash && hasHook("post-commit"):
		return "it was not merged: git's hooks would then run on it"
	}
	return ""
}
