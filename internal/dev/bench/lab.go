package bench

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// lab is a folder with aw in it, where fixtures are built and commands are timed.
type lab struct {
	// source is the module that aw is built from.
	source string
	dir    string
	env    []string
	rounds int
	out    io.Writer
	// err is the first failure. After it, nothing more is run or printed.
	err error
}

const configureGit = `git config --global user.name Bench
git config --global user.email bench@example.com
git config --global init.defaultBranch main
git config --global gc.auto 0
git config --global maintenance.auto false`

// setUp builds aw, and gives the lab an environment and a git configuration of its own.
func (l *lab) setUp() {
	l.env = append(git.Environ(),
		"LAB="+l.dir,
		"PATH="+l.dir+string(os.PathListSeparator)+os.Getenv("PATH"),
		"GIT_CONFIG_GLOBAL="+filepath.Join(l.dir, "gitconfig"),
		"GIT_CONFIG_NOSYSTEM=1",
		"AW_OWNER=",
		"BRANCH=",
	)
	l.sh(l.source, `go build -o "$LAB/aw" ./cmd/aw`)
	l.sh(l.dir, configureGit)
}

// run times a program. "aw" is the one that was built.
func (l *lab) run(dir, program string, args ...string) sample {
	return l.runWith(nil, 0, dir, program, args...)
}

// runWith is run for a program that reads an input, or must end with another exit code than 0.
func (l *lab) runWith(input io.Reader, code int, dir, program string, args ...string) sample {
	if l.err != nil {
		return sample{}
	}
	if program == "aw" {
		program = filepath.Join(l.dir, "aw")
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Env = l.env
	cmd.Stdin = input
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr

	forgetOwnPeak()
	start := time.Now()
	err := cmd.Run()
	took := time.Since(start)
	if cmd.ProcessState.ExitCode() != code {
		l.err = errors.Join(fmt.Errorf("%s did not exit with %d: %s", cmd, code, &stderr), err)
		return sample{}
	}
	return sample{took: took, cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), peak: peakOf(cmd.ProcessState), output: strings.TrimSpace(stdout.String())}
}

// timed returns a job that times a program.
func (l *lab) timed(dir, program string, args ...string) job {
	return func() sample { return l.run(dir, program, args...) }
}

// sh runs a script and returns its output.
func (l *lab) sh(dir, script string) string { return l.run(dir, "sh", "-ec", script).output }

// expect fails the run if a job did not do what it is timed for.
func (l *lab) expect(what string, got, want int) {
	if l.err == nil && got != want {
		l.err = fmt.Errorf("%s: got %d, want %d", what, got, want)
	}
}

// waitUntilIdle waits for aw's background deletion and for the disk, so that
// neither slows the next measurement. It returns how long the deletion took.
func (l *lab) waitUntilIdle(repo string) time.Duration {
	if l.err != nil {
		return 0
	}
	start := time.Now()
	l.err = waitForEmptyTrash(repo)
	took := time.Since(start)
	disk.Flush()
	return took
}

func waitForEmptyTrash(repo string) error {
	trash := filepath.Join(repo, ".git", "activework", "trash")
	deadline := time.Now().Add(time.Minute)
	for time.Now().Before(deadline) {
		left, err := disk.List(trash)
		if err != nil {
			return fmt.Errorf("wait for the background deletion: %w", err)
		}
		if len(left) == 0 {
			return nil
		}
		time.Sleep(2 * time.Millisecond)
	}
	return fmt.Errorf("the background deletion in %s does not finish", repo)
}
