package live

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/shell"
)

// ErrRunning means that another command has just started an agent in the same worktree.
var ErrRunning = errors.New("an agent is running there already")

// Request describes an agent to launch.
type Request struct {
	Tree    *view.Tree
	Site    view.Site
	Program Program
	// Earlier is the agent that the worktree had before, or nil.
	Earlier *roster.Agent
	// Prompt may be "". From is who has written it.
	Prompt, From string
}

// Prepare records a new agent in a worktree, and works out the command that runs it.
func Prepare(ctx context.Context, w *workspace.Workspace, req Request) (*Launch, error) {
	req.Prompt = cmp.Or(req.Prompt, req.Program.EarlierPrompt)
	store := roster.Store{Common: w.Repo.Common}
	added, err := req.addRecord(ctx, store)
	if err != nil {
		return nil, err
	}

	site := req.Site
	site.Owner = w.ExplicitOwner // Pass on only an owner that was given, since naming the default owner would grant more rights.
	site.Marks = []string{added.Launch.Mark()}
	command := agentCommand{
		Admin:    added.Admin,
		RecordID: added.ID,
		LaunchID: added.Launch.ID,
		Dir:      site.Path,
		Env:      slices.Concat(blankCallerVariables(), site.Env()),
	}
	client := req.Program.Client
	if client == nil {
		command.Args = shell.ArgsFor(req.Program.Command)
		command.Env = append(command.Env, "AW_PROMPT="+req.Prompt)
		return &Launch{Agent: added, command: command, earlier: req.Earlier}, nil
	}

	var prompt string
	message := roster.NewMessage(req.From, req.Prompt)
	added, err = store.Update(ctx, added, func(a *roster.Agent) { prompt = req.planFirstTurn(a, message) })
	if err != nil {
		return nil, err
	}
	extra := slices.Concat(hookArgs(w, client, req.Tree), req.Program.Args)
	command.Args = client.InteractiveArgs(agent.Interactive{Prompt: prompt, Resume: req.Program.Resume, Extra: extra})
	return &Launch{Agent: added, command: command, earlier: req.Earlier, promptID: message.ID}, nil
}

// addRecord adds the agent's record. It fails with ErrRunning if any agent is running in the worktree.
func (req Request) addRecord(ctx context.Context, store roster.Store) (roster.Agent, error) {
	self, err := identifySelf()
	if err != nil {
		return roster.Agent{}, err
	}
	program := req.Program
	planned := roster.Agent{
		Admin:        req.Tree.Admin,
		Conversation: program.Resume,
		InTurn:       true,
		Launch:       roster.Launch{ID: state.NewID(), Command: program.Command, PromptDigest: digestOf(req.Prompt), Launcher: self, Process: self},
	}
	if program.Client == nil {
		planned.Launch.ShellPrompt = req.Prompt
	} else {
		planned.Client = program.Client.Name
		planned.HasEveryHook = len(program.Client.HookArgs()) > 0 && !program.Client.NeedsTrustForHooks()
	}
	anyAgent := func(roster.Agent) bool { return true }
	added, err := store.Add(ctx, planned, anyAgent)
	if err != nil {
		return roster.Agent{}, err
	}
	if added.Launch.ID != planned.Launch.ID {
		return roster.Agent{}, ErrRunning
	}
	return added, nil
}

// planFirstTurn returns the prompt for a client's command line, and updates the client's record to match.
// If the client cannot take the prompt there, the prompt goes in the inbox.
func (req Request) planFirstTurn(a *roster.Agent, asMessage roster.Message) string {
	prompt := req.Prompt
	switch {
	case req.Program.Resume != "" && !req.Program.Client.TakesPromptOnResume():
		if prompt != "" {
			a.Inbox = append(a.Inbox, asMessage)
		}
		prompt = ""
	case prompt == "" && a.HasMessageToActOn():
		prompt = wakeLine
	}
	a.InTurn = prompt != ""
	return prompt
}

func digestOf(prompt string) string {
	if prompt == "" {
		return ""
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(prompt)))
}

// WasStartedWith reports whether an agent got this prompt from "aw start".
func WasStartedWith(a roster.Agent, prompt string) bool {
	return a.Launch.PromptDigest == digestOf(prompt)
}
