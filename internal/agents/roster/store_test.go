package roster

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func newStore(t *testing.T, worktrees ...string) Store {
	t.Helper()
	store := Store{Common: t.TempDir()}
	for _, name := range worktrees {
		if err := os.MkdirAll(filepath.Join(store.Common, "worktrees", name), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	return store
}

func addTo(t *testing.T, store Store, worktree string, a Agent) Agent {
	t.Helper()
	a.Admin = filepath.Join(store.Common, "worktrees", worktree)
	added, err := store.Add(t.Context(), a, func(Agent) bool { return false })
	if err != nil {
		t.Fatal(err)
	}
	return added
}

func TestANewAgentGetsTheMessagesOfTheOldOneButNotItsID(t *testing.T) {
	t.Parallel()
	store := newStore(t, "w")
	old := addTo(t, store, "w", Agent{Inbox: []Message{{Text: "early"}}})
	added := addTo(t, store, "w", Agent{})
	if _, err := store.Update(t.Context(), old, func(a *Agent) { a.SessionEnded = true }); !errors.Is(err, ErrGone) {
		t.Errorf("changing the old record gave %v", err)
	}
	got, err := store.Post(t.Context(), old, Message{Text: "late"})
	if err != nil || got.ID != added.ID || len(got.Inbox) != 2 {
		t.Errorf("got %+v and %v", got, err)
	}
}

func TestAMessageFollowsAnAgentThatHasMoved(t *testing.T) {
	t.Parallel()
	store := newStore(t, "a", "b")
	before := addTo(t, store, "a", Agent{})
	moved, err := store.Move(t.Context(), before, filepath.Join(store.Common, "worktrees", "b"))
	if err != nil {
		t.Fatal(err)
	}
	got, err := store.Post(t.Context(), before, Message{Text: "hello"})
	if err != nil || got.Admin != moved.Admin || len(got.Inbox) != 1 {
		t.Errorf("got %+v and %v", got, err)
	}
}
