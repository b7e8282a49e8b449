package txn_test

import (
	"context"
	"errors"
	"testing"

	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/workspace"
)

// register begins to create the worktree w, and leaves the intent open.
func register(t *testing.T, w *workspace.Workspace, repo *repotest.Repo) *journal.Entry {
	t.Helper()
	creation := &journal.CreateIntent{
		Name: "w", Path: w.PathFor("w"), Branch: "w", NewBranch: true, Base: "main", Head: repo.Run("git rev-parse HEAD"), Lock: "a test",
	}
	var entry *journal.Entry
	repotest.Must(t, txn.Change(t.Context(), w, func(ctx context.Context, tx *txn.Tx) (err error) {
		_, entry, err = tx.Register(ctx, creation, state.Branch{})
		return err
	}))
	return entry
}

func TestAChangeThatFailsSavesNothing(t *testing.T) {
	t.Parallel()
	repo := repotest.New(t)
	failure := errors.New("no")
	err := txn.Change(t.Context(), repo.Open(""), func(_ context.Context, tx *txn.Tx) error {
		_, err := tx.PutClaim(claimfile.Claim{ID: "w"}, nil, nil)
		return errors.Join(err, failure)
	})
	if !errors.Is(err, failure) {
		t.Fatalf("got %v", err)
	}
	repo.Expect("ls", "README")
}

func TestACreationIsUndoneOnlyOnceItsAuthorHasGone(t *testing.T) {
	t.Parallel()
	repo := repotest.New(t)
	entry := register(t, repo.Open(""), repo)
	_, _, err := txn.Recover(t.Context(), repo.Open(""))
	repotest.Must(t, err)
	repo.Expect("ls worktrees", "w")

	entry.Leave()
	_, _, err = txn.Recover(t.Context(), repo.Open(""))
	repotest.Must(t, err)
	repo.Expect("ls worktrees; git branch", "* main")
}
