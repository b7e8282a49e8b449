//go:build unix

// Package tests runs the whole program against real git, processes and signals.
package tests

import (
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

	"github.com/activework/activework/internal/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"aw": aw})
}

// aw is the real program, with its seams open to these variables:
//
//	TEST_KILL_AT=N         SIGKILL at the Nth step boundary
//	TEST_AT=STEP:SCRIPT    run a shell script at the first step of that name
//	TEST_PATIENCE=1s       shorten the wait for the lock
//	TEST_UID=N             give up root
func aw() {
	env := cli.Process()
	env.Patience, _ = time.ParseDuration(os.Getenv("TEST_PATIENCE"))
	killAt, _ := strconv.ParseInt(os.Getenv("TEST_KILL_AT"), 10, 64)
	at, script, _ := strings.Cut(os.Getenv("TEST_AT"), ":")
	_, _ = os.Unsetenv("TEST_KILL_AT"), os.Unsetenv("TEST_AT")
	var steps atomic.Int64
	var once sync.Once
	env.Step = func(name string) {
		if steps.Add(1) == killAt {
			fmt.Fprintln(os.Stderr, "killed at:", name)
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}
		if name == at {
			once.Do(func() {
				if script == "panic" {
					panic("a test asked for this")
				}
				if out, err := exec.Command("sh", "-ec", script).CombinedOutput(); err != nil {
					fmt.Fprintf(os.Stderr, "TEST_AT: %v: %s", err, out)
					os.Exit(99)
				}
			})
		}
	}
	if uid, _ := strconv.Atoi(os.Getenv("TEST_UID")); uid != 0 && os.Getuid() == 0 {
		if syscall.Setgid(uid) != nil || syscall.Setuid(uid) != nil {
			os.Exit(99)
		}
	}
	os.Exit(cli.Main(os.Args[1:], env))
}
