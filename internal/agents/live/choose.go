package live

import (
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/shell"
	"github.com/activework/activework/internal/worktree/hook"
)

// Program is what runs as the agent: a named client, or else a shell command.
type Program struct {
	Client  *agent.Client
	Command string
	// Args are the extra arguments that the configuration gives the client.
	Args []string
	// Resume is the id of the conversation to resume, or "".
	Resume string
	// EarlierPrompt is the prompt that the same shell command had in its last run, or "".
	EarlierPrompt string
}

// Choice is what the caller has said about the agent to start.
type Choice struct {
	// Agent is a client's name or a shell command, or "" for the default.
	Agent string
	// Fresh begins a new conversation, instead of going on with the earlier agent's.
	Fresh bool
}

// Choose decides what to start in the worktree with a name.
// Earlier is the agent that the worktree had before, or nil.
func Choose(w *workspace.Workspace, name string, choice Choice, earlier *roster.Agent) (Program, error) {
	chosen, err := chooseClientOrCommand(w, name, choice.Agent, earlier)
	if err != nil {
		return Program{}, err
	}
	if choice.Fresh {
		earlier = nil
	}
	client := agent.Named(chosen)
	if client == nil {
		return shellProgram(chosen, earlier)
	}
	if !shell.Installed(client.Name) {
		return Program{}, problem.New(problem.Failed, problem.LaunchFailed, "%s was not found on PATH: install it, or choose another --agent", client.Name)
	}
	args, err := hook.ArgumentsFor(w, client.Name)
	if err != nil {
		return Program{}, err
	}
	program := Program{Client: client, Args: args}
	if earlier != nil && earlier.Client == client.Name {
		program.Resume = earlier.Conversation
	}
	return program, nil
}

// shellProgram returns the program for a shell command. Earlier may be nil.
func shellProgram(command string, earlier *roster.Agent) (Program, error) {
	if client := clientRunBy(command); client != nil && !strings.Contains(command, "AW_PROMPT") {
		return Program{}, problem.New(problem.Usage, problem.BadUsage,
			`%q would run as a shell command, and get no prompt: use --agent=%s, and put its arguments under agent_args in .activework.yaml, or pass "$AW_PROMPT" yourself`,
			command, client.Name)
	}
	program := Program{Command: command}
	if earlier != nil && earlier.Launch.Command == command {
		program.EarlierPrompt = earlier.Launch.ShellPrompt
	}
	return program, nil
}

// clientRunBy returns the client that a shell command begins with, or nil. It skips assignments such as "DEBUG=1".
func clientRunBy(command string) *agent.Client {
	for word := range strings.FieldsSeq(command) {
		if !strings.Contains(word, "=") {
			return agent.Named(filepath.Base(word))
		}
	}
	return nil
}

// chooseClientOrCommand returns the name of a client, or a shell command.
func chooseClientOrCommand(w *workspace.Workspace, name, agentFlag string, earlier *roster.Agent) (string, error) {
	switch {
	case agentFlag != "":
		return agentFlag, nil
	case earlier != nil && earlier.Launch.Command != "":
		return earlier.Launch.Command, nil
	case earlier != nil && earlier.Client != "":
		return earlier.Client, nil
	case agent.Named(w.Config.Commands.Agent) != nil:
		return hook.Command(w, hook.Agent, "")
	}
	installed := view.Select(agent.Clients, func(client *agent.Client) bool { return shell.Installed(client.Name) })
	if len(installed) == 1 {
		return installed[0].Name, nil
	}
	if len(installed) == 0 {
		return "", problem.New(problem.Usage, problem.NoAgent, "none of claude, codex and gemini is on PATH: install one, or give a command with --agent")
	}
	var flags []string
	for _, client := range installed {
		flags = append(flags, "--agent="+client.Name)
	}
	return "", problem.New(problem.Usage, problem.NoAgent, "several agents could work on %s: add %s", name, strings.Join(flags, " or "))
}

// hookArgs returns the arguments that give a client our hooks, unless its settings have them.
// If the client takes no such arguments, it warns and says what to run.
func hookArgs(w *workspace.Workspace, client *agent.Client, tree *view.Tree) []string {
	const consequence = ", so its state will not show and it will get no messages"
	if !shell.Installed("aw") {
		w.Log.Warn("aw is not on PATH for the hooks of " + client.Name + consequence)
	}
	if client.NeedsTrustForHooks() {
		w.Log.Info(client.Name + " runs our hooks only once you have trusted them, with /hooks")
	}
	if client.IsSetUpIn(tree.Path) {
		return nil
	}
	args := client.HookArgs()
	if len(args) == 0 {
		w.Log.Warn(client.Name+" lacks our hooks in this worktree"+consequence,
			problem.Run("add them, and commit "+client.Settings, "init", "--"+client.Name))
	}
	return args
}
