package merge

import (
	"context"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// IsRefusal reports whether a merge was refused because of uncommitted work or unread code.
func IsRefusal(err error) bool {
	return problem.IsRefusal(err) && (problem.Is(err, problem.Dirty) || problem.Is(err, problem.Untrusted))
}

// checkCommitted refuses a branch whose worktree has uncommitted work, unless only the commits are wanted.
func (l *landing) checkCommitted(ctx context.Context) error {
	target := l.view.TargetOfBranch(l.Branch)
	changed, err := l.view.Uncommitted(ctx, target.Tree)
	onlyCommits := l.sameWith("or land only the commits", "--committed")
	switch {
	case err != nil && l.Committed:
		l.w.Log.Warn("any uncommitted work stays behind: " + err.Error())
	case err != nil:
		return problem.From(err).Hint(onlyCommits)
	case l.Committed:
		l.Uncommitted = changed
	case len(changed) > 0:
		return problem.New(problem.Refused, problem.Dirty, "%s has uncommitted work: %s", target.Name, text.Some(changed)).
			Detail(problem.PathLabel, target.Tree.Path).
			Detail(problem.FixLabel, "commit it, and merge again").
			Hint(onlyCommits)
	}
	return nil
}

// checkRead refuses unread code that the configured verify or git's hooks would meet.
// They must not run on it, and it must not land without them.
func (l *landing) checkRead(ctx context.Context) error {
	unread, err := lineage.HoldsUnread(ctx, l.w, l.Tip)
	switch {
	case err != nil || !unread:
		return err
	case l.Trusted && l.isForecast():
		return nil
	case l.Trusted:
		return txn.Vouch(ctx, l.w, l.Tip)
	}
	l.unread = true
	vouch := l.sameWith(lineage.VouchLabel, "--trusted")
	makesCommit := l.style == mergeCommit || l.style == squash
	switch {
	case l.Verify != "" && l.GivenVerify == "":
		return lineage.RefuseUnread(l.Branch, "it was neither verified nor merged", vouch)
	case makesCommit && l.hooks.Has(l.commitHooks()...):
		return lineage.RefuseUnread(l.Branch, "git's commit hooks were not run, and it was not merged", vouch)
	case !l.SkipHooks && l.hooks.Has("post-merge"), !l.SkipHooks && l.style == squash && l.hooks.Has("post-commit"):
		return lineage.RefuseUnread(l.Branch, "it was not merged: git's hooks would then run on it", vouch)
	}
	return nil
}
