package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/record"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/sys/tmux"
)

// A window of tmux has the server's environment, and not the caller's. Tmux also limits the size of a command,
// and interprets parts of it. So the window runs LaunchCommand, which reads all that from a private file and deletes it.

var orderFormat = record.Format[order]{Version: 1, Mode: 0o600, Volatile: true}

// terminalVariables describe the terminal, so the window keeps its own.
var terminalVariables = []string{"TMUX", "TMUX_PANE", "TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLUMNS", "LINES"}

// startPatience is how long a new window may take to run the agent.
const startPatience = 20 * time.Second

// OpenWindow runs the agent in a new window of tmux: in the repository's own session, or else in the caller's.
func (l *Launch) OpenWindow(ctx context.Context, w *workspace.Workspace, name string, ownSession bool) error {
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("find this program: %w", err)
	}
	file, err := l.writeOrder()
	if err != nil {
		return fmt.Errorf("write the agent's command for tmux: %w", err)
	}
	defer os.Remove(file)
	window := tmux.Window{Name: name, Dir: l.order.Dir, Args: []string{self, LaunchCommand, file}, ServerEnv: withoutCaller()}
	if ownSession {
		window.Session = sessionName(w.Repo.Root)
	}
	pane, err := tmux.Open(ctx, window)
	if err != nil {
		return err
	}
	l.update(ctx, w, func(a *roster.Agent) { a.Pane = pane })
	store := roster.Store{Common: w.Repo.Common}
	if err := l.watchStart(context.WithoutCancel(ctx), store); err != nil || !l.NeedsWaking() {
		return err
	}
	if err := l.wakeOnceLoaded(ctx, store); err != nil {
		w.Log.Warn("the agent gets its messages with its next prompt, since it was not woken: " + err.Error())
	}
	return nil
}

// loadPause is the time that a client gets to load a conversation, after it has reported its start.
const loadPause = time.Second

func (l *Launch) wakeOnceLoaded(ctx context.Context, store roster.Store) error {
	reported, err := l.watch(ctx, store, startPatience, roster.Agent.HasReported)
	if err != nil || !reported {
		return cmp.Or(err, errors.New("no hook has run"))
	}
	time.Sleep(loadPause)
	if err := wake(ctx, store, l.Agent); err != nil {
		return err
	}
	woken, err := l.watch(ctx, store, deliveryPatience, func(a roster.Agent) bool { return !a.HasWork() || a.InTurn })
	if err != nil || !woken {
		return cmp.Or(err, errors.New("it has not reacted"))
	}
	return nil
}

// watch reads the agent's record until done reports true, the launch is over or the time is up.
func (l *Launch) watch(ctx context.Context, store roster.Store, limit time.Duration, done func(roster.Agent) bool) (inTime bool, err error) {
	return poll(ctx, limit, func() (finished bool, err error) {
		l.Agent, err = reload(store, l.Agent)
		return l.Agent.Launch.Over || done(l.Agent), err
	})
}

func (l *Launch) writeOrder() (path string, err error) {
	whole := l.order
	whole.Env = slices.DeleteFunc(slices.Concat(git.Environ(), l.order.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(terminalVariables, name) || name == "PWD"
	})
	path = filepath.Join(l.Agent.Admin, "activework-launch.json")
	return path, errors.Join(disk.Remove(path), orderFormat.Save(path, whole))
}

// watchStart waits until the agent has reported, has ended, or has run for settleTime.
func (l *Launch) watchStart(ctx context.Context, store roster.Store) error {
	started, err := l.watch(ctx, store, startPatience, func(a roster.Agent) bool { return a.Launch.Started })
	if err != nil {
		return err
	}
	if !started {
		return errors.New("its window did not run it")
	}
	if _, err := l.watch(ctx, store, settleTime(l.Agent.Launch), roster.Agent.HasReported); err != nil {
		return err
	}
	if l.FailedToStart() {
		return errors.New(l.Agent.Launch.Failure + " (start it outside tmux to see what it prints)")
	}
	return nil
}

var unsafeInSession = text.Regexp(`[^\w-]`)

// sessionName names a repository's session. Two repositories may have folders of the same name.
func sessionName(root string) string {
	return fmt.Sprintf("%s-%04x", unsafeInSession().ReplaceAllString(filepath.Base(root), "_"), crc32.ChecksumIEEE([]byte(root))&0xffff)
}

// ReadLaunch takes over the launch that OpenWindow has written to a file. This process gets the caller's environment.
func ReadLaunch(file string) (*Launch, error) {
	run, found, err := orderFormat.Load(file)
	if err != nil {
		return nil, fmt.Errorf("read the agent's command: %w", err)
	}
	if !found || os.Remove(file) != nil {
		return nil, errors.New("the launch was given up")
	}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); !slices.Contains(terminalVariables, name) {
			_ = os.Unsetenv(name) // These fail only for a name that is not valid.
		}
	}
	for _, entry := range run.Env {
		// Stop ends the marked processes, and this one must live to record that.
		if name, value, _ := strings.Cut(entry, "="); name != launchVar {
			_ = os.Setenv(name, value)
		}
	}
	return &Launch{Agent: roster.Agent{ID: run.Record, Admin: run.Admin}, order: run}, nil
}

// TakeOver makes this process the one that is launching the agent, so that the agent's first hook finds its record.
func (l *Launch) TakeOver(ctx context.Context, w *workspace.Workspace) error {
	self, err := occupancy.Identify(os.Getpid())
	if err != nil {
		return fmt.Errorf("identify this process: %w", err)
	}
	l.Agent, err = roster.Store{Common: w.Repo.Common}.Update(ctx, l.Agent, func(a *roster.Agent) { a.Launch.Process = self })
	return err
}
