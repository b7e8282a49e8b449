package checkpoint

import (
	"testing"
	"time"

	"github.com/activework/activework/internal/keep/chunks"
	"github.com/activework/activework/internal/keep/rescue"
)

func TestTheBudgetCountsASharedChunkOnceAndSparesTheExempt(t *testing.T) {
	t.Parallel()
	for budget, want := range map[int64]string{130: "", 129: "b", 119: "bc", 100: "b", 0: "bc"} {
		all := &stock{users: map[chunks.ID]int{}, sizes: map[chunks.ID]int64{"shared": 90, "a": 10, "b": 10, "c": 10, "d": 10}}
		for _, id := range []string{"a", "b", "c", "d"} {
			saved := Checkpoint{Manifest: rescue.Manifest{ID: id}}
			all.add(stockItem{Checkpoint: saved, chunks: []chunks.ID{"shared", chunks.ID(id)}, exempt: id == "a" || id == "d"})
		}
		got := ""
		for _, item := range all.dropUntil(budget) {
			got += item.ID
		}
		if got != want {
			t.Errorf("a budget of %d drops %q, want %q", budget, got, want)
		}
	}
}

func TestADestructiveCommandGuardsACheckpointForADay(t *testing.T) {
	t.Parallel()
	var plain, endangered Checkpoint
	plain.addCause(Cause{})
	endangered.addCause(Cause{Destructive: true})
	now := time.Now()
	if plain.wasRecentlyEndangered(now) || !endangered.wasRecentlyEndangered(now.Add(23*time.Hour)) || endangered.wasRecentlyEndangered(now.Add(25*time.Hour)) {
		t.Error("only the endangered one is guarded, and only for a day")
	}
}
