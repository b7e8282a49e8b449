//go:build unix

// Package tests runs the whole program against real git, processes and signals.
//
// These test the promises of docs/safety.md. A path is a folder of testdata/script.
//
//	Claims and processes block a removal        remove/guards, claim/owners, claim/lost
//	Work that git status hides is found         remove/hidden_work, and the folders beside it
//	An error is never read as clean             remove/unverified, remove/other_filesystem
//	Only the worktree is deleted                remove/wrong_thing, create/rollback, input
//	A failed rescue removes nothing             remove/failed_rescue
//	Restore and undo give back what was there   restore, undo, roundtrip_test.go
//	Trunk moves whole or not at all             merge/trunk
//	A shell keeps its directory                 remove/husk, shell_test.go
//	A crash loses nothing and wedges nothing    crash_test.go, model_test.go
//	Commands can run at once                    concurrency_test.go, soak_test.go
//
// Tests reproduce races and crashes at the calls of Workspace.Step. See aw, below.
package tests

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/activework/activework/internal/front/cli"
	"github.com/activework/activework/internal/front/mcp"
	"github.com/activework/activework/internal/front/tui"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"aw": aw})
}

// seamFailed is the exit code of an aw that could not do what its test asked.
const seamFailed = 99

// aw is the real program, with its seams open to these variables:
//
//	TEST_KILL_AT=N         SIGKILL at the Nth step boundary
//	TEST_AT=STEP:SCRIPT    run a shell script at the first step of that name, which must be reached
//	TEST_AT=STEP:panic     panic there instead
//	TEST_AT=STEP:race      cause a data race there instead
//	TEST_PATIENCE=1s       shorten the wait for the lock
//	TEST_CHECKPOINT_EVERY=50ms  shorten the time between a task's checkpoints
//	TEST_UID=N             give up root
//	TEST_GID=N             the group to have then, if not the same number
func aw() {
	killAt, _ := strconv.ParseInt(os.Getenv("TEST_KILL_AT"), 10, 64)
	at, script, _ := strings.Cut(os.Getenv("TEST_AT"), ":")
	// An aw that this one starts must not obey them again.
	_ = os.Unsetenv("TEST_KILL_AT")
	_ = os.Unsetenv("TEST_AT")

	var steps atomic.Int64
	var reached atomic.Bool
	var once sync.Once
	env := cli.Process()
	env.ServeMCP = mcp.Serve
	env.ShowUI = tui.Show
	env.CheckpointEvery, _ = time.ParseDuration(os.Getenv("TEST_CHECKPOINT_EVERY"))
	env.Patience, _ = time.ParseDuration(os.Getenv("TEST_PATIENCE"))
	env.Step = func(name string) {
		if steps.Add(1) == killAt {
			fmt.Fprintln(os.Stderr, "killed at:", name)
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}
		if name == at {
			reached.Store(true)
			once.Do(func() { runAtStep(script) })
		}
	}
	giveUpRoot()

	code := cli.Main(os.Args[1:], env)
	if at != "" && !reached.Load() {
		fmt.Fprintf(os.Stderr, "TEST_AT: the step %q was never reached\n", at)
		os.Exit(seamFailed)
	}
	os.Exit(code)
}

// runAtStep does what TEST_AT asks for.
func runAtStep(script string) {
	switch script {
	case "panic":
		panic("a test asked for this")
	case "race":
		causeDataRace()
	default:
		if out, err := exec.Command("sh", "-ec", script).CombinedOutput(); err != nil {
			fmt.Fprintf(os.Stderr, "TEST_AT: %v: %s", err, out)
			os.Exit(seamFailed)
		}
	}
}

// giveUpRoot makes this process the user in TEST_UID, if that is set and it is root.
func giveUpRoot() {
	uid, _ := strconv.Atoi(os.Getenv("TEST_UID"))
	if uid == 0 || os.Getuid() != 0 {
		return
	}
	gid, _ := strconv.Atoi(os.Getenv("TEST_GID"))
	if syscall.Setgid(cmp.Or(gid, uid)) != nil || syscall.Setuid(uid) != nil {
		os.Exit(seamFailed)
	}
}
