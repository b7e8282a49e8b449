//go:build clients && unix

// Package forges runs aw with the real gh, glab and gitea, which must be on the PATH. Everything is on loopback:
// gh and glab talk only to stand-ins for GitHub and GitLab. Start reading at scenarios_test.go, which runs on all three.
package forges

import (
	"flag"
	"fmt"
	"os"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/activework/activework/internal/front/cli"
	"github.com/activework/activework/internal/front/mcp"
)

func TestMain(m *testing.M) {
	// Many tests sit out aw's pauses, so more run at once than there may be cores. -parallel overrides it.
	_ = flag.Set("test.parallel", "6")
	testscript.Main(withGitea{m}, map[string]func(){"aw": aw, "verdicts": verdicts})
}

// aw is the real program. It gets SIGKILL at the step boundary whose name or number is in TEST_KILL_AT.
func aw() {
	killAt := os.Getenv("TEST_KILL_AT")
	_ = os.Unsetenv("TEST_KILL_AT") // An aw that this one starts must not obey it again.

	var steps atomic.Int64
	env := cli.Process()
	env.ServeMCP = mcp.Serve
	env.Step = func(name string) {
		if strconv.FormatInt(steps.Add(1), 10) == killAt || name == killAt {
			fmt.Fprintln(os.Stderr, "killed at:", name)
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}
	}
	os.Exit(cli.Main(os.Args[1:], env))
}

// onStandIns runs a test in a new project on each stand-in.
func onStandIns(t *testing.T, test func(t *testing.T, p *project)) {
	t.Parallel()
	for _, product := range []product{gitHub, gitLab} {
		t.Run(product.program, func(t *testing.T) {
			t.Parallel()
			test(t, newProject(t, product))
		})
	}
}
