//go:build unix

package tests

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/bitfield/script"

	"github.com/activework/activework/internal/front/cli"
	"github.com/activework/activework/internal/sys/disk"
)

// reporter is the part of testing.T that rapid.T has too.
type reporter interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
	Skip(args ...any)
}

// sandbox is a repository for the tests that need more than a script.
type sandbox struct {
	t          reporter
	work, repo string
	env        []string
}

func newSandbox(t reporter) *sandbox {
	t.Helper()
	if testing.Short() {
		t.Skip("-short runs only some scripts")
	}
	work, err := os.MkdirTemp("", "aw-test-")
	if err != nil {
		t.Fatalf("%v", err)
	}
	work = disk.Real(work)
	temp := filepath.Join(work, ".tmp")
	if err := os.Mkdir(temp, 0o777); err != nil {
		t.Fatalf("%v", err)
	}
	env, stop, err := prepare(work)
	if err != nil {
		t.Fatalf("%v", err)
	}
	env = append(env, "TMPDIR="+temp) // A killed aw cannot delete what it has put there.
	t.Cleanup(func() {
		err := stop()
		_ = disk.RemoveTree(work)
		if err != nil {
			t.Fatalf("%v", err)
		}
	})
	return &sandbox{t, work, filepath.Join(work, "repo"), env}
}

type result struct {
	code           int
	stdout, stderr string
}

func (r result) String() string { return fmt.Sprintf("exit %d\n%s%s", r.code, r.stdout, r.stderr) }

// process is a running shell script, in a process group of its own.
//
// The script runs under "sh -e", which stops at a failure, except in these places:
//
//	! cmd          write: not cmd
//	a && b         write: a; b
//	a | b          write: out=$(a); echo "$out" | b
//	b "$(a)"       write: out=$(a); b "$out"
//	a & wait       write: a & wait $!
type process struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

func (s *sandbox) start(script string) *process {
	s.t.Helper()
	p := &process{Cmd: exec.Command("sh", "-ec", script)}
	p.Dir, p.Env, p.Stdout, p.Stderr = s.repo, s.env, &p.stdout, &p.stderr
	p.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.WaitDelay = 30 * time.Second
	if err := p.Start(); err != nil {
		s.t.Fatalf("%v", err)
	}
	return p
}

func (p *process) wait() result {
	// A hang fails its own test, not the whole run.
	defer time.AfterFunc(150*time.Second, func() { _ = syscall.Kill(-p.Process.Pid, syscall.SIGKILL) }).Stop()
	_ = p.Wait()
	return result{exitCode(p.ProcessState), p.stdout.String(), p.stderr.String()}
}

// exitKilled is the exit code of a process that SIGKILL ended.
const exitKilled = 128 + int(syscall.SIGKILL)

func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

// try runs a shell script in the repository.
func (s *sandbox) try(script string) result { return s.start(script).wait() }

// run is try for a script that must succeed. It returns the output.
func (s *sandbox) run(script string) string {
	s.t.Helper()
	r := s.exits(0, script)
	return strings.TrimSuffix(r.stdout, "\n")
}

// exits is try for a script that must end with the given exit code.
func (s *sandbox) exits(code int, script string) result {
	s.t.Helper()
	r := s.try(script)
	if r.code != code {
		s.t.Fatalf("%s\nwant exit %d, got %s", script, code, r)
	}
	return r
}

// expect runs a script and compares its output.
func (s *sandbox) expect(script, want string) {
	s.t.Helper()
	if got := s.run(script); got != want {
		s.t.Fatalf("%s\n got: %s\nwant: %s", script, got, want)
	}
}

// query runs a script and applies a jq program to its output.
func (s *sandbox) query(command, program string) string {
	s.t.Helper()
	out, err := jq(s.run(command), program)
	if err != nil {
		s.t.Fatalf("%s: %v", command, err)
	}
	return out
}

func jq(input, program string) (string, error) {
	out, err := script.Echo(input).JQ(program).String()
	return strings.TrimSpace(out), err
}

// settleScript finishes the background deletion, or waits for whoever is at it.
// That one lets go of holds only after the trash is empty, so a last run does it here.
const settleScript = `trash=$(git rev-parse --git-common-dir)/activework/trash
tries=0
while [ -n "$(ls "$trash" 2>/dev/null)" ]; do
	aw ` + cli.ReapCommand + `
	tries=$((tries + 1))
	[ $tries -lt 500 ]
	sleep 0.01
done
aw ` + cli.ReapCommand

// await waits for something that another process is about to do.
func await(what string, done func() bool) error {
	for deadline := time.Now().Add(60 * time.Second); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return errors.New("gave up waiting for " + what)
		}
	}
	return nil
}

// checkEnded returns an error unless pids lists some processes, and all of them
// have ended. One that only waits for its parent to collect it has ended.
func checkEnded(pids string) error {
	if strings.TrimSpace(pids) == "" {
		return errors.New("no process is listed")
	}
	out, err := exec.Command("ps", "-A", "-o", "pid=", "-o", "stat=").Output()
	if err != nil {
		return fmt.Errorf("list processes: %w", err)
	}
	for line := range strings.Lines(string(out)) {
		pid, state, _ := strings.Cut(strings.TrimSpace(line), " ")
		if slices.Contains(strings.Fields(pids), pid) && !strings.Contains(state, "Z") {
			return fmt.Errorf("process %s is still running", pid)
		}
	}
	return nil
}

// snapshot describes all that must survive a removal and a restore of w: every
// file's bytes and mode, the index, HEAD and git's status.
func (s *sandbox) snapshot() string {
	s.t.Helper()
	const dir = "worktrees/w"
	var out strings.Builder
	root := filepath.Join(s.repo, dir)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		rel, _ := filepath.Rel(root, path)
		if err != nil || rel == ".git" {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			var data []byte
			data, err = os.ReadFile(path)
			content = string(data)
		}
		fmt.Fprintf(&out, "%q %v %q\n", rel, info.Mode(), content)
		return err
	})
	if err != nil {
		s.t.Fatalf("%v", err)
	}
	return out.String() + s.run(`cd `+dir+`; git ls-files -s -v; git rev-parse HEAD; git branch --show-current
		git --no-optional-locks status --porcelain --ignored; git diff --cached`)
}

func parallel(t *testing.T) *sandbox {
	t.Helper()
	t.Parallel()
	return newSandbox(t)
}
