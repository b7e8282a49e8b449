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

	"github.com/mattn/go-runewidth"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/activework/activework/internal/sys/disk"
)

type scriptCommand = func(ts *testscript.TestScript, neg bool, args []string)

// scriptCommands are the commands that scripts have besides testscript's own.
// Scripts can also run the programs in testdata/bin.
var scriptCommands = map[string]scriptCommand{
	"git": cmdGit,
	"sh":  cmdSh,

	// These set a scene.
	"checkout":  withUsage("DIR", cmdCheckout),
	"commit":    withUsage("DIR FILE [LINE]", cmdCommit),
	"edit":      withUsage("FILE SED-SCRIPT", cmdEdit),
	"magefile":  withUsage("", cmdMagefile),
	"nonroot":   withUsage("", cmdNonRoot),
	"occupy":    withUsage("DIR [SCRIPT]", cmdOccupy),
	"origin":    withUsage("", cmdOrigin),
	"otherfs":   withUsage("", cmdOtherFS),
	"squash":    withUsage("BRANCH", cmdSquash),
	"team":      withUsage("", cmdTeam),
	"unclaimed": withUsage("NAME", cmdUnclaimed),
	"vacate":    withUsage("", cmdVacate),

	// These wait.
	"await":  withUsage("FILE", cmdAwait),
	"settle": withUsage("", cmdSettle),

	// These check.
	"ended": withUsage("PID-FILE", cmdEnded),
	"exits": withUsage("CODE PROGRAM [ARG...]", cmdExits),
	"fits":  withUsage("", cmdFits),
	"jq":    withUsage("PROGRAM WANT", cmdJQ),
}

// withUsage makes a command that rejects what it would otherwise ignore: a "!"
// before it, and more or fewer arguments than its usage has.
func withUsage(usage string, run func(ts *testscript.TestScript, args []string)) scriptCommand {
	most := len(strings.Fields(usage))
	least := most - strings.Count(usage, "[")
	unlimited := strings.Contains(usage, "...")
	return func(ts *testscript.TestScript, neg bool, args []string) {
		if neg {
			ts.Fatalf("this command cannot be negated")
		}
		if len(args) < least || len(args) > most && !unlimited {
			ts.Fatalf("got %d arguments, want %q", len(args), usage)
		}
		run(ts, args)
	}
}

// execForCode runs a program and returns its exit code. A program that cannot
// be started fails the script.
func execForCode(ts *testscript.TestScript, program string, args ...string) int {
	err := ts.Exec(program, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exitCode(exit.ProcessState)
	}
	ts.Check(err)
	return 0
}

// expectRun runs a program that must succeed, or with neg must fail.
func expectRun(ts *testscript.TestScript, neg bool, program string, args ...string) {
	code := execForCode(ts, program, args...)
	if failed := code != 0; failed != neg {
		ts.Fatalf("%s: unexpected exit code %d", program, code)
	}
}

// git ARG... runs git.
func cmdGit(ts *testscript.TestScript, neg bool, args []string) {
	expectRun(ts, neg, "git", args...)
}

// sh SCRIPT [ARG...] runs a shell script, which stops at the first failure.
func cmdSh(ts *testscript.TestScript, neg bool, args []string) {
	expectRun(ts, neg, "sh", append([]string{"-ec"}, args...)...)
}

// checkout DIR makes DIR a repository with this one's source.
func cmdCheckout(ts *testscript.TestScript, args []string) {
	ts.Check(copySource(ts.MkAbs(args[0]), []string{"PATH=" + ts.Getenv("PATH"), "HOME=" + ts.Getenv("HOME")}))
	ts.Setenv("GOFLAGS", ts.Getenv("GOFLAGS")+" "+shareBuildCache)
}

// commit DIR FILE [LINE] appends a line to a file and commits it. The line defaults to DIR.
func cmdCommit(ts *testscript.TestScript, args []string) {
	const script = `cd "$0"
		mkdir -p "$(dirname "$1")"
		echo "${2:-$0}" >> "$1"
		git add -- "$1"
		git commit -qm "Change $1 ${2:-$0}"`
	cmdSh(ts, false, append([]string{script}, args...))
}

// edit FILE SED-SCRIPT changes a file with sed, and fails if that changes nothing.
func cmdEdit(ts *testscript.TestScript, args []string) {
	file := ts.MkAbs(args[0])
	before := ts.ReadFile(file)
	expectRun(ts, false, "sed", args[1], file)
	after := ts.ReadFile("stdout")
	if after == before {
		ts.Fatalf("%s is unchanged", args[0])
	}
	ts.Check(os.WriteFile(file, []byte(after), 0o666))
}

// magefile sets $MAGE to this repository's magefile, compiled.
func cmdMagefile(ts *testscript.TestScript, _ []string) {
	program, err := compiledMagefile()
	ts.Check(err)
	ts.Setenv("MAGE", program)
}

// nonroot makes aw run as an ordinary user who owns all that exists so far.
func cmdNonRoot(ts *testscript.TestScript, _ []string) {
	if os.Getuid() == 0 {
		expectRun(ts, false, "sh", "-ec", `chown -hR 54321:54321 "$WORK"; chmod a+x "$WORK/.."`)
		ts.Setenv("TEST_UID", "54321")
	}
}

// occupy DIR [SCRIPT] leaves a process in DIR, after it has run SCRIPT, and sets $PID.
func cmdOccupy(ts *testscript.TestScript, args []string) {
	cmd := exec.Command("sh", "-ec", strings.Join(args[1:], "")+"\necho; exec sleep 600")
	cmd.Dir = ts.MkAbs(args[0])
	cmd.Env = []string{"PATH=" + ts.Getenv("PATH"), "TEST_WORK=" + ts.Getenv("TEST_WORK")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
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

// origin gives the repository a remote in $WORK/origin.git, of which a colleague has the clone $OTHER.
func cmdOrigin(ts *testscript.TestScript, _ []string) {
	const script = `git clone -q --bare . "$WORK/origin.git"
		git remote add origin "$WORK/origin.git"
		git push -qu origin main
		git clone -q "$WORK/origin.git" "$WORK/other"`
	cmdSh(ts, false, []string{script})
	ts.Setenv("OTHER", filepath.Join(ts.Getenv("WORK"), "other"))
}

// otherfs sets $OTHER to a new folder on another filesystem.
func cmdOtherFS(ts *testscript.TestScript, _ []string) {
	dir, err := os.MkdirTemp(otherFilesystem(), "aw-test-")
	ts.Check(err)
	ts.Defer(func() { _ = disk.RemoveTree(dir) })
	ts.Setenv("OTHER", dir)
}

// squash BRANCH squash-merges a branch into the current one, as a forge would.
func cmdSquash(ts *testscript.TestScript, args []string) {
	expectRun(ts, false, "git", "merge", "-q", "--squash", args[0])
	expectRun(ts, false, "git", "commit", "-qm", "Squash "+args[0])
}

// team is origin, with claims shared through it.
func cmdTeam(ts *testscript.TestScript, _ []string) {
	cmdCommit(ts, []string{".", ".activework.yaml", "claims_remote: origin"})
	cmdOrigin(ts, nil)
}

// unclaimed NAME creates a worktree with aw, and releases its claim.
func cmdUnclaimed(ts *testscript.TestScript, args []string) {
	expectRun(ts, false, "aw", "worktree", args[0])
	expectRun(ts, false, "aw", "release", args[0])
}

// vacate ends the process in $PID.
func cmdVacate(ts *testscript.TestScript, _ []string) {
	pid, err := strconv.Atoi(ts.Getenv("PID"))
	ts.Check(err)
	ts.Check(syscall.Kill(pid, syscall.SIGKILL))
	ts.Check(await("the process to end", func() bool { return syscall.Kill(pid, 0) != nil }))
}

// await FILE waits until the file exists.
func cmdAwait(ts *testscript.TestScript, args []string) {
	file := ts.MkAbs(args[0])
	ts.Check(await(file, func() bool { return disk.Exists(file) }))
}

// settle waits until the background deletion has finished.
func cmdSettle(ts *testscript.TestScript, _ []string) {
	expectRun(ts, false, "sh", "-ec", settleScript)
}

// ended PID-FILE checks that the processes listed in a file have ended.
func cmdEnded(ts *testscript.TestScript, args []string) {
	ts.Check(checkEnded(ts.ReadFile(args[0])))
}

// exits CODE PROGRAM [ARG...] runs a program and checks its exit code.
func cmdExits(ts *testscript.TestScript, args []string) {
	code := execForCode(ts, args[1], args[2:]...)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// fits checks that stdout has lines, and that none is wider than 80 columns.
func cmdFits(ts *testscript.TestScript, _ []string) {
	stdout := ts.ReadFile("stdout")
	if stdout == "" {
		ts.Fatalf("stdout is empty")
	}
	for line := range strings.SplitSeq(stdout, "\n") {
		if runewidth.StringWidth(line) > 80 {
			ts.Fatalf("too wide: %s", line)
		}
	}
}

// jq PROGRAM WANT checks the JSON on stdout.
func cmdJQ(ts *testscript.TestScript, args []string) {
	got, err := jq(ts.ReadFile("stdout"), args[0])
	ts.Check(err)
	if got != args[1] {
		ts.Fatalf("%s\n got: %s\nwant: %s", args[0], got, args[1])
	}
}
