package disk_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/activework/activework/internal/sys/disk"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// folderWith returns a new folder that holds the files, by their relative paths.
func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for rel, content := range files {
		path := filepath.Join(dir, rel)
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, []byte(content), 0o644))
	}
	return dir
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	if err != nil || string(got) != want {
		t.Errorf("%s: got %q, error %v, want %q", path, got, err, want)
	}
}

// heldLock returns a lock that is held, and its path.
func heldLock(t *testing.T) (*disk.Lock, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "lock")
	lock, err := disk.TryLock(path)
	must(t, err)
	t.Cleanup(lock.Unlock)
	return lock, path
}

func TestAHeldLockIsTakenOnlyAfterItsRelease(t *testing.T) {
	t.Parallel()
	first, path := heldLock(t)
	if lock, err := disk.TryLock(path); lock != nil || err != nil {
		t.Fatalf("while held: got %v, error %v", lock, err)
	}
	time.AfterFunc(10*time.Millisecond, first.Unlock)
	second, err := disk.WaitLock(t.Context(), path)
	must(t, err)
	second.Unlock()
}

func TestWaitLockGivesUpWithTheContextsCause(t *testing.T) {
	t.Parallel()
	_, path := heldLock(t)
	cause := errors.New("out of patience")
	ctx, cancel := context.WithTimeoutCause(t.Context(), 10*time.Millisecond, cause)
	defer cancel()
	if lock, err := disk.WaitLock(ctx, path); lock != nil || !errors.Is(err, cause) {
		t.Errorf("got %v, error %v", lock, err)
	}
}

func TestWaitLockTakesAFreeLockAfterTheContextHasEnded(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	lock, err := disk.WaitLock(ctx, filepath.Join(t.TempDir(), "lock"))
	must(t, err)
	lock.Unlock()
}

func TestRewriteGoesThroughALinkAndKeepsPermissions(t *testing.T) {
	t.Parallel()
	dir := folderWith(t, map[string]string{"file": "old"})
	file := filepath.Join(dir, "file")
	link := filepath.Join(dir, "link")
	must(t, os.Chmod(file, 0o600))
	must(t, os.Symlink("file", link))

	must(t, disk.Rewrite(link, []byte("new"), disk.WriteOptions{}))
	wantContent(t, file, "new")
	info, err := os.Stat(file)
	must(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("the mode became %v", info.Mode())
	}
}

func TestAFailedWriteLeavesNoTemporaryFile(t *testing.T) {
	t.Parallel()
	dir := folderWith(t, map[string]string{"folder/file": ""})
	if err := disk.Write(filepath.Join(dir, "folder"), nil, disk.WriteOptions{}); err == nil {
		t.Error("a folder was overwritten")
	}
	names, err := disk.List(dir)
	must(t, err)
	if !slices.Equal(names, []string{"folder"}) {
		t.Errorf("the folder holds %q", names)
	}
}

func TestRenameAndMergeOverwriteNothing(t *testing.T) {
	t.Parallel()
	dir := folderWith(t, map[string]string{"from/both": "ours", "from/sub/new": "new", "to/both": "theirs"})
	from := filepath.Join(dir, "from")
	to := filepath.Join(dir, "to")
	if err := disk.Rename(from+"/both", to+"/both"); !errors.Is(err, fs.ErrExist) {
		t.Errorf("rename: got %v", err)
	}
	clashes, err := disk.MergeFolders(from, to)
	must(t, err)
	if !slices.Equal(clashes, []string{filepath.Join(to, "both")}) {
		t.Errorf("clashes: got %q", clashes)
	}
	wantContent(t, from+"/both", "ours")
	wantContent(t, to+"/both", "theirs")
	wantContent(t, to+"/sub/new", "new")
}

func TestCopyKeepsModesAndLinksAndLeavesOutWhatIsSkipped(t *testing.T) {
	t.Parallel()
	from := folderWith(t, map[string]string{"sub/run": "#!/bin/sh", "skipped/file": ""})
	must(t, os.Chmod(from+"/sub/run", 0o750))
	must(t, os.Symlink("nowhere", from+"/link"))
	to := filepath.Join(t.TempDir(), "copy")

	must(t, disk.Copy(from, to, func(path string) bool { return filepath.Base(path) == "skipped" }))
	for _, rel := range []string{"/sub/run", "/link"} {
		if !disk.Same(from+rel, to+rel) {
			t.Errorf("%s differs", rel)
		}
	}
	if disk.Exists(to + "/skipped") {
		t.Error("the skipped folder was copied")
	}
}

func TestSameNeedsASecondCopyOfTheBytes(t *testing.T) {
	t.Parallel()
	dir := folderWith(t, map[string]string{"real/file": "one", "other": "two"})
	must(t, os.Symlink("real", dir+"/link"))
	for _, rel := range []string{"/link/file", "/other", "/missing"} {
		if disk.Same(dir+"/real/file", dir+rel) {
			t.Errorf("%s counts as a copy", rel)
		}
	}
}

func TestRemoveTreeOpensReadOnlyFoldersAndFollowsNoLink(t *testing.T) {
	t.Parallel()
	dir := folderWith(t, map[string]string{"tree/sealed/file": "", "outside/file": "kept"})
	must(t, os.Symlink("../outside", dir+"/tree/link"))
	must(t, os.Chmod(dir+"/tree/sealed", 0o500))

	must(t, disk.RemoveTree(dir+"/tree"))
	if disk.Exists(dir + "/tree") {
		t.Error("the tree is still there")
	}
	wantContent(t, dir+"/outside/file", "kept")
}
