// Package operations holds the operations on a repository's worktrees and
// claims. Each plans without side effects, rechecks under the repository's
// lock, acts, and reports what happened.
package operations

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/activework/activework/internal/claims"
	"github.com/activework/activework/internal/config"
	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/rescue"
	"github.com/activework/activework/internal/state"
)

// Log receives what an operation has to say while it runs. Its methods may be
// called from several goroutines.
type Log interface {
	Info(message string, hints ...problem.Hint)
	Warn(message string, hints ...problem.Hint)
	// Progress replaces a passing remark, which an empty one clears.
	Progress(message string)
	// Output returns a writer for a command's output, shown behind label.
	Output(label string) io.WriteCloser
}

// Options say who is calling, and from where.
type Options struct {
	// Dir is the absolute path that the caller works in.
	Dir string
	// Owner is the explicit owner, or "".
	Owner string
	// DefaultName stands in for a name that was left out.
	DefaultName string
	// Trusted lets the configuration's commands run without a trust record.
	Trusted bool
	Log     Log
	// Detach starts another process that calls Reap for this repository.
	Detach func(root string) error
	// Patience is how long one holder may keep the lock; the default is 30 s.
	Patience time.Duration
	// Step, if set, is called between the steps that a crash can separate.
	Step func(name string)
}

// Workspace is a repository, seen by one caller.
type Workspace struct {
	opts   Options
	log    Log
	repo   *git.Repo
	config config.Config
	state  state.Store
	claims claims.Store
	vault  rescue.Store
	intent state.Journal[intent]
	// id is unique to this command.
	id    string
	owner string
	// husk is the removed worktree that the caller stands in, or "".
	husk string
	// sweeping is set when the outcome will tell of what was tidied.
	sweeping bool
}

// Open finds the repository that holds opts.Dir.
func Open(ctx context.Context, opts Options) (*Workspace, error) {
	if info, err := os.Stat(opts.Dir); err != nil || !info.IsDir() {
		return nil, problem.New(problem.Failed, problem.NoRepository, "there is no folder %s: change to a git repository", opts.Dir)
	}
	opts.Dir, opts.Patience = disk.Real(opts.Dir), cmp.Or(opts.Patience, 30*time.Second)
	w := &Workspace{opts: opts, log: opts.Log, id: state.NewID(), owner: opts.Owner}
	if w.owner == "" {
		w.owner = defaultOwner()
	}
	var common string
	w.husk, common = rescue.EnclosingHusk(opts.Dir)
	var err error
	if w.repo, err = git.Open(ctx, cmp.Or(common, opts.Dir), git.Caller{ID: w.id}); err != nil {
		return nil, err
	}
	if w.config, err = w.loadConfig(ctx); err != nil {
		return nil, err
	}
	w.state = state.NewStore(w.repo.Common)
	w.claims = claims.NewStore(w.repo, w.state.Dir)
	w.vault = rescue.Store{Repo: w.repo, Dir: w.state.Dir, Disposable: w.config.Disposable, Step: opts.Step}
	w.intent = state.NewJournal[intent](w.state, "journal")
	return w, nil
}

// loadConfig reads the main checkout's file. A bare repository has none, so
// the committed copy stands in.
func (w *Workspace) loadConfig(ctx context.Context) (config.Config, error) {
	path := filepath.Join(w.repo.Root, config.FileName)
	if !w.repo.Bare || disk.Exists(path) {
		return config.Load(path)
	}
	data, err := w.repo.CommittedFile(ctx, config.FileName)
	if err != nil {
		return config.Config{}, err
	}
	return config.Parse("HEAD:"+config.FileName, data)
}

func defaultOwner() string {
	name := cmp.Or(os.Getenv("USER"), "user")
	if account, err := user.Current(); err == nil {
		name = account.Username
	}
	host, _ := os.Hostname()
	return name + "@" + cmp.Or(host, "localhost")
}

// As returns the same workspace for another explicit owner and log.
func (w *Workspace) As(owner string, log Log) *Workspace {
	other := *w
	other.owner, other.opts.Owner, other.log = owner, owner, log
	return &other
}

// Root is the main checkout, or the git directory of a bare repository.
func (w *Workspace) Root() string { return w.repo.Root }

// Bare reports whether the repository has no main checkout.
func (w *Workspace) Bare() bool { return w.repo.Bare }

// Dir is the real path that the caller works in.
func (w *Workspace) Dir() string { return w.opts.Dir }

// Owner is who the caller acts as.
func (w *Workspace) Owner() string { return w.owner }

// ExplicitOwner reports whether the caller named an owner.
func (w *Workspace) ExplicitOwner() bool { return w.opts.Owner != "" }

// State is the repository's state directory.
func (w *Workspace) State() state.Store { return w.state }

// Reap finishes the deletions that removals left to the background.
func (w *Workspace) Reap(ctx context.Context) error { return w.vault.Reap(ctx, rescue.ReapOptions{}) }

// Tidy finishes interrupted commands and clears vacant husks, as every change does.
func (w *Workspace) Tidy(ctx context.Context) error {
	return w.change(ctx, func(*tx) error { return nil })
}

func (w *Workspace) step(name string) {
	if w.opts.Step != nil {
		w.opts.Step(name)
	}
}

// inParallel calls do for each item, a few at a time.
func inParallel[T any](items []T, do func(T)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0) + 1)
	for _, item := range items {
		group.Go(func() error {
			do(item)
			return nil
		})
	}
	_ = group.Wait()
}

// alsoFailed adds the failure of a clean-up to the error that made it necessary.
func alsoFailed(err, cleanup error) error {
	if err == nil || cleanup == nil {
		return cmp.Or(err, cleanup)
	}
	return errors.Join(err, cleanup)
}

// standsIn reports whether this process is in dir, which with -C need not be Dir.
func (w *Workspace) standsIn(dir string) bool {
	cwd, err := os.Getwd()
	return err == nil && disk.Within(dir, disk.Real(cwd))
}
