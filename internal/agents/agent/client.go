// Package agent knows the clients of coding agents: what their hooks are sent,
// what they expect back, and how to find a client's process.
//
// Start at Client: Claude, Codex and Gemini are described as data. Client.Read
// parses an event, and Event.Encode writes the reply. The package agenthook acts on the events.
package agent

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/text"
)

// Client is a program that runs a coding agent.
type Client struct {
	// Name is the client's command, and the word after "aw hook".
	Name string
	// Settings is the project's file that lists the client's hooks.
	Settings string
	// Hooks are the events that we ask the client to send.
	Hooks []Hook

	// editTools and shellTools name the tools that write files, and that run commands.
	editTools, shellTools []string
	// projectVar and pidVar name the variables with the folder that the client was started in, and with its process id.
	projectVar, pidVar string
	// envFileVar names the variable with the path of a file, from which the agent's commands get their environment.
	envFileVar string
	// markVar is set in the environment of the commands that the agent runs.
	markVar string
	// sessionVar gives those commands the session id. It is needed where a sandbox may hide the client's process.
	sessionVar string
	// sharedServer is the subcommand of a process that runs many agents at once, or "".
	sharedServer string
	// subagentWorktree matches the name of a worktree that the client made for a subagent. It may be nil.
	subagentWorktree func() *regexp.Regexp
	// tellsAfterEdit is set if only a hook that runs after the tool can say something to the model.
	tellsAfterEdit bool
	// needsTrustForHooks is set if a hook runs only once a person has trusted it.
	needsTrustForHooks bool
	// notifications says what each type of Notification event means. The other types mean nothing to us.
	notifications map[string]Kind

	// ResumeArg is the flag or subcommand that takes the id of a session to resume.
	ResumeArg string
	// interactiveArgs are given to every interactive run.
	interactiveArgs []string
	// promptFlag takes the first prompt. It is "" if the prompt is the last argument.
	promptFlag string
	// promptRacesResume is set if the client may send a first prompt before it has loaded the conversation to resume.
	promptRacesResume bool
	// settingsFlag and configFlag turn hooks on for one run, and are "" if the client has no such flag.
	// The first takes all settings as JSON, and the second takes one setting as TOML.
	settingsFlag, configFlag string
}

// Hook is one event of a client.
type Hook struct {
	// Event is the client's name for the event.
	Event string
	Kind  Kind
	// Matcher selects the tools that the event is sent for, or is "".
	Matcher string
	// OldMatcher is the narrower matcher that an earlier release wrote for the event, or "". "aw init" replaces it.
	OldMatcher string
}

// Kind is what an event means, whichever client sends it.
type Kind int

// The kinds of event.
const (
	Unknown Kind = iota
	WorktreeCreate
	WorktreeRemove
	SessionStart
	SessionEnd
	BeforeTool
	AfterTool
	TurnEnd
	// Prompt begins a turn.
	Prompt
	// Question is a dialog that asks for a permission or an answer.
	Question
	// TurnAborted is a turn that has ended by an error or by Esc. Unlike with TurnEnd, a hook cannot make the turn go on.
	TurnAborted
	// StillAsking and StillIdle are reminders that a dialog is still open, or that the agent is still idle.
	StillAsking
	StillIdle
	// SubagentEnd is the end of a subagent's work.
	SubagentEnd
	// Notification appears only in Client.Hooks. Read replaces it with the kind for the notification's type.
	Notification
)

// ServerName is what our MCP server is called in a client's settings.
const ServerName = "activework"

// serverTools matches the tools of our MCP server. The hook before each call records the
// agent's folder for the server, since the agent may have moved after its last shell command.
const serverTools = "mcp__" + ServerName + "__.*"

// ClaudeLocalSettings is the file for the settings of Claude Code that are not meant to be committed.
const ClaudeLocalSettings = ".claude/settings.local.json"

// Claude is Claude Code.
var Claude = &Client{
	Name:     "claude",
	Settings: ".claude/settings.json",
	Hooks: []Hook{
		// Keep both worktree hooks. Without WorktreeRemove, Claude Code force-removes the worktree, past the guards.
		{Event: "WorktreeCreate", Kind: WorktreeCreate},
		{Event: "WorktreeRemove", Kind: WorktreeRemove},
		{Event: "SessionStart", Kind: SessionStart},
		{Event: "SessionEnd", Kind: SessionEnd},
		{Event: "PreToolUse", Kind: BeforeTool, Matcher: "^(Write|Edit|MultiEdit|NotebookEdit|Bash|" + serverTools + ")$"},
		{Event: "Stop", Kind: TurnEnd},
		{Event: "UserPromptSubmit", Kind: Prompt},
		{Event: "PostToolUse", Kind: AfterTool},
		{Event: "PostToolUseFailure", Kind: AfterTool},
		{Event: "PermissionRequest", Kind: Question},
		{Event: "Notification", Kind: Notification},
		{Event: "StopFailure", Kind: TurnAborted},
		{Event: "SubagentStop", Kind: SubagentEnd},
	},
	notifications: map[string]Kind{"permission_prompt": StillAsking, "elicitation_dialog": Question, "idle_prompt": StillIdle},
	ResumeArg:     "--resume",
	settingsFlag:  "--settings",

	editTools:  []string{"Write", "Edit", "MultiEdit", "NotebookEdit"},
	shellTools: []string{"Bash"},
	projectVar: "CLAUDE_PROJECT_DIR",
	pidVar:     "CLAUDE_PID",
	envFileVar: "CLAUDE_ENV_FILE",
	markVar:    "CLAUDE_CODE_SESSION_ID",

	subagentWorktree: text.Regexp(`agent-[0-9a-f]{8,}$`),
}

// Codex is the Codex CLI.
var Codex = &Client{
	Name:     "codex",
	Settings: ".codex/hooks.json",
	Hooks: []Hook{
		{Event: "SessionStart", Kind: SessionStart},
		{Event: "SessionEnd", Kind: SessionEnd},
		{Event: "PreToolUse", Kind: BeforeTool, Matcher: "^(apply_patch|Bash|" + serverTools + ")$"},
		{Event: "Stop", Kind: TurnEnd},
		{Event: "UserPromptSubmit", Kind: Prompt},
		{Event: "PostToolUse", Kind: AfterTool},
		{Event: "PermissionRequest", Kind: Question},
		{Event: "Interrupt", Kind: TurnAborted},
		{Event: "SubagentStop", Kind: SubagentEnd},
	},
	ResumeArg:  "resume",
	configFlag: "--config",
	// The shared server would hide the agent's process, and has another environment.
	interactiveArgs: []string{"--no-daemon"},

	editTools:    []string{"apply_patch"},
	shellTools:   []string{"Bash"},
	markVar:      "CODEX_THREAD_ID",
	sessionVar:   "CODEX_SESSION_ID",
	sharedServer: "app-server",

	needsTrustForHooks: true,
}

// Gemini is the Gemini CLI.
var Gemini = &Client{
	Name:     "gemini",
	Settings: ".gemini/settings.json",
	Hooks: []Hook{
		{Event: "SessionStart", Kind: SessionStart},
		{Event: "SessionEnd", Kind: SessionEnd},
		{Event: "BeforeTool", Kind: BeforeTool, Matcher: "^(write_file|replace|run_shell_command)$"},
		{Event: "AfterTool", Kind: AfterTool, OldMatcher: "^(write_file|replace)$"},
		{Event: "AfterAgent", Kind: TurnEnd},
		{Event: "BeforeAgent", Kind: Prompt},
		{Event: "Notification", Kind: Notification},
	},
	notifications: map[string]Kind{"ToolPermission": Question},
	ResumeArg:     "--resume",
	promptFlag:    "--prompt-interactive",

	promptRacesResume: true,

	editTools:      []string{"write_file", "replace"},
	shellTools:     []string{"run_shell_command"},
	projectVar:     "GEMINI_PROJECT_DIR",
	markVar:        "GEMINI_CLI",
	tellsAfterEdit: true,
}

// Clients lists every client that we know.
var Clients = []*Client{Claude, Codex, Gemini}

// Named returns the client with a name, or nil.
func Named(name string) *Client {
	for _, client := range Clients {
		if client.Name == name {
			return client
		}
	}
	return nil
}

// Command is the command line of our hook.
func (c *Client) Command() string { return "aw hook " + c.Name }

// SettingsEntry returns the JSON, on one line, that lists our hook under an event in the client's settings.
func (c *Client) SettingsEntry(hook Hook) string {
	matcher := ""
	if hook.Matcher != "" {
		matcher = fmt.Sprintf(`"matcher": %q, `, hook.Matcher)
	}
	return fmt.Sprintf(`{%s"hooks": [{"type": "command", "command": %q}]}`, matcher, c.Command())
}

var unsafeInOwner = text.Regexp(`[^\w.-]`)

// OwnerFor returns the owner that an agent gets if it is first seen in this session.
func (c *Client) OwnerFor(session string) string {
	return fmt.Sprintf("%s-%.100s", c.Name, unsafeInOwner().ReplaceAllString(session, "_"))
}

// IsSessionOwner reports whether an owner has the form that OwnerFor gives, which no two agents share.
func IsSessionOwner(owner string) bool {
	return slices.ContainsFunc(Clients, func(c *Client) bool { return strings.HasPrefix(owner, c.Name+"-") })
}

// IsSubagentWorktree reports whether a worktree has a subagent's name.
// A subagent shares its parent's session, so only the name tells them apart.
func (c *Client) IsSubagentWorktree(name string) bool {
	return c.subagentWorktree != nil && c.subagentWorktree().MatchString(name)
}
