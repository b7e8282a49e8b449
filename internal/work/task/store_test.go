package task_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/record"
	"github.com/activework/activework/internal/work/task"
)

func TestATaskHasOneHolderAtATime(t *testing.T) {
	t.Parallel()
	store := task.NewStore(state.NewStore(t.TempDir()))
	first, err := store.TryLease("a")
	repotest.Must(t, err)
	defer first.Release()
	if second, err := store.TryLease("a"); second != nil || err != nil {
		t.Errorf("a second holder got %v, %v", second, err)
	}
}

func TestADamagedTaskCountsAsNoneAndANewerOneIsAnError(t *testing.T) {
	t.Parallel()
	states := state.NewStore(t.TempDir())
	store := task.NewStore(states)
	path := filepath.Join(states.Dir, "tasks", "a.json")
	repotest.Must(t, os.MkdirAll(filepath.Dir(path), 0o777))

	repotest.Must(t, os.WriteFile(path, []byte("{"), 0o600))
	if tasks, err := store.List(); len(tasks) != 0 || err != nil || len(store.Unreadable()) != 1 {
		t.Errorf("damaged: got %v, %v", tasks, err)
	}
	repotest.Must(t, os.WriteFile(path, []byte(`{"version":2}`), 0o600))
	if _, err := store.List(); !record.IsNewer(err) {
		t.Errorf("newer: got %v", err)
	}
}
