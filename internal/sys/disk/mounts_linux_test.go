package disk_test

import (
	"strings"
	"syscall"
	"testing"

	"github.com/activework/activework/internal/sys/disk"
)

func TestRemoveTreeStaysOutOfABindMount(t *testing.T) {
	t.Parallel()
	// The mount table escapes the blank in the name.
	dir := folderWith(t, map[string]string{"tree/mount point/hidden": "", "outside/file": "kept"})
	mountPoint := dir + "/tree/mount point"
	if err := syscall.Mount(dir+"/outside", mountPoint, "", syscall.MS_BIND, ""); err != nil {
		t.Skipf("cannot make a bind mount: %v", err)
	}
	t.Cleanup(func() { must(t, syscall.Unmount(mountPoint, 0)) })

	err := disk.RemoveTree(dir + "/tree")
	if err == nil || !strings.Contains(err.Error(), "is a mount point") {
		t.Errorf("got %v", err)
	}
	wantContent(t, dir+"/outside/file", "kept")
}
