//go:build clients && unix

// Package forges runs aw with the real gh and glab, which must be on the PATH.
// They talk only to stand-ins for GitHub and GitLab on loopback.
package forges

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/activework/activework/internal/front/cli"
)

func TestMain(m *testing.M) {
	// Many tests sit out aw's pauses, so more run at once than there may be cores. -parallel overrides it.
	_ = flag.Set("test.parallel", "6")
	testscript.Main(m, map[string]func(){"aw": aw})
}

// aw is the real program. With TEST_KILL_AT=N it gets SIGKILL at its Nth step boundary.
func aw() {
	killAt, _ := strconv.ParseInt(os.Getenv("TEST_KILL_AT"), 10, 64)
	_ = os.Unsetenv("TEST_KILL_AT") // An aw that this one starts must not obey it again.

	var steps atomic.Int64
	env := cli.Process()
	env.Step = func(name string) {
		if steps.Add(1) == killAt {
			fmt.Fprintln(os.Stderr, "killed at:", name)
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}
	}
	os.Exit(cli.Main(os.Args[1:], env))
}

// onBothForges runs a test in a new project on each forge.
func onBothForges(t *testing.T, test func(t *testing.T, p *project)) {
	t.Parallel()
	for _, product := range []product{gitHub, gitLab} {
		t.Run(product.program, func(t *testing.T) {
			t.Parallel()
			if _, err := exec.LookPath(product.program); err != nil {
				t.Fatalf("these tests need the real %s: %v", product.program, err)
			}
			test(t, newProject(t, product))
		})
	}
}
