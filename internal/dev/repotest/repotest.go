// Package repotest makes real repositories for the tests of other packages. Start with New, prepare the repository
// with Repo.Run, and get a workspace from Repo.Open.
package repotest

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// firstCommit sets a repository up so that the user's own settings do not matter.
const firstCommit = `git init -q --template= -b main .
for setting in user.name=Test user.email=test@example.com commit.gpgSign=false "core.hooksPath=$PWD/.git/hooks" gc.auto=0; do
	git config "${setting%=*}" "${setting#*=}"
done
echo hello > README; echo .env > .gitignore; git add .; git commit -qm First`

// Repo is a repository with one commit on main.
type Repo struct {
	t   testing.TB
	Dir string
	// Log collects what operations have said.
	Log *Log
}

// New makes a repository that lasts as long as the test.
func New(t testing.TB) *Repo {
	t.Helper()
	repo := &Repo{t: t, Dir: filepath.Join(Folder(t), "app"), Log: new(Log)}
	Must(t, os.Mkdir(repo.Dir, 0o777))
	repo.Run(firstCommit)
	return repo
}

// Must ends the test if there is an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Run runs a shell script in the main checkout, and returns its output.
func (r *Repo) Run(script string) string {
	r.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = r.Dir
	cmd.Env = git.Environ()
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Expect runs a shell script and compares its output.
func (r *Repo) Expect(script, want string) {
	r.t.Helper()
	if got := r.Run(script); got != want {
		r.t.Errorf("%s\n got: %s\nwant: %s", script, got, want)
	}
}

// Options describe a caller in the main checkout.
func (r *Repo) Options(owner string) workspace.Options {
	return workspace.Options{Dir: r.Dir, ExplicitOwner: owner, Trusted: true, Log: r.Log}
}

// Open begins an operation for an owner.
func (r *Repo) Open(owner string) *workspace.Workspace {
	r.t.Helper()
	found, err := workspace.Find(r.t.Context(), r.Options(owner))
	Must(r.t, err)
	w, err := found.Begin(r.t.Context())
	Must(r.t, err)
	return w
}

// Log is a workspace.Log that remembers what it is told.
type Log struct {
	mu   sync.Mutex
	said strings.Builder
}

// Write records a command's output.
func (l *Log) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.said.Write(data)
}

// String returns everything so far.
func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.said.String()
}

// Info records a message.
func (l *Log) Info(message string, _ ...problem.Hint) { _, _ = fmt.Fprintln(l, message) }

// Warn records a warning.
func (l *Log) Warn(message string, _ ...problem.Hint) { l.Info("warning: " + message) }

// Progress does nothing.
func (l *Log) Progress(string) {}

// Output returns the log itself.
func (l *Log) Output(string) io.WriteCloser { return l }

// Close does nothing.
func (l *Log) Close() error { return nil }
