package live

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/shell"
)

// Launch is an agent that has a record, and is ready to run.
type Launch struct {
	Agent roster.Agent
	order order
}

// order is what a process needs to run the agent. It may be written to a file.
type order struct {
	Admin  string   `json:"admin"`
	Record string   `json:"record"`
	Args   []string `json:"args"`
	Dir    string   `json:"dir"`
	Env    []string `json:"env"`
}

// LaunchCommand is the hidden command that a new window of tmux runs. Its argument is the file for ReadLaunch.
const LaunchCommand = "__activework-launch"

// ErrRunning means that another command has just started an agent in the same worktree.
var ErrRunning = errors.New("an agent is running there already")

// launchVar identifies the processes of one launch.
const launchVar = "AW_LAUNCH"

func markOf(launch roster.Launch) string { return launchVar + "=" + launch.ID }

func digestOf(prompt string) string {
	if prompt == "" {
		return ""
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(prompt)))
}

// WasStartedWith reports whether an agent got this prompt from start.
func WasStartedWith(a roster.Agent, prompt string) bool { return a.Launch.Prompt == digestOf(prompt) }

// Request describes an agent to launch.
type Request struct {
	Tree    *view.Tree
	Site    view.Site
	Program Program
	// Prompt may be "". From is who has written it.
	Prompt, From string
}

// Plan records a new agent in a worktree.
func Plan(ctx context.Context, w *workspace.Workspace, req Request) (*Launch, error) {
	client := req.Program.Client
	added, prompt, err := req.record(ctx, roster.Store{Common: w.Repo.Common})
	if err != nil {
		return nil, err
	}

	site := req.Site
	site.Owner = w.ExplicitOwner // An explicit owner has more rights than the default one.
	site.Marks = []string{markOf(added.Launch)}
	run := order{Admin: added.Admin, Record: added.ID, Dir: site.Path, Env: slices.Concat(withoutCaller(), site.Env())}
	if client == nil {
		run.Args = shell.Words(req.Program.Command)
		run.Env = append(run.Env, "AW_PROMPT="+prompt)
	} else {
		extra := slices.Concat(hookArgs(w, client, req.Tree), req.Program.Args)
		run.Args = client.InteractiveArgs(agent.Interactive{Prompt: prompt, Resume: req.Program.Resume, Extra: extra})
	}
	return &Launch{Agent: added, order: run}, nil
}

// record adds the agent's record, and returns the prompt to start it with.
func (req Request) record(ctx context.Context, store roster.Store) (added roster.Agent, prompt string, err error) {
	self, err := occupancy.Identify(os.Getpid())
	if err != nil {
		return added, "", fmt.Errorf("identify this process: %w", err)
	}
	program := req.Program
	planned := roster.Agent{
		Admin: req.Tree.Admin, Conversation: program.Resume, InTurn: true,
		Launch: roster.Launch{ID: state.NewID(), Command: program.Command, Prompt: digestOf(req.Prompt), Process: self},
	}
	if program.Client != nil {
		planned.Client = program.Client.Name
		planned.HasEveryHook = len(program.Client.HookArgs()) > 0
	}
	if added, err = store.Add(ctx, planned, func(roster.Agent) bool { return true }); err != nil {
		return added, "", err
	}
	if added.Launch.ID != planned.Launch.ID {
		return added, "", ErrRunning
	}
	if program.Client == nil {
		return added, req.Prompt, nil
	}

	prompt = req.Prompt
	added, err = store.Update(ctx, added, func(a *roster.Agent) {
		switch {
		case program.Resume != "" && !program.Client.TakesPromptOnResume():
			if prompt != "" {
				a.Inbox = append(a.Inbox, roster.NewMessage(req.From, prompt))
			}
			prompt = ""
		case prompt == "" && a.HasWork():
			prompt = wakeLine
		}
		a.InTurn = prompt != ""
	})
	return added, prompt, err
}

// NeedsWaking reports whether the agent has messages to act on, which could not be its first prompt.
func (l *Launch) NeedsWaking() bool { return l.Agent.State() == roster.Idle && l.Agent.HasWork() }

// withoutCaller blanks the variables by which a new process would count as part of the agent or the task that calls.
func withoutCaller() []string {
	var blanks []string
	for _, name := range append(agent.SessionVariables(), launchVar, "AW_ATTEMPT", "AW_OWNER", "AW_PROMPT", "BRANCH") {
		if os.Getenv(name) != "" {
			blanks = append(blanks, name+"=")
		}
	}
	return blanks
}

// Terminal is where an agent runs.
type Terminal struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Run runs the agent in a terminal until it exits, and then takes a checkpoint. The error is the agent's own failure.
func (l *Launch) Run(ctx context.Context, w *workspace.Workspace, terminal Terminal) error {
	ctx = context.WithoutCancel(ctx) // Ctrl-C belongs to the agent.
	program := shell.Program{
		Args: l.order.Args, Dir: l.order.Dir, Env: l.order.Env,
		Stdin: terminal.Stdin, Stdout: terminal.Stdout, Stderr: terminal.Stderr,
	}
	failure := program.RunInteractive(func(pid int) {
		process, err := occupancy.Identify(pid)
		l.update(ctx, w, func(a *roster.Agent) {
			if err == nil { // Otherwise it has ended already.
				a.Launch.Process = process
				a.Launch.Started = true
			}
			if !a.HasReported() {
				a.Since = time.Now().UTC()
			}
		})
	})
	l.End(ctx, w, failure)
	if l.FailedToStart() {
		return failure
	}
	v, err := view.LoadWorktrees(ctx, w)
	if err == nil {
		err = saveWork(ctx, v, l.Agent, "the end of the agent's session")
	}
	if err != nil {
		w.Log.Warn(err.Error())
	}
	return failure
}

// End records that the launch is over. Failure may be nil.
func (l *Launch) End(ctx context.Context, w *workspace.Workspace, failure error) {
	l.update(context.WithoutCancel(ctx), w, func(a *roster.Agent) {
		exit, exited := errors.AsType[*shell.Exit](failure)
		// A signal is someone's doing, and a program that has reported or run for a while has started.
		neverStarted := !exited || !exit.Crashed() && !a.HasReported() && time.Since(a.Since) < settleTime(a.Launch)
		if failure != nil && neverStarted && !a.Launch.Over {
			a.Launch.Failure = failure.Error()
		}
		if exited && a.Launch.Failure != "" {
			a.Conversation = "" // The client may have lost it, and would then fail each time.
		}
		a.Launch.Over = true
		a.Since = time.Now().UTC()
	})
}

// settleTime is how long after its start the failure of a program counts as a failed launch.
func settleTime(launch roster.Launch) time.Duration {
	if launch.Command != "" {
		return time.Second / 2
	}
	return 3 * time.Second // A client takes longer to load.
}

// FailedToStart reports whether the program could not be run, or has failed before it did anything.
func (l *Launch) FailedToStart() bool { return l.Agent.Launch.Failure != "" }

// update changes the agent's record, unless a later agent has taken its place or its worktree is gone.
func (l *Launch) update(ctx context.Context, w *workspace.Workspace, change func(*roster.Agent)) {
	id := l.Agent.Launch.ID
	updated, err := roster.Store{Common: w.Repo.Common}.Update(ctx, l.Agent, func(a *roster.Agent) {
		if a.Launch.ID == id {
			change(a)
		}
	})
	switch {
	case errors.Is(err, roster.ErrGone) || err == nil && updated.Launch.ID != id:
		change(&l.Agent)
	case err != nil:
		w.Log.Warn(err.Error())
	default:
		l.Agent = updated
	}
}
