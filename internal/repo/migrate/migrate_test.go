package migrate

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/lease"
)

func write(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWhenAMigrationIsNeeded(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		files map[string]string
		want  bool
	}{
		"no ledger":      {nil, true},
		"format 1":       {map[string]string{"state.json": `{"version":1,"data":{}}`}, true},
		"damaged ledger": {map[string]string{"state.json": "?"}, true},
		"killed midway":  {map[string]string{"state.json": `{"version":2,"data":{}}`, "migrating": ""}, true},
		"format 2":       {map[string]string{"state.json": `{"version":2,"data":{}}`}, false},
		"a later format": {map[string]string{"state.json": `{"version":3,"data":{}}`, "migrating": ""}, false},
	} {
		w := new(workspace.Workspace)
		w.State = state.Store{Dir: t.TempDir()}
		write(t, w.State.Dir, c.files)
		if got, err := (migration{w}).isNeeded(); got != c.want || err != nil {
			t.Errorf("%s: got %t, error %v", name, got, err)
		}
	}
}

func TestAnOldIntentGetsTheKindOfItsOperation(t *testing.T) {
	t.Parallel()
	for want, old := range map[journal.Kind]journal.Intent{
		journal.Create:  {Create: new(journal.CreateIntent)},
		journal.Remove:  {Remove: journal.Removals{new(journal.RemoveIntent)}},
		journal.Restore: {Restore: new(journal.RestoreIntent)},
		journal.Advance: {Advance: new(journal.AdvanceIntent)},
	} {
		if got := withKind(old).Kind; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestJoiningTheListsOfDroppedFilesCanBeRepeated(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, dir, map[string]string{
		"thinned.json": `{"version":1,"data":[{"oid":"plain"}]}`,
		thinnedLFSFile: `{"version":1,"data":[{"oid":"pointer"}]}`,
	})
	if err := errors.Join(joinThinLists(dir), joinThinLists(dir)); err != nil {
		t.Fatal(err)
	}
	got, _, err := thinFormat.Load(filepath.Join(dir, "thinned.json"))
	if want := []thinFile{{OID: "plain"}, {OID: "pointer", InLFS: true}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, error %v", got, err)
	}
}

func TestATaskThatHasNoRecordYetCountsAsRunning(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, dir, map[string]string{"ended.json": "", "ended.lock": ""})
	held, err := lease.Try(filepath.Join(dir, "starting.lock"))
	if held == nil {
		t.Fatal(err)
	}
	defer held.Release()
	if got, err := leasedIn(dir); !slices.Equal(got, []string{"starting"}) {
		t.Errorf("got %q, error %v", got, err)
	}
}
