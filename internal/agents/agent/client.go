// Package agent knows the clients of coding agents: what their hooks are sent,
// what they expect back, and which process each one is.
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
	// Name is its command, and the word after "aw hook".
	Name string
	// Settings is the project's file that lists its hooks.
	Settings string
	// Hooks are the events that we ask it for.
	Hooks []Hook

	// editTools and shellTools name the tools that write files, and that run commands.
	editTools, shellTools []string
	// projectVar holds the folder that it was started in, and pidVar its process id.
	projectVar, pidVar string
	// envFileVar names a file from which its commands get their variables.
	envFileVar string
	// markVar is set in the environment of the commands that its agent runs.
	markVar string
	// sessionVar gives those commands the session id, if they may be unable to see the client's process.
	sessionVar string
	// sharedServer is the subcommand of a process that runs many agents at once, or "".
	sharedServer string
	// subagentWorktree matches the names that it gives the worktrees of subagents, or is nil.
	subagentWorktree func() *regexp.Regexp
	// tellsAfterEdit is set if the model hears nothing from a hook that comes before a tool.
	tellsAfterEdit bool
}

// Hook is one event of a client.
type Hook struct {
	// Event is the client's name for it.
	Event string
	Kind  Kind
	// Matcher selects the tools that it is sent for, or is "".
	Matcher string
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
)

// ServerName is what our MCP server is called in a client's settings.
const ServerName = "activework"

// serverTools matches that server's tools. The hook before each call notes where the agent
// is, which need not be where its last command ran.
const serverTools = "mcp__" + ServerName + "__.*"

// ClaudeLocalSettings is the file for the settings of Claude Code that are not meant to be committed.
const ClaudeLocalSettings = ".claude/settings.local.json"

// Claude is Claude Code.
var Claude = &Client{
	Name:     "claude",
	Settings: ".claude/settings.json",
	Hooks: []Hook{
		{Event: "WorktreeCreate", Kind: WorktreeCreate},
		{Event: "WorktreeRemove", Kind: WorktreeRemove},
		{Event: "SessionStart", Kind: SessionStart},
		{Event: "SessionEnd", Kind: SessionEnd},
		{Event: "PreToolUse", Kind: BeforeTool, Matcher: "^(Write|Edit|MultiEdit|NotebookEdit|Bash|" + serverTools + ")$"},
		{Event: "Stop", Kind: TurnEnd},
	},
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
	},
	editTools:    []string{"apply_patch"},
	shellTools:   []string{"Bash"},
	markVar:      "CODEX_THREAD_ID",
	sessionVar:   "CODEX_SESSION_ID",
	sharedServer: "app-server",
}

// Gemini is the Gemini CLI.
var Gemini = &Client{
	Name:     "gemini",
	Settings: ".gemini/settings.json",
	Hooks: []Hook{
		{Event: "SessionStart", Kind: SessionStart},
		{Event: "SessionEnd", Kind: SessionEnd},
		{Event: "BeforeTool", Kind: BeforeTool, Matcher: "^(write_file|replace|run_shell_command)$"},
		{Event: "AfterTool", Kind: AfterTool, Matcher: "^(write_file|replace)$"},
		{Event: "AfterAgent", Kind: TurnEnd},
	},
	editTools:      []string{"write_file", "replace"},
	shellTools:     []string{"run_shell_command"},
	projectVar:     "GEMINI_PROJECT_DIR",
	markVar:        "GEMINI_CLI",
	tellsAfterEdit: true,
}

// Clients lists them all.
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

// IsSubagentsWorktree reports whether the client has named a worktree for a subagent, whose events come under its parent's session.
func (c *Client) IsSubagentsWorktree(name string) bool {
	return c.subagentWorktree != nil && c.subagentWorktree().MatchString(name)
}
