// Package workspace is a repository as one caller has opened it: its stores,
// its configuration, and where its worktrees go.
//
// Start reading at Find, which returns a Repository. Repository.Begin then returns
// the Workspace for one operation, which nearly every other package is given.
package workspace

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/activework/activework/internal/claims/board"
	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/keep/hold"
	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/config"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
)

// Log receives what an operation has to say while it runs. Its methods may be
// called from several goroutines.
type Log interface {
	Info(message string, hints ...problem.Hint)
	Warn(message string, hints ...problem.Hint)
	// Progress shows a passing remark in place of the previous one. An empty message clears it.
	Progress(message string)
	// Output returns a writer for a command's output, shown behind label.
	Output(label string) io.WriteCloser
}

// Options say who is calling, and from where.
type Options struct {
	// Dir is the absolute path that the caller works in.
	Dir string
	// ExplicitOwner is the owner that the caller named, or "".
	ExplicitOwner string
	// StartedByAgent is set if a coding agent may be among the ancestors of this process, and so be the caller.
	StartedByAgent bool
	// AgentSession is the id of the agent's session, or "". It finds the agent when a sandbox hides the agent's process.
	AgentSession string
	// ClaimPID is the value of --pid, or 0. Hooks inherit it as AW_CLAIM_PID.
	ClaimPID int
	// DefaultName stands in for a name that was left out.
	DefaultName string
	// Trusted lets the configuration's commands run without a trust record.
	Trusted bool
	Log     Log
	// StartReaper starts the upkeep of the repository at root, usually in another process.
	StartReaper func(ctx context.Context, root string) error
	// StartFiller starts a process that makes the missing spares. That process may run trustedPrepare.
	StartFiller func(root, trustedPrepare string) error
	// Patience is how long one holder may keep the repository's lock. The default is 30 s.
	Patience time.Duration
	// NetworkTimeout, if set, is how long any one use of the network may take.
	NetworkTimeout time.Duration
	// Reopening is set if Dir is the Root that an earlier command found.
	Reopening bool
	// OnStep, if set, is called between the steps that a crash can separate.
	OnStep func(name string)
}

// Repository is a repository that was found for a caller. It never changes, so
// any number of operations may begin from it at once.
type Repository struct {
	Options
	Repo  *git.Repo
	State state.Store
	// Owner is who the caller acts as: the explicit owner, or else user@host.
	Owner string
	// IsAgent is set if the caller works for a coding agent. Agent is the agent's process, or zero if that is not known.
	IsAgent bool
	Agent   occupancy.Identity
	// Husk is the removed worktree that the caller stands in, or "".
	Husk string
}

// Find finds the repository that contains opts.Dir.
func Find(ctx context.Context, opts Options) (*Repository, error) {
	if info, err := os.Stat(opts.Dir); err != nil || !info.IsDir() {
		return nil, problem.New(problem.Failed, problem.NoRepository, "there is no folder %s: change to a git repository", opts.Dir)
	}
	opts.Dir = disk.RealWithCase(opts.Dir)
	opts.Patience = cmp.Or(opts.Patience, 30*time.Second)
	husk, huskRepository := rescue.EnclosingHusk(opts.Dir)
	open := git.Open
	if husk != "" || opts.Reopening {
		open = git.Reopen
	}
	repo, err := open(ctx, cmp.Or(huskRepository, opts.Dir), git.Caller{})
	if err != nil {
		return nil, err
	}
	opts.ExplicitOwner = strings.TrimSpace(opts.ExplicitOwner) // The claims file keeps no blanks around a value.
	owner := opts.ExplicitOwner
	if owner == "" {
		owner = DefaultOwner()
	}
	found := &Repository{Options: opts, Repo: repo, State: state.NewStore(repo.Common), Owner: owner, Husk: husk}
	if !opts.StartedByAgent {
		return found, nil
	}
	if agent, known := found.State.CallingAgent(opts.AgentSession); known && cmp.Or(opts.ExplicitOwner, agent.Owner) == agent.Owner {
		return found.As(agent), nil
	}
	return found, nil
}

// As returns a copy of the repository in which the caller is this agent.
func (r Repository) As(agent state.Agent) *Repository {
	r.Owner = agent.Owner
	r.ExplicitOwner = agent.Owner
	r.IsAgent = true
	r.Agent = agent.Process
	return &r
}

// DefaultOwner returns user@host, the owner of a caller who has named no owner.
func DefaultOwner() string {
	name := cmp.Or(os.Getenv("USER"), "user")
	if account, err := user.Current(); err == nil {
		name = account.Username
	}
	return name + "@" + cmp.Or(occupancy.HostName(), "localhost")
}

// Workspace is a repository for the length of one operation.
type Workspace struct {
	Repository
	// ID is unique to the operation. The operation's git processes carry the ID, and
	// recovery uses it to stop them, so two operations must never share an ID.
	ID          string
	Config      config.Config
	Claims      claimfile.Store
	Holds       hold.Store
	Rescues     rescue.Store
	Checkpoints checkpoint.Store
	Journal     journal.Journal
	// placement is found on first use, and then stays the same for the operation.
	placement func() placement
}

// Begin starts an operation, under the configuration as it is now.
func (r *Repository) Begin(ctx context.Context) (*Workspace, error) {
	settings, err := r.loadConfig(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.checkFileNames(); err != nil {
		return nil, err
	}
	return r.begin(settings), nil
}

func (r Repository) begin(settings config.Config) *Workspace {
	id := state.NewID()
	var said sync.Map
	warnOnce := func(message string) {
		if _, repeated := said.LoadOrStore(message, true); !repeated {
			r.Log.Warn(message)
		}
	}
	r.Repo = r.Repo.CalledBy(git.Caller{ID: id, Warn: warnOnce})
	holds := hold.Store{Repo: r.Repo, State: r.State}
	w := &Workspace{
		Repository:  r,
		ID:          id,
		Config:      settings,
		Claims:      claimfile.NewStore(r.Repo, r.State.Dir),
		Holds:       holds,
		Checkpoints: checkpoint.Store{Repo: r.Repo, Holds: holds, ClaimsFiles: claimfile.FileNames, Step: r.OnStep},
		Rescues:     rescue.Store{Repo: r.Repo, Dir: r.State.Dir, Holds: holds, Disposable: settings.Disposable, Step: r.OnStep},
		Journal:     journal.New(r.State),
	}
	w.placement = sync.OnceValue(w.findPlacement)
	return w
}

// BeginAs starts another operation, for an explicit owner with a log of their own.
func (w *Workspace) BeginAs(owner string, log Log) *Workspace {
	other := w.Repository
	other.Owner = owner
	other.ExplicitOwner = owner
	other.Log = log
	return other.begin(w.Config)
}

// loadConfig reads the configuration file in the main checkout. A bare repository
// has no main checkout, so there it reads the copy that is committed at HEAD.
// A file in the bare repository's git directory wins over that copy.
func (r *Repository) loadConfig(ctx context.Context) (config.Config, error) {
	path := filepath.Join(r.Repo.Root, config.FileName)
	if !r.Repo.Bare || disk.Exists(path) {
		return config.Load(path)
	}
	data, err := r.Repo.CommittedFile(ctx, config.FileName)
	if err != nil {
		return config.Config{}, fmt.Errorf("read the committed %s: %w", config.FileName, err)
	}
	if data == nil {
		return config.Default(), r.checkCommittedNames(ctx)
	}
	return config.Parse("HEAD:"+config.FileName, data)
}

// Step marks a point between two steps that a crash can separate.
// Tests reproduce races and crashes at these points, through OnStep. The aw binary leaves OnStep unset.
func (w *Workspace) Step(name string) {
	if w.OnStep != nil {
		w.OnStep(name)
	}
}

// Retention is how long rescues, history, checkpoints and logs are kept.
func (w *Workspace) Retention() time.Duration {
	return time.Duration(w.Config.RescueDays) * 24 * time.Hour
}

// CallersGit returns a Git that runs in the caller's folder, so that HEAD means the HEAD of the caller's checkout.
func (w *Workspace) CallersGit() git.Git {
	if w.Husk != "" {
		return w.Repo.Git
	}
	return w.Repo.In(w.Dir)
}

// SharesClaims reports whether claims are shared with other clones.
func (w *Workspace) SharesClaims() bool { return w.Config.ClaimsRemote != "" }

// Board returns what this clone keeps about the shared claims.
func (w *Workspace) Board() board.Store {
	return board.Store{Dir: filepath.Join(w.State.Dir, "shared"), Source: w.Config.ClaimsRemote + " " + w.Config.ClaimsRef}
}
