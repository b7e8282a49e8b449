package live

import (
	"testing"

	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/keep/undo"
)

func TestTimedCheckpointsSaveChangesAndDoNotDisturbUndo(t *testing.T) {
	r := repotest.New(t)
	w := r.Open("me")
	store := roster.Store{Common: w.Repo.Common}
	record, err := store.Add(t.Context(), roster.Agent{Admin: w.Repo.Common}, nil)
	repotest.Must(t, err)
	at := newAttendant(w, record)

	for _, version := range []string{"one", "two", "three"} {
		r.Run("echo " + version + " > draft")
		at.checkpointIfChanged(t.Context())
		at.checkpointIfChanged(t.Context())
	}
	for _, want := range []string{"two", "one"} {
		_, err := undo.Undo(t.Context(), w, undo.Request{})
		repotest.Must(t, err)
		r.Expect("cat draft", want)
		at.checkpointIfChanged(t.Context())
	}
}
