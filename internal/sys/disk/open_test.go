package disk_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/activework/activework/internal/sys/disk"
)

func TestALockedFileCanBeWrittenToAndDeleted(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "run.log")
	lock, err := disk.WaitLock(t.Context(), path)
	must(t, err)
	defer lock.Unlock()
	must(t, os.WriteFile(path, []byte("a line\n"), 0o666))
	if !disk.IsLocked(path) {
		t.Error("writing released the lock")
	}
	must(t, disk.Remove(path))
}

func TestAnUnnamedFileLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	file, err := disk.CreateUnnamed("aw-test-")
	must(t, err)
	_, err = file.WriteString("output")
	must(t, err)
	must(t, file.Close())
	if disk.Exists(file.Name()) {
		t.Errorf("%s is still there", file.Name())
	}
}
