package live

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"time"

	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/tempdir"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/sys/tmux"
)

// startPatience is how long a new window may take to run the agent.
const startPatience = 20 * time.Second

// WindowOptions say where an agent's window opens.
type WindowOptions struct {
	// Name is the window's name.
	Name string
	// InRepoSession opens it in the repository's own tmux session, and not in the caller's.
	InRepoSession bool
}

// OpenWindow runs the agent in a new window of tmux, and waits until the agent has started.
func (l *Launch) OpenWindow(ctx context.Context, w *workspace.Workspace, opts WindowOptions) error {
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("find this program: %w", err)
	}
	tempdir.Sweep()
	private, err := tempdir.New()
	if err != nil {
		return err
	}
	defer private.Remove()
	file, err := l.writeLaunchFile(private.Path)
	if err != nil {
		return fmt.Errorf("write the agent's command for tmux: %w", err)
	}
	window := tmux.Window{Name: opts.Name, Dir: l.command.Dir, Args: []string{self, LaunchCommand, file}, ServerEnv: blankCallerVariables()}
	if opts.InRepoSession {
		window.Session = tmuxSessionName(w.Repo.Root)
	}
	pane, err := tmux.Open(ctx, window)
	if err != nil {
		return err
	}
	l.update(ctx, w, func(a *roster.Agent) { a.Pane = pane })
	return l.watchStart(context.WithoutCancel(ctx), roster.Store{Common: w.Repo.Common})
}

// watch reads the agent's record until done reports true, the launch is over or the time is up.
func (l *Launch) watch(ctx context.Context, store roster.Store, limit time.Duration, done func(roster.Agent) bool) (inTime bool, err error) {
	return poll(ctx, limit, func() (finished bool, err error) {
		l.Agent, err = reload(store, l.Agent)
		return l.Agent.Launch.Over || done(l.Agent), err
	})
}

// watchStart waits until the agent has reported, has ended, or has run for startupPeriod.
func (l *Launch) watchStart(ctx context.Context, store roster.Store) error {
	started, err := l.watch(ctx, store, startPatience, func(a roster.Agent) bool { return a.Launch.Started })
	if err != nil {
		return err
	}
	if !started {
		return errors.New("its window did not run it")
	}
	if _, err := l.watch(ctx, store, startupPeriod(l.Agent.Launch), roster.Agent.HasReported); err != nil {
		return err
	}
	if l.FailedToStart() {
		return errors.New(l.Agent.Launch.Failure + " (start it outside tmux to see what it prints)")
	}
	return nil
}

var unsafeInSession = text.Regexp(`[^\w-]`)

// tmuxSessionName names a repository's tmux session. It adds a hash of the path, since two repositories may have folders of the same name.
func tmuxSessionName(root string) string {
	folder := unsafeInSession().ReplaceAllString(filepath.Base(root), "_")
	hash := crc32.ChecksumIEEE([]byte(root)) & 0xffff
	return fmt.Sprintf("%s-%04x", folder, hash)
}
