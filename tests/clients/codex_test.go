//go:build clients && unix

package clients

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// codex is the Codex CLI, and the Responses API.
type codex struct {
	// sandbox is the value of --sandbox.
	sandbox string
}

func (codex) name() string { return "codex" }

const codexConfig = `model = "gpt-5.5"
model_provider = "stand-in"
check_for_update_on_startup = false

[model_providers.stand-in]
name = "stand-in"
base_url = "%s/v1"
env_key = "STAND_IN_KEY"

# As for a repository that is not in a temporary folder.
[sandbox_workspace_write]
exclude_slash_tmp = true

[analytics]
enabled = false

[features]
apps = false
plugins = false

# Nobody is there to approve each call.
[mcp_servers.activework]
command = "aw"
default_tools_approval_mode = "approve"

[projects.%q]
trust_level = "trusted"
`

func (c codex) command(p *project, modelURL string) *exec.Cmd {
	p.write(filepath.Join(p.home, ".codex", "config.toml"), fmt.Sprintf(codexConfig, modelURL, p.root))
	// A person trusts the hooks with /hooks. This flag is Codex's way for automation.
	cmd := exec.Command(npmPath(".bin/codex"), "exec", "--dangerously-bypass-hook-trust", "--sandbox="+c.sandbox, "Work.")
	cmd.Env = []string{"STAND_IN_KEY=dummy"}
	return cmd
}

func (c codex) interactive(p *project, modelURL string) *exec.Cmd {
	cmd := c.command(p, modelURL)
	// For a model that it knows, Codex first offers a newer one.
	cmd.Args = []string{cmd.Args[0], "--dangerously-bypass-hook-trust", "--sandbox=" + c.sandbox, "--ask-for-approval=on-request", "--model=stand-in"}
	return cmd
}

func (c codex) risky(command string) toolCall {
	call := c.shell(command)
	call.input.Permissions = "require_escalated"
	return call
}

func (codex) endpoint() string { return "/v1/responses" }

func (codex) stream(id string, call *toolCall) string {
	var item string
	switch {
	case call == nil:
		item = `{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}`
	case call.patch != "":
		item = fmt.Sprintf(`{"type": "custom_tool_call", "call_id": %q, "name": %q, "input": %s}`, id, call.name, toJSON(call.patch))
	case call.namespace != "":
		item = fmt.Sprintf(`{"type": "function_call", "call_id": %q, "namespace": %q, "name": %q, "arguments": %s}`, id, call.namespace, call.name, toJSON(toJSON(call.input)))
	default:
		item = fmt.Sprintf(`{"type": "function_call", "call_id": %q, "name": %q, "arguments": %s}`, id, call.name, toJSON(toJSON(call.input)))
	}
	response := fmt.Sprintf(`"response": {"id": %q}`, id)
	return event("response.created", response) +
		event("response.output_item.done", `"item": `+item) +
		event("response.completed", response)
}

func (codex) create(path, content string) toolCall {
	patch := fmt.Sprintf("*** Begin Patch\n*** Add File: %s\n+%s\n*** End Patch\n", path, strings.TrimSuffix(content, "\n"))
	return toolCall{name: "apply_patch", patch: patch}
}

func (codex) shell(command string) toolCall {
	return toolCall{name: "exec_command", input: toolInput{Cmd: command, Yield: 30000}}
}

func (codex) server(tool, name string) toolCall {
	return toolCall{namespace: "mcp__activework", name: tool, input: toolInput{Name: name}}
}

func TestCodexIsStillItselfInItsSandbox(t *testing.T) {
	t.Parallel()
	c := codex{sandbox: "workspace-write"}
	p := newProject(t, "--codex", "--mcp")
	p.aw("worktree", "theirs", "--owner=bob")
	mine := p.freeWorktree()
	talk := p.start(c, mine)
	if heard := talk.call(c.shell("echo draft > notes")); strings.Contains(heard, "bwrap:") {
		t.Skip("this system does not let Codex make its sandbox:\n" + heard)
	}

	wantText(t, talk.call(c.shell("aw check notes; echo exit=$?")), "exit=0")
	wantText(t, talk.call(c.shell("aw check ../theirs/notes; echo exit=$?")), "exit=3", "bob")
	wantText(t, talk.call(c.shell("aw claim more")), "use the tools of aw mcp")
	talk.call(c.server("claim", "more"))
	wantOwner(t, p, "more", p.owner("mine"))

	inParent := c.shell("rm -r theirs")
	inParent.input.Workdir = filepath.Dir(mine)
	wantText(t, talk.call(inParent), "bob has claimed")

	talk.call(c.shell("rm notes"))
	wantAbsent(t, filepath.Join(mine, "notes"))
	elsewhere := c.shell("ls")
	elsewhere.input.Workdir = p.root
	talk.call(elsewhere) // That does not move the agent, so undo still means its own worktree.
	talk.call(c.server("undo", ""))
	wantFile(t, filepath.Join(mine, "notes"), "draft\n")
	talk.finish()
}
