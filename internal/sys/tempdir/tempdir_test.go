package tempdir

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/activework/activework/internal/sys/disk"
)

func TestSweepDeletesOnlyWhatIsAbandoned(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	var dirs [2]*Dir
	for i := range dirs {
		var err error
		if dirs[i], err = New(); err != nil {
			t.Fatal(err)
		}
	}
	live, abandoned := dirs[0], dirs[1]
	abandoned.lease.Release()
	others := filepath.Join(os.TempDir(), "aw-notes")
	if err := os.Mkdir(others, 0o777); err != nil {
		t.Fatal(err)
	}

	Sweep()
	if !disk.Exists(live.Path) || disk.Exists(abandoned.Path) {
		t.Errorf("the live folder exists: %t; the abandoned one: %t", disk.Exists(live.Path), disk.Exists(abandoned.Path))
	}
	live.Remove()
	if left, _ := disk.List(os.TempDir()); len(left) != 1 || !disk.Exists(others) {
		t.Errorf("left: %q", left)
	}
}
