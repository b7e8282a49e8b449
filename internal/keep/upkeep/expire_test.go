package upkeep_test

import (
	"testing"
	"time"

	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/keep/undo"
	"github.com/activework/activework/internal/keep/upkeep"
)

func TestPurgeDropsCheckpointsOnlyOnceTheirWorktreeIsKnownToBeGone(t *testing.T) {
	t.Parallel()
	repo := repotest.New(t)
	repo.Run("git worktree add -q worktrees/w")
	w := repo.Open("")
	_, err := undo.Checkpoint(t.Context(), w, undo.CheckpointRequest{Name: "w"})
	repotest.Must(t, err)
	seriesAfterPurge := func() int {
		outcome := upkeep.Expire(t.Context(), w, upkeep.Expiry{Purge: true, Now: time.Now().Add(time.Minute)})
		repotest.Must(t, outcome.Err())
		all, err := w.Checkpoints.AllSeries()
		repotest.Must(t, err)
		return len(all)
	}

	repo.Run("echo damaged > .git/worktrees/w/activework.json")
	repotest.Equal(t, "series while the record is damaged", seriesAfterPurge(), 1)
	repo.Run("git worktree remove worktrees/w")
	repotest.Equal(t, "series after the removal", seriesAfterPurge(), 0)
}
