package task_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/lease"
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

func TestARequestToStopWaitsUntilItIsCleared(t *testing.T) {
	t.Parallel()
	store := task.NewStore(state.NewStore(t.TempDir()))
	repotest.Must(t, store.RequestStop("a"))
	if requests := store.StopRequests(); !slices.Equal(requests, []string{"a"}) || !store.StopRequested("a") || store.StopRequested("b") {
		t.Errorf("after the request: got %v", requests)
	}
	repotest.Must(t, store.ClearStop("a"))
	repotest.Equal(t, "requested after the answer", store.StopRequested("a"), false)
}

func TestOnlyTheLogsOfEndedRunsAreDeleted(t *testing.T) {
	t.Parallel()
	store := task.NewStore(state.NewStore(t.TempDir()))
	repotest.Must(t, os.MkdirAll(store.Logs, 0o777))
	repotest.Must(t, os.WriteFile(store.RunLog("ended"), nil, 0o600))
	live, err := lease.Try(store.RunLog("live"))
	repotest.Must(t, err)
	defer live.Release()

	for _, step := range []struct {
		due  bool
		want []string
	}{{false, []string{"ended", "live"}}, {true, []string{"live"}}} {
		repotest.Must(t, store.DeleteLogs(func(time.Time) bool { return step.due }))
		if runs, err := store.Runs(); !slices.Equal(runs, step.want) || err != nil {
			t.Errorf("due %t: got %v, %v; want %v", step.due, runs, err, step.want)
		}
	}
}
