package create

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
)

// checkForUnread finds out whether the new worktree's commit has unread code, and sets c.unread.
// If it has, the worktree is marked so that its set-up runs once the user vouches for the code.
func (c *creation) checkForUnread(ctx context.Context, intent *journal.CreateIntent) error {
	if err := c.recordBaseIfPull(ctx, intent); err != nil {
		return err
	}
	if err := c.vouchIfAsked(ctx, intent); err != nil {
		return err
	}
	unread, err := lineage.HasUnread(ctx, c.w, intent.Head)
	if err != nil || !unread {
		return err
	}
	c.unread = true
	if err := txn.SaveUnreadFromRecords(ctx, c.w); err != nil {
		return err
	}
	return markSetUpSkipped(ctx, c.w, intent.Path)
}

// recordBaseIfPull records the worktree's first commit as a pull request's, if another tool fetched it from one.
func (c *creation) recordBaseIfPull(ctx context.Context, intent *journal.CreateIntent) error {
	if c.Pull != nil { // It was recorded when we fetched it.
		return nil
	}
	startsFromRef := intent.NewBranch && (c.Base != "" || intent.Remote != "")
	if startsFromRef && c.fetchedBase == "" {
		if err := RecordIfPull(ctx, c.w, intent.Base, intent.Head); err != nil {
			return err
		}
	}
	if c.Base != "" || !intent.NewBranch {
		return recordIfBranchOfFork(ctx, c.w, intent)
	}
	return nil
}

// vouchIfAsked records that the caller has read the code, if they passed --trusted.
func (c *creation) vouchIfAsked(ctx context.Context, intent *journal.CreateIntent) error {
	switch {
	case !c.Trusted:
		return nil
	case c.Pull != nil:
		return txn.Vouch(ctx, c.w, c.Pull.Head.Commit)
	}
	return txn.Vouch(ctx, c.w, intent.Head)
}

// RecordIfPull records a commit as a pull request's, if the revision names a pull request's ref that
// someone fetched with plain git.
func RecordIfPull(ctx context.Context, w *workspace.Workspace, revision, commit string) error {
	if end := strings.IndexAny(revision, "~^@"); end >= 0 {
		revision = revision[:end]
	}
	if !strings.Contains(revision, "/") {
		return nil
	}
	refspecs, err := w.Repo.FetchRefspecs(ctx)
	if err != nil {
		return fmt.Errorf("check whether %s is a pull request: %w", revision, err)
	}
	// A name may leave out the start of its ref, as pr/12 does for refs/remotes/origin/pr/12.
	refs, err := w.Repo.Refs(ctx, "refs/**/"+strings.TrimPrefix(revision, "refs/"))
	if err != nil || !slices.ContainsFunc(slices.Collect(maps.Keys(refs)), refspecs.MapsPullTo) {
		return err
	}
	return txn.RecordPull(ctx, w, lineage.Head{Commit: commit})
}

// recordIfBranchOfFork records the worktree's first commit as a pull request's, if "gh pr checkout" or
// "glab mr checkout" made its branch from a fork. Such a branch tracks the pull request's ref, or the
// fork's URL.
func recordIfBranchOfFork(ctx context.Context, w *workspace.Workspace, intent *journal.CreateIntent) error {
	branch := intent.Branch
	if intent.NewBranch {
		branch = strings.TrimPrefix(intent.Base, git.Heads)
	}
	all, err := w.Repo.BranchConfig(ctx)
	settings := all[branch]
	if followsFork := git.IsPullRef(settings.Get("merge")) || strings.Contains(settings.Get("remote"), ":"); err != nil || !followsFork {
		return err
	}
	branches, err := trunk.List(ctx, w)
	if err != nil || branches.Record(branch).Review.Number != 0 { // Our own checkouts of pull requests are on record already.
		return err
	}
	return txn.RecordPull(ctx, w, lineage.Head{Commit: intent.Head})
}

// vouchForExisting records that the caller has read the code of a worktree that was there already.
func (c *creation) vouchForExisting(ctx context.Context) error {
	path := c.created.Path
	unread, err := lineage.CheckoutHasUnread(ctx, c.w, path)
	if err != nil {
		return err
	}
	if unread { // Set it up again: the earlier set-up ran on older code.
		if err := markSetUpSkipped(ctx, c.w, path); err != nil {
			return err
		}
	}
	// The caller has read what is checked out. Vouch for the pull request's newest head only if the
	// checkout has nothing unread.
	if c.Pull != nil && !unread {
		return txn.Vouch(ctx, c.w, c.Pull.Head.Commit)
	}
	commits, err := c.w.Repo.CheckedOutCommits(ctx, path)
	if err != nil || !unread {
		return err
	}
	return txn.Vouch(ctx, c.w, commits...)
}

// SetUpIfVouched runs the set-up that was skipped for unread code, once the code is vouched for.
func SetUpIfVouched(ctx context.Context, w *workspace.Workspace, created *Created) error {
	unread, err := lineage.CheckoutHasUnread(ctx, w, created.Path)
	if err != nil {
		return err
	}
	if unread {
		warnOfUnread(w, created.Name)
		return nil
	}
	stored, _ := state.LoadWorktree(created.Tree.Admin) // A record that cannot be read asks for no set-up.
	if !stored.SetUpSkipped {
		return nil
	}
	if err := AfterCheckout(ctx, w, created.Path); err != nil {
		return err
	}
	if err := markNeedsSetUp(w, created.Tree); err != nil {
		return err
	}
	if err := clearSetUpSkipped(ctx, w, created.Path); err != nil {
		return err
	}
	return SetUp(ctx, w, created.Tree, created.Site)
}

func warnOfUnread(w *workspace.Workspace, name string) {
	w.Log.Warn("this code may come from a fork, so no hook was run and no ignored file was copied", lineage.VouchFor(name))
}

func markSetUpSkipped(ctx context.Context, w *workspace.Workspace, path string) error {
	return updateRecordAt(ctx, w, path, func(stored *state.Worktree) { stored.SetUpSkipped = true })
}

func clearSetUpSkipped(ctx context.Context, w *workspace.Workspace, path string) error {
	return updateRecordAt(ctx, w, path, func(stored *state.Worktree) { stored.SetUpSkipped = false })
}

// updateRecordAt changes the record of the worktree at path, under the lock.
func updateRecordAt(ctx context.Context, w *workspace.Workspace, path string, change func(*state.Worktree)) error {
	return txn.Change(ctx, w, func(_ context.Context, tx *txn.Tx) error {
		tree := tx.TreeAt(path)
		if tree == nil {
			return view.NotFound(path)
		}
		return tx.UpdateRecord(tree, change)
	})
}
