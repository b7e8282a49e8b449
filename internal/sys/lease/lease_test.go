package lease

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/activework/activework/internal/sys/disk"
)

func mustTry(t *testing.T, path string) *Lease {
	t.Helper()
	held, err := Try(path)
	if held == nil {
		t.Fatalf("a free lease was not taken: %v", err)
	}
	t.Cleanup(held.Release)
	return held
}

func TestALeaseHasOneHolderAtATime(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "lock")
	if IsHeld(path) || disk.Exists(path) {
		t.Fatal("asking about a lease that nobody has taken finds it held, or makes its file")
	}
	first := mustTry(t, path)
	if second, err := Try(path); second != nil || err != nil || !IsHeld(path) {
		t.Fatalf("a held lease: got %v, %v", second, err)
	}
	first.Release()
	if err := mustTry(t, path).End(); err != nil || disk.Exists(path) {
		t.Errorf("its file outlasts End: %v", err)
	}
}

func TestALeaseWhoseFolderIsGoneIsNotTaken(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "gone", "lock")
	if held, err := Try(path); held != nil || err != nil {
		t.Errorf("Try: got %v, %v", held, err)
	}
	if held, err := Wait(t.Context(), path); held != nil || !errors.Is(err, ErrGone) {
		t.Errorf("Wait: got %v, %v", held, err)
	}
}

func TestALockOnADeletedFileDoesNotCount(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "lock")
	deleted := false
	held, err := take(path, func(path string) (*disk.Lock, error) {
		lock, err := disk.TryLock(path)
		if !deleted {
			deleted = true
			err = errors.Join(err, os.Remove(path))
		}
		return lock, err
	})
	defer held.Release()
	if err != nil || !IsHeld(path) {
		t.Errorf("others do not see the lease: %v", err)
	}
}
