package scratch

import (
	"testing"
)

func TestAPathOutsideIsNeverInTheMainCheckout(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ usual, tempDir, want string }{
		{"/src/app-worktrees/x", "/tmp", "/src/app-worktrees/x"},
		{"/src/app/worktrees/x", "/tmp", "/tmp/aw-x"},
		{"/src/app/worktrees/x", "/src/app/tmp", "/src/aw-x"},
		{"/src/app/worktrees/x", "/src/app", "/src/aw-x"},
	} {
		if got := pathOutside("/src/app", test.usual, test.tempDir, "x"); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}
