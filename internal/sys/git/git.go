// Package git is the typed interface to the git binary and to the documented
// layout of its repositories. No other package starts git.
//
// Start with repo.go, where Open returns a Repo, and git.go, where a Git is a folder
// and an environment to run commands in. Every command is started by pipeline.go, except in reader.go.
// Each other file wraps one part of git, and is named after that part.
//
// An "admin" directory is a worktree's own git directory, such as .git/worktrees/NAME.
//
// # What is read without git
//
// For these, a git process would cost more than the rest of the command, or git has no command:
//
//   - The registry of worktrees, and its locked files. "git worktree list" also omits admin directories.
//   - Whether .git/config is that of a plain main checkout.
//   - Reflogs, except in a reftable, and a branch that has a file of its own.
//   - A plain index, with the times and sizes that it has for its files.
//   - A checkout's folders, since git shows neither empty folders nor modes. Git is asked only what it ignores.
//   - The files of a paused rebase, merge or bisect.
//
// Objects are read through one long-lived cat-file. Where two sides have changed different files,
// their trees are combined in memory. Any other merge is git's.
package git

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// ProbeMark is in the command line of every read-only git call. Other commands see it,
// and do not count that git process as a user of the worktree.
const ProbeMark = "activework.probe=true"

// CallerVar carries the id of the operation that started a git process. It lets us
// find the git processes that a killed command has left running.
const CallerVar = "AW_CALLER"

// Git runs commands in one place.
type Git struct {
	program string
	version version
	dir     string
	// bare is set if dir is a git directory. With safe.bareRepository, git opens it only through --git-dir.
	bare bool
	env  []string
	// settings are passed to every command.
	settings []string
	hooks    *configuredHooks
	// allSettings caches the repository's configuration. It is nil if this Git may see another configuration.
	allSettings *settingsCache
	// isQuarantined is set if new objects are thrown away, as in a dry run. Commits are then not signed.
	isQuarantined bool
	// warn tells the user of something that was done on their behalf.
	warn func(message string)
}

// Caller is the operation that git is run for.
type Caller struct {
	// ID goes into CallerVar.
	ID string
	// Warn, if set, is told of anything that was done on the user's behalf.
	Warn func(message string)
}

// Environ returns the environment without the variables that point git at one
// repository. A git hook inherits them, and they would redirect every call.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		switch name, _, _ := strings.Cut(entry, "="); name {
		case "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE",
			"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_CONFIG",
			"GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_IMPLICIT_WORK_TREE", "GIT_LITERAL_PATHSPECS",
			"GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", CallerVar:
			return true
		}
		return false
	})
}

// In returns a Git that runs in dir and finds the repository from there.
func (g Git) In(dir string) Git {
	g.dir = dir
	g.bare = false
	g.allSettings = nil
	return g
}

// Pinned returns a Git for exactly this git directory and work tree, so git never
// falls back to a checkout in a parent folder. It runs no hooks, because the hooks
// may be files in the work tree, written by a stranger.
func (g Git) Pinned(gitDir, workTree string) Git {
	return g.PinnedWithHooks(gitDir, workTree).WithoutHooks()
}

// PinnedWithHooks is Pinned for a change that the user's hooks must see.
func (g Git) PinnedWithHooks(gitDir, workTree string) Git {
	return g.In(workTree).with("GIT_DIR="+gitDir, "GIT_WORK_TREE="+workTree)
}

// InGitDir returns a Git for exactly this git directory. It is for calls that need no files, so the work tree may be gone.
func (g Git) InGitDir(gitDir string) Git { return g.PinnedWithHooks(gitDir, gitDir) }

// WithEnv returns a Git whose processes have the entry NAME=VALUE in their environment.
func (g Git) WithEnv(entry string) Git { return g.with(entry) }

func (g Git) with(env ...string) Git {
	g.env = append(slices.Clip(g.env), env...)
	return g
}

func (g Git) configured(settings ...string) Git {
	g.settings = append(slices.Clip(g.settings), settings...)
	g.allSettings = nil
	return g
}

func (g Git) calledBy(caller Caller) Git {
	g.warn = caller.Warn
	g.hooks = new(configuredHooks)
	return g.with(CallerVar + "=" + caller.ID)
}

// Error is a git command that failed.
type Error struct {
	Command string
	// Code is the exit code, or -1 if git was killed or never started.
	Code   int
	Stderr string
	Err    error
}

func (e *Error) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git %s: %v", e.Command, e.Err)
	}
	return fmt.Sprintf("git %s: %s", e.Command, e.Stderr)
}

func (e *Error) Unwrap() error { return e.Err }

// Killed reports whether a signal ended git.
func Killed(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Code < 0
}

// saidNo reports whether git exited with 1, which is its "no" or "none", as
// opposed to failing.
func saidNo(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Code == 1
}

// unexpected is the error for output that does not have the documented form.
func unexpected(command, output string) error {
	return fmt.Errorf("git %s gave an unexpected answer: %.200q", command, output)
}

// died reports whether git gave up with a fatal error of its own.
func died(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Code == 128
}

// WithoutMonitor returns a Git that starts no daemon to watch its work tree.
func (g Git) WithoutMonitor() Git { return g.configured("core.fsmonitor=false") }

// withAlternate returns a Git that also reads the objects in another objects folder.
func (g Git) withAlternate(objects string) Git {
	return g.with("GIT_ALTERNATE_OBJECT_DIRECTORIES=" + quotePath(objects))
}
