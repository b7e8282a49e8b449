package rescue_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/state"
)

// take moves a real worktree aside, after a script has run in it.
func take(t *testing.T, script string, saved ...string) (*repotest.Repo, rescue.Store, *rescue.Entry) {
	t.Helper()
	repo := repotest.New(t)
	repo.Run("git worktree add -q worktrees/w; cd worktrees/w; " + script)
	store := repo.Open("").Rescues
	repotest.Must(t, os.MkdirAll(store.Dir, 0o777))
	head := repo.Run("git rev-parse w")
	entry := store.Staged(rescue.Manifest{
		ID: state.NewID(), Kind: rescue.Worktree, Name: "w", At: time.Now(), Saved: saved, Root: repo.Dir,
		Path: filepath.Join(repo.Dir, "worktrees", "w"), Admin: filepath.Join(repo.Dir, ".git", "worktrees", "w"),
		Head: head, Branch: "w", Tip: head,
	})
	repotest.Must(t, entry.Take(t.Context(), nil, []string{head}))
	repo.Expect("ls -A worktrees", "")
	return repo, store, entry
}

func publishAndReap(t *testing.T, store rescue.Store, entry *rescue.Entry) []*rescue.Entry {
	t.Helper()
	repotest.Must(t, entry.LeaveStaging())
	// These are upkeep's steps: a rescue that started as trash is thinned only once it is packed.
	repotest.Must(t, store.Reap(t.Context(), rescue.ReapOptions{Wait: true, OnlyFindRescues: true}))
	for _, found := range store.WithoutPack() {
		repotest.Must(t, found.Pack(t.Context(), nil))
	}
	repotest.Must(t, store.Reap(t.Context(), rescue.ReapOptions{Wait: true}))
	rescues, err := store.List()
	repotest.Must(t, err)
	if store.Pending() {
		t.Error("something is still to be deleted")
	}
	return rescues
}

func TestTrashWithNothingUniqueIsDeleted(t *testing.T) {
	t.Parallel()
	_, store, entry := take(t, "true")
	if rescues := publishAndReap(t, store, entry); len(rescues) != 0 || store.Has(entry.ID) {
		t.Errorf("it was kept: %v", rescues)
	}
}

func TestTrashWithUniqueWorkBecomesARescueThatIsReportedOnce(t *testing.T) {
	t.Parallel()
	_, store, entry := take(t, "echo late > notes")
	if rescues := publishAndReap(t, store, entry); len(rescues) != 1 || len(store.UnreportedRescues()) != 1 {
		t.Fatalf("rescues: %v", rescues)
	}
	store.MarkReported(entry.ID)
	if unreported := store.UnreportedRescues(); len(unreported) != 0 {
		t.Errorf("still unreported: %v", unreported)
	}
}

func TestThinningDropsOnlyWhatRefillGivesBack(t *testing.T) {
	t.Parallel()
	repo, store, entry := take(t, "echo mine > notes", "notes")
	rescued := publishAndReap(t, store, entry)[0]
	repo.Expect("ls .git/activework/rescues/*/tree", "notes")
	repotest.Must(t, rescued.Refill(t.Context()))
	repo.Expect("cat .git/activework/rescues/*/tree/*", "hello\nmine")
}

func TestTrashThatWasFoundToHoldWorkIsKeptAfterAKill(t *testing.T) {
	t.Parallel()
	repo, store, entry := take(t, "true")
	repotest.Must(t, entry.LeaveStaging())
	// The killed process had saved its finding in the manifest, and had not moved the entry yet.
	repo.Run(`cd .git/activework/trash/*; sed 's/"cause"/"saved":["a commit on a detached HEAD"],&/' manifest.json > new; mv new manifest.json`)
	repotest.Must(t, store.Reap(t.Context(), rescue.ReapOptions{Wait: true}))
	if rescued, err := store.Find(entry.ID); rescued == nil {
		t.Errorf("it is no rescue: %v", err)
	}
}
