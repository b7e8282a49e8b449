package repotest

import (
	"context"
	"os"
	"testing"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/occupancy"
)

// Folder returns a folder that is deleted when the test ends. Unlike t.TempDir, it does not fail the test if a
// background process writes there meanwhile.
func Folder(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "aw-test-")
	Must(t, err)
	t.Cleanup(func() { _ = disk.RemoveTree(dir) })
	return disk.Real(dir)
}

// Home makes a user's home folder at path. When the test ends, it stops every process with that HOME, such as an
// aw that is still emptying its trash.
func Home(t testing.TB, path string) {
	t.Helper()
	Must(t, os.Mkdir(path, 0o777))
	t.Cleanup(func() {
		occupancy.Stop(0, func() []int { return occupancy.Marked(context.Background(), "HOME="+path) })
	})
}
