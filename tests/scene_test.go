//go:build unix

package tests

import (
	"context"
	"os/exec"
	"testing"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/occupancy"
)

// scene is a sandbox that is built once, and copied for each test that starts from it.
// Git and our records hold full paths, so each copy takes the place of the last.
type scene struct {
	built *sandbox
	saved string
}

// keepScene saves a sandbox as it is once its background processes have ended.
func keepScene(t *testing.T, s *sandbox) *scene {
	t.Helper()
	kept := &scene{built: s, saved: t.TempDir()}
	if err := await("the background processes", func() bool { return len(kept.processes()) == 0 }); err != nil {
		t.Fatal(err)
	}
	copyFolder(t, s.work, kept.saved)
	return kept
}

func (c *scene) processes() []int {
	return occupancy.Marked(context.Background(), "TEST_WORK="+c.built.work)
}

// freshCopy returns the sandbox as it was saved. The test that had the last copy must have ended.
func (c *scene) freshCopy(t *testing.T) *sandbox {
	t.Helper()
	occupancy.Stop(0, c.processes)
	if err := reportedRaces(c.built.work); err != nil {
		t.Fatal(err)
	}
	if err := disk.RemoveTree(c.built.work); err != nil {
		t.Fatal(err)
	}
	copyFolder(t, c.saved, c.built.work)
	s := *c.built
	s.t = t
	return &s
}

func copyFolder(t *testing.T, from, to string) {
	t.Helper()
	if out, err := exec.Command("cp", "-pPR", from+"/.", to).CombinedOutput(); err != nil {
		t.Fatalf("copy %s: %v: %s", from, err, out)
	}
}
