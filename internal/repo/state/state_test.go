package state

import (
	"errors"
	"io/fs"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

func TestAnIDKnowsWhenItWasMade(t *testing.T) {
	t.Parallel()
	at := time.Date(2026, 3, 4, 5, 6, 7, 8e6, time.UTC)
	for id, want := range map[string]time.Time{IDAt(at): at, "": {}, "main": {}, "a-name-that-is-long-enough": {}} {
		if got := TimeOf(id); !got.Equal(want) {
			t.Errorf("%q: got %s, want %s", id, got, want)
		}
	}
}

func TestWhichHostNamesAreThisMachines(t *testing.T) {
	t.Parallel()
	uses := []hostUse{
		{Name: "same boot", Boot: "boot"},
		{Name: "same machine", Boot: "earlier", Machine: "machine"},
		{Name: "other machine", Boot: "earlier", Machine: "other"},
		{Name: "no ids"},
	}
	for _, c := range []struct {
		name, boot, machine string
		want                bool
	}{
		{"today", "", "", true},
		{"same boot", "boot", "machine", true},
		{"same machine", "boot", "machine", true},
		{"other machine", "boot", "machine", false},
		{"no ids", "", "", false},
		{"never seen", "boot", "machine", false},
	} {
		hosts := Hosts{
			proven:    []string{"today"},
			uses:      func() []hostUse { return uses },
			bootID:    func() string { return c.boot },
			machineID: func() string { return c.machine },
		}
		if got := hosts.IsThisHost(c.name); got != c.want {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}

func TestANewStateDirectoryIsInThePresentFormat(t *testing.T) {
	t.Parallel()
	store := NewStore(t.TempDir())
	if err := MakeDir(filepath.Join(store.Dir, "a", "b"), 0o777); err != nil {
		t.Fatal(err)
	}
	if format, err := store.StoredFormat(); format != Format {
		t.Errorf("got format %d, error %v", format, err)
	}
}

func TestADeletedGitDirectoryIsNotMadeAgain(t *testing.T) {
	t.Parallel()
	store := NewStore(filepath.Join(t.TempDir(), ".git"))
	if err := MakeDir(filepath.Join(store.Dir, "a"), 0o777); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestConcurrentUpdatesOfAWorktreeAreAllKept(t *testing.T) {
	t.Parallel()
	store, admin := NewStore(t.TempDir()), t.TempDir()
	const updates = 4
	var updating sync.WaitGroup
	for range updates {
		updating.Go(func() {
			if _, err := store.UpdateWorktree(admin, func(stored *Worktree) { stored.Port++ }); err != nil {
				t.Error(err)
			}
		})
	}
	updating.Wait()
	if stored, err := LoadWorktree(admin); stored.Port != updates {
		t.Errorf("%d updates were kept, error %v", stored.Port, err)
	}
}
