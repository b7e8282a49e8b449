package journal_test

import (
	"testing"

	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/state"
)

func begin(t *testing.T) (journal.Journal, *journal.Entry) {
	t.Helper()
	j := journal.New(state.NewStore(t.TempDir()))
	entry, err := j.Begin(journal.Intent{Kind: journal.Create, Create: &journal.CreateIntent{Name: "w", Path: "/w", Branch: "w"}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(entry.Leave)
	return j, entry
}

func only(t *testing.T, j journal.Journal) *journal.Entry {
	t.Helper()
	entries, err := j.Entries()
	if err != nil || len(entries) != 1 {
		t.Fatalf("got %d entries, error %v", len(entries), err)
	}
	return entries[0]
}

func TestAnEntryIsTakenOverOnlyOnceItsAuthorHasGone(t *testing.T) {
	t.Parallel()
	j, mine := begin(t)
	seen := only(t, j)
	if taken, err := seen.TakeOver(); taken || err != nil || !seen.Alive() {
		t.Fatalf("while its author lives: taken %t, error %v", taken, err)
	}
	mine.Leave()
	if taken, err := seen.TakeOver(); !taken {
		t.Fatalf("after its author left: not taken, error %v", err)
	}
	seen.Leave()
}

func TestAnEntryThatWasFinishedMeanwhileIsNotTakenOver(t *testing.T) {
	t.Parallel()
	j, mine := begin(t)
	seen := only(t, j)
	if err := mine.Done(); err != nil {
		t.Fatal(err)
	}
	if taken, err := seen.TakeOver(); taken || err != nil {
		t.Errorf("taken %t, error %v", taken, err)
	}
}

func TestAnIntentTouchesOnlyItsOwnPath(t *testing.T) {
	t.Parallel()
	j, _ := begin(t)
	if intent := only(t, j).Intent; !intent.Touches("/w") || intent.Touches("/w2") {
		t.Errorf("%s touches the wrong paths", intent)
	}
}
