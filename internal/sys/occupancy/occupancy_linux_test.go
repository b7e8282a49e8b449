package occupancy

import (
	"os"
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/activework/activework/internal/sys/git"
)

func TestAGitThatHasLostItsArgumentsIsAProbe(t *testing.T) {
	t.Parallel()
	child := exec.Command("git", "version")
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = child.Wait() }()
	exited, running := child.Process.Pid, os.Getpid()
	// This waits for the exit, but leaves the process in /proc.
	if err := unix.Waitid(unix.P_PID, exited, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		pid  int
		args []string
		want bool
	}{
		"marked":                     {running, []string{"git", "-c", git.ProbeMark, "status"}, true},
		"not marked":                 {running, []string{"git", "status"}, false},
		"running without arguments":  {running, []string{"git"}, false},
		"exited":                     {exited, commandLine(exited), true},
		"exited and without a name":  {exited, []string{""}, true},
		"another program has exited": {exited, []string{"vim"}, false},
		"our child before its exec":  {exited, os.Args, true},
	} {
		if got := isOurProbe(c.pid, c.args); got != c.want {
			t.Errorf("%s: got %t for %q", name, got, c.args)
		}
	}
}
