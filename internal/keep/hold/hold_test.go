package hold_test

import (
	"testing"

	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/keep/hold"
	"github.com/activework/activework/internal/sys/git"
)

// holdBlob holds a new blob with this text, and returns a script that prints whether it still exists.
func holdBlob(t *testing.T, repo *repotest.Repo, store hold.Store, label hold.Label) string {
	t.Helper()
	oid := repo.Run("echo " + label.ID + " | git hash-object -w --stdin")
	_, err := store.Add(t.Context(), label, []git.Object{{OID: oid, Type: "blob"}}, nil)
	repotest.Must(t, err)
	return "git cat-file -e " + oid + " && echo kept || echo gone;"
}

func TestWhatIsHeldSurvivesGCAndIsInNoLogAndNoPush(t *testing.T) {
	t.Parallel()
	repo := repotest.New(t)
	check := holdBlob(t, repo, repo.Open("").Holds, hold.Label{Kind: hold.History, ID: "a"})
	repo.Run("git config gc.reflogExpire now; git config gc.reflogExpireUnreachable now; git worktree add -q ../w; git gc -q --prune=now; git -C ../w gc -q --prune=now")
	repo.Expect(check+"git rev-list --all --count", "kept\n1")
	repo.Expect("git init -q --bare ../copy; git push -q --mirror ../copy; cd ../copy;"+check, "gone")
}

func TestOnlyHoldsOfAKnownKindThatAreNotNeededAreReleased(t *testing.T) {
	t.Parallel()
	repo := repotest.New(t)
	store := repo.Open("").Holds
	var check string
	labels := []hold.Label{
		{Kind: hold.History, ID: "old"}, {Kind: hold.Rescue, ID: "needed"}, {Kind: "later-kind", ID: "x"}, {Kind: hold.Checkpoints, ID: "newest"},
	}
	for _, label := range labels {
		check += holdBlob(t, repo, store, label)
	}
	repotest.Must(t, store.Release(t.Context(), func(label hold.Label) bool { return label.ID == "needed" }))
	repo.Expect("git gc -q --prune=now; git fsck;"+check, "gone\nkept\nkept\ngone")
}

func TestHoldingWorksAgainAfterTheReflogWasCleared(t *testing.T) {
	t.Parallel()
	repo := repotest.New(t)
	store := repo.Open("").Holds
	holdBlob(t, repo, store, hold.Label{Kind: hold.History, ID: "a"})
	repo.Run("git reflog expire --expire=now --all; git gc -q --prune=now")
	check := holdBlob(t, repo, store, hold.Label{Kind: hold.History, ID: "b"})
	repo.Expect("git fsck; git gc -q --prune=now;"+check, "kept")
}
