//go:build unix

package tests

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/mattn/go-runewidth"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/activework/activework/internal/disk"
)

// TestScripts runs testdata/script. Each script starts in $REPO, a repository
// with one commit, and has the commands below besides testscript's own.
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(e *testscript.Env) error {
			env, stop, err := prepare(e.WorkDir)
			if err != nil {
				return err
			}
			e.Defer(stop)
			e.Cd = filepath.Join(e.WorkDir, "repo")
			e.Vars = append(append(e.Vars, env...), "REPO="+e.Cd, "MODULE="+module)
			return nil
		},
		Condition: func(name string) (bool, error) {
			switch name {
			case "otherfs":
				return otherFilesystem() != "", nil
			case "reftable":
				usage, _ := exec.Command("git", "init", "-h").CombinedOutput()
				return strings.Contains(string(usage), "ref-format"), nil
			}
			return false, errors.New("unknown condition " + name)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"git": func(ts *testscript.TestScript, neg bool, args []string) { expectRun(ts, neg, "git", args...) },
			"sh": func(ts *testscript.TestScript, neg bool, args []string) {
				expectRun(ts, neg, "sh", append([]string{"-ec"}, args...)...)
			},
			// commit DIR FILE [LINE] appends a line to a file and commits it.
			"commit": func(ts *testscript.TestScript, _ bool, args []string) {
				const commit = `cd "$0"; mkdir -p "$(dirname "$1")"; echo "${2:-$0}" >> "$1"; git add -- "$1"; git commit -qm "Change $1 ${2:-$0}"`
				expectRun(ts, false, "sh", append([]string{"-ec", commit}, args...)...)
			},
			// settle waits until the background deletion has finished.
			"settle": func(ts *testscript.TestScript, _ bool, _ []string) { expectRun(ts, false, "sh", "-ec", settleScript) },
			"exits":  cmdExits, "jq": cmdJQ, "occupy": cmdOccupy, "vacate": cmdVacate, "await": cmdAwait,
			"fits": cmdFits, "nonroot": cmdNonRoot, "otherfs": cmdOtherFS, "checkout": cmdCheckout,
		},
	})
}

func expectRun(ts *testscript.TestScript, neg bool, program string, args ...string) {
	if err := ts.Exec(program, args...); (err != nil) != neg {
		ts.Fatalf("%s: unexpected result: %v", program, err)
	}
}

// exits CODE PROGRAM ARG... runs a program and checks its exit code.
func cmdExits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exitCode(exit.ProcessState)
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// jq PROGRAM WANT checks the JSON on stdout.
func cmdJQ(ts *testscript.TestScript, _ bool, args []string) {
	got, err := jq(ts.ReadFile("stdout"), args[0])
	ts.Check(err)
	if got != args[1] {
		ts.Fatalf("%s\n got: %s\nwant: %s", args[0], got, args[1])
	}
}

// occupy DIR [SCRIPT] leaves a process in DIR, after it has run SCRIPT, and sets $PID.
func cmdOccupy(ts *testscript.TestScript, _ bool, args []string) {
	cmd := exec.Command("sh", "-ec", strings.Join(args[1:], "")+"\necho; exec sleep 600")
	cmd.Dir, cmd.SysProcAttr = ts.MkAbs(args[0]), &syscall.SysProcAttr{Setpgid: true}
	cmd.Env = []string{"PATH=" + ts.Getenv("PATH"), "TEST_WORK=" + ts.Getenv("TEST_WORK")}
	ready, err := cmd.StdoutPipe()
	ts.Check(err)
	ts.Check(cmd.Start())
	_, err = ready.Read(make([]byte, 1))
	ts.Check(err)
	pid := strconv.Itoa(cmd.Process.Pid)
	ts.Check(await("sleep to start", func() bool {
		out, _ := exec.Command("ps", "-o", "args=", "-p", pid).Output()
		return strings.HasPrefix(string(out), "sleep")
	}))
	ts.Setenv("PID", pid)
	go func() { _ = cmd.Wait() }()
}

// vacate ends the process in $PID.
func cmdVacate(ts *testscript.TestScript, _ bool, _ []string) {
	pid, err := strconv.Atoi(ts.Getenv("PID"))
	ts.Check(err)
	ts.Check(syscall.Kill(pid, syscall.SIGKILL))
	ts.Check(await("the process to end", func() bool { return syscall.Kill(pid, 0) != nil }))
}

// await FILE... waits until the files exist, or with "!" until they do not.
func cmdAwait(ts *testscript.TestScript, neg bool, args []string) {
	for _, file := range args {
		ts.Check(await(file, func() bool { return disk.Exists(ts.MkAbs(file)) != neg }))
	}
}

// fits checks that no line on stdout is wider than 80 columns.
func cmdFits(ts *testscript.TestScript, _ bool, _ []string) {
	for line := range strings.SplitSeq(ts.ReadFile("stdout"), "\n") {
		if runewidth.StringWidth(line) > 80 {
			ts.Fatalf("too wide: %s", line)
		}
	}
}

// nonroot makes aw run as an ordinary user who owns all that exists so far.
func cmdNonRoot(ts *testscript.TestScript, _ bool, _ []string) {
	if os.Getuid() == 0 {
		expectRun(ts, false, "sh", "-ec", `chown -hR 54321:54321 "$WORK"; chmod a+x "$WORK/.."`)
		ts.Setenv("TEST_UID", "54321")
	}
}

// otherFilesystem returns a writable folder that is not on the temporary folder's filesystem, or "".
func otherFilesystem() string {
	var here, there syscall.Stat_t
	if syscall.Stat(os.TempDir(), &here) != nil || syscall.Stat("/dev/shm", &there) != nil || here.Dev == there.Dev {
		return ""
	}
	return "/dev/shm"
}

// otherfs sets $OTHER to a new folder on another filesystem.
func cmdOtherFS(ts *testscript.TestScript, _ bool, _ []string) {
	dir, err := os.MkdirTemp(otherFilesystem(), "aw-test-")
	ts.Check(err)
	ts.Defer(func() { _ = disk.RemoveTree(dir) })
	ts.Setenv("OTHER", dir)
}

// copyModule makes $1 a repository with this one's files, as a clone would have them.
const copyModule = `mkdir "$1"; cd "$0"
tar -cf - .ci .gitignore README.md LICENSE cmd docs examples go.mod go.sum internal magefile.go scripts tasks | tar -xf - -C "$1"
{ sed '/^claims:/,$d' active-work.yaml; echo 'claims: []'; } > "$1/active-work.yaml"
cd "$1"; git init -q; git add .; git commit -qm Source`

// checkout DIR copies this repository's source to DIR.
func cmdCheckout(ts *testscript.TestScript, _ bool, args []string) {
	expectRun(ts, false, "sh", "-ec", copyModule, module, ts.MkAbs(args[0]))
}
