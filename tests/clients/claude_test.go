//go:build clients && unix

package clients

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"
)

// claude is Claude Code, and the Messages API.
type claude struct{}

func (claude) name() string { return "claude" }

func (claude) command(_ *project, modelURL string) *exec.Cmd {
	// The package's own wrapper finds the binary without an install script.
	wrapper := npmPath("@anthropic-ai/claude-code/cli-wrapper.cjs")
	cmd := exec.Command("node", wrapper, "--print", "Work.", "--allowedTools=Bash,Write,ExitWorktree,mcp__activework", "--permission-mode=acceptEdits")
	cmd.Env = []string{
		"ANTHROPIC_API_KEY=dummy",
		"ANTHROPIC_BASE_URL=" + modelURL,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1",
		"CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS=30000", // A busy machine may need more than the usual 1.5 seconds.
	}
	return cmd
}

const claudeState = `{
	"hasCompletedOnboarding": true,
	"customApiKeyResponses": {"approved": ["dummy"]},
	"projects": {%q: {"hasTrustDialogAccepted": true}}
}`

func (c claude) interactive(p *project, modelURL string) *exec.Cmd {
	p.write(filepath.Join(p.home, ".claude.json"), fmt.Sprintf(claudeState, p.root))
	cmd := c.command(p, modelURL)
	cmd.Args = append(cmd.Args[:2], "--permission-mode=default")
	cmd.Env = append(cmd.Env, "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION=false")
	return cmd
}

func (c claude) risky(command string) toolCall { return c.shell(command) }

func (claude) endpoint() string { return "/v1/messages" }

func (claude) stream(id string, call *toolCall) string {
	block := `{"type": "text", "text": ""}`
	delta := `{"type": "text_delta", "text": "Done."}`
	stop := "end_turn"
	if call != nil {
		block = fmt.Sprintf(`{"type": "tool_use", "id": %q, "name": %q, "input": {}}`, id, call.name)
		delta = fmt.Sprintf(`{"type": "input_json_delta", "partial_json": %s}`, toJSON(toJSON(call.input)))
		stop = "tool_use"
	}
	const usage = `"usage": {"input_tokens": 1, "output_tokens": 1}`
	return event("message_start", fmt.Sprintf(`"message": {"id": "msg_%s", "type": "message", "role": "assistant", "model": "stand-in", "content": [], %s}`, id, usage)) +
		event("content_block_start", `"index": 0, "content_block": `+block) +
		event("content_block_delta", `"index": 0, "delta": `+delta) +
		event("content_block_stop", `"index": 0`) +
		event("message_delta", fmt.Sprintf(`"delta": {"stop_reason": %q}, %s`, stop, usage)) +
		event("message_stop", usage)
}

func (claude) create(path, content string) toolCall {
	return toolCall{name: "Write", input: toolInput{File: path, Content: content}}
}

func (claude) shell(command string) toolCall {
	return toolCall{name: "Bash", input: toolInput{Command: command}}
}

func (claude) server(tool, name string) toolCall {
	return toolCall{name: "mcp__activework__" + tool, input: toolInput{Name: name}}
}

func TestClaudeCreatesResumesAndRemovesAWorktree(t *testing.T) {
	t.Parallel()
	const sessionID = "11111111-2222-4333-8444-555555555555"
	c := claude{}
	p := newProject(t, "--claude", "--mcp")
	path := filepath.Join(p.root, "worktrees", "feature")

	talk := p.start(c, p.root, "--worktree=feature", "--session-id="+sessionID)
	wantText(t, p.owner("feature"), "claude-")
	talk.call(c.shell("echo draft > notes"))
	talk.finish()
	wantOwner(t, p, "feature", "")
	wantFile(t, filepath.Join(path, "notes"), "draft\n")

	talk = p.start(c, p.root, "--worktree=feature", "--resume="+sessionID)
	wantText(t, talk.call(c.shell("cat notes")), "draft")
	wantText(t, p.owner("feature"), "claude-")

	remove := toolCall{name: "ExitWorktree", input: toolInput{Action: "remove", Discard: true}}
	wantText(t, talk.call(remove), "could not remove it")
	wantFile(t, filepath.Join(path, "notes"), "draft\n")
	wantText(t, p.owner("feature"), "claude-")
	talk.finish()

	talk = p.start(c, p.root, "--worktree=empty")
	wantText(t, p.owner("empty"), "claude-")
	talk.call(remove)
	wantAbsent(t, filepath.Join(p.root, "worktrees", "empty", "README")) // The folder stays while the client stands in it.
	wantOwner(t, p, "empty", "")
	talk.finish()
}
