package create

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
)

// populate gives a new worktree its files. Unread code gets no spare, which may hold what was made from secrets.
func (c *creation) populate(ctx context.Context, intent *journal.CreateIntent) (err error) {
	if err := c.recordWhatIsRead(ctx, intent); err != nil {
		return err
	}
	if c.unread, err = lineage.HoldsUnread(ctx, c.w, intent.Head); err != nil {
		return err
	}
	if !c.unread {
		return c.populateFromSpare(ctx, intent)
	}
	if err := txn.KeepReviews(ctx, c.w); err != nil {
		return err
	}
	if err := recordSetUpSkipped(ctx, c.w, intent.Path, true); err != nil {
		return err
	}
	return PopulateUnread(ctx, c.w, intent)
}

// recordWhatIsRead records a start that is a pull request's ref, and what the caller vouches for.
func (c *creation) recordWhatIsRead(ctx context.Context, intent *journal.CreateIntent) error {
	startsFromRef := intent.NewBranch && (c.Base != "" || intent.Remote != "")
	if startsFromRef && c.Review == nil && c.fetchedBase == "" {
		if err := recordIfPull(ctx, c.w, intent.Base, intent.Head); err != nil {
			return err
		}
	}
	if c.Review == nil && (c.Base != "" || !intent.NewBranch) {
		if err := recordIfForksBranch(ctx, c.w, intent); err != nil {
			return err
		}
	}
	switch {
	case !c.Trusted:
		return nil
	case c.Review != nil:
		return txn.Vouch(ctx, c.w, c.Review.Head.Commit)
	}
	return txn.Vouch(ctx, c.w, intent.Head)
}

// recordIfPull records a commit if the revision that named it is a pull request that plain git has fetched.
func recordIfPull(ctx context.Context, w *workspace.Workspace, revision, commit string) error {
	if end := strings.IndexAny(revision, "~^@"); end >= 0 {
		revision = revision[:end]
	}
	if !strings.Contains(revision, "/") {
		return nil
	}
	refspecs, err := w.Repo.FetchRefspecs(ctx)
	if err != nil {
		return err
	}
	// A name may leave out the start of its ref, as pr/12 does for refs/remotes/origin/pr/12.
	refs, err := w.Repo.Refs(ctx, "refs/**/"+strings.TrimPrefix(revision, "refs/"))
	if err != nil || !slices.ContainsFunc(slices.Collect(maps.Keys(refs)), refspecs.HoldsPull) {
		return err
	}
	return txn.RecordPull(ctx, w, lineage.Head{Commit: commit})
}

// recordIfForksBranch records the start of a worktree if that is a branch which "gh pr checkout" or
// "glab mr checkout" has made for a fork. Such a branch follows the pull request's ref, or the fork's address.
func recordIfForksBranch(ctx context.Context, w *workspace.Workspace, intent *journal.CreateIntent) error {
	branch := intent.Branch
	if intent.NewBranch {
		branch = strings.TrimPrefix(intent.Base, git.Heads)
	}
	all, err := lineage.ReadNotes(ctx, w.Repo)
	notes := all[branch]
	followsFork := git.IsPullRef(notes.Merge) || strings.Contains(notes.Remote, ":")
	if err != nil || !followsFork || notes.Pull != 0 { // Our own checkouts of pull requests are on record already.
		return err
	}
	return txn.RecordPull(ctx, w, lineage.Head{Commit: intent.Head})
}

// vouchForExisting records that the caller has read the code of a worktree that was there already.
func (c *creation) vouchForExisting(ctx context.Context) error {
	path := c.created.Path
	unread, err := lineage.CheckoutHoldsUnread(ctx, c.w, path)
	if err != nil {
		return err
	}
	if unread { // It may have been set up before this code came.
		if err := recordSetUpSkipped(ctx, c.w, path, true); err != nil {
			return err
		}
	}
	// If the checkout is unread, that is what the caller has been reading, whatever the pull request has gained since.
	if c.Review != nil && !unread {
		return txn.Vouch(ctx, c.w, c.Review.Head.Commit)
	}
	commits, err := c.w.Repo.CheckedOutCommits(ctx, path)
	if err != nil || !unread {
		return err
	}
	return txn.Vouch(ctx, c.w, commits...)
}

// SetUpIfRead does what was left out of a worktree because its code was unread, if that has been read since.
func SetUpIfRead(ctx context.Context, w *workspace.Workspace, created *Created) error {
	unread, err := lineage.CheckoutHoldsUnread(ctx, w, created.Path)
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
	if err := Furnish(ctx, w, created.Path); err != nil {
		return err
	}
	if err := oweSetUp(w, created.Tree); err != nil {
		return err
	}
	if err := recordSetUpSkipped(ctx, w, created.Path, false); err != nil {
		return err
	}
	return SetUp(ctx, w, created.Tree, created.Site)
}

func warnOfUnread(w *workspace.Workspace, name string) {
	w.Log.Warn("this code may come from a fork, so no hook was run and no ignored file was copied", lineage.VouchFor(name))
}

func recordSetUpSkipped(ctx context.Context, w *workspace.Workspace, path string, skipped bool) error {
	return txn.Change(ctx, w, func(_ context.Context, tx *txn.Tx) error {
		tree := tx.TreeAt(path)
		if tree == nil {
			return view.NotFound(path)
		}
		return tx.UpdateRecord(tree, func(stored *state.Worktree) { stored.SetUpSkipped = skipped })
	})
}
