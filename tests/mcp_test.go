//go:build unix

package tests

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// mcpClient is connected to an aw mcp in a sandbox.
type mcpClient struct {
	t       *testing.T
	session *sdk.ClientSession
}

// connect starts the server in a folder of the repository, with more variables.
func connect(t *testing.T, s *sandbox, dir string, env ...string) mcpClient {
	t.Helper()
	cmd := exec.Command("aw", "mcp")
	cmd.Dir = filepath.Join(s.repo, dir)
	cmd.Env = slices.Concat(s.env, env)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: cmd}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return mcpClient{t, session}
}

// expect calls a tool, and compares what a jq program makes of the result.
func (c mcpClient) expect(tool, arguments, program, want string) {
	c.t.Helper()
	result, err := c.session.CallTool(c.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		c.t.Fatal(err)
	}
	encoded, _ := json.Marshal(result)
	if got, err := jq(string(encoded), program); err != nil || got != want {
		c.t.Fatalf("%s %s: %s is %s, want %s (%v)\n%s", tool, arguments, program, got, want, err, encoded)
	}
}

func TestAnAgentWorksThroughMCP(t *testing.T) {
	s := parallel(t)
	s.run(`aw worktree theirs --owner bob --files 'api/**'`)
	c := connect(t, s, ".", "AW_OWNER=ann")

	c.expect("worktree", `{"name": "w", "task": "Fix it"}`, `.structuredContent.created`, `true`)
	c.expect("claim", `{"name": "w", "files": ["ui/**"]}`, `.structuredContent.claim | [.owner, .task]`, `["ann","Fix it"]`)
	c.expect("check", `{"paths": ["worktrees/w/api/x"]}`, `[.isError, .structuredContent.blocked[0].owner]`, `[true,"bob"]`)
	s.run(`echo mine > worktrees/w/new; echo theirs > worktrees/theirs/new`)
	c.expect("conflicts", `{}`, `.structuredContent.conflicts[0].files`, `["new"]`)
	c.expect("checkpoint", `{"name": "w"}`, `.structuredContent.checkpoints[0].created`, `true`)
	c.expect("release_and_cleanup", `{"name": "w"}`, `[.isError, (.structuredContent.error | .code, .hint != "")]`, `[true,"dirty",true]`)
	s.run(`rm worktrees/w/new`)
	c.expect("undo", `{"name": "w", "list": true}`, `.structuredContent.checkpoints | length`, `1`)
	c.expect("undo", `{"name": "w"}`, `.structuredContent.files`, `["new"]`)
	s.run(`rm worktrees/w/new`)
	c.expect("release", `{"name": ""}`, `.structuredContent.error.code`, `"bad_usage"`)
	c.expect("release_and_cleanup", `{"name": "w"}`, `.structuredContent.released`, `["w"]`)
	c.expect("status", `{}`, `[.structuredContent.worktrees[].name]`, `["theirs"]`)
}

func TestNoMCPToolCanForce(t *testing.T) {
	s := parallel(t)
	s.run(`aw worktree theirs --owner bob`)
	c := connect(t, s, "worktrees/theirs")

	for _, tool := range []string{"worktree", "claim", "release", "release_and_cleanup", "undo"} {
		c.expect(tool, `{"name": "theirs", "force": true}`, `[.isError, (.content[0].text | test("force"))]`, `[true,true]`)
		c.expect(tool, `{"name": "theirs"}`, `.isError`, `true`)
	}
	s.expect(`aw status --json | grep -c '"owner": "bob"'`, "2")
	s.run(`aw release-and-cleanup theirs --owner bob`) // The server does not stand in it.
	c.expect("undo", `{}`, `.structuredContent.error.code`, `"ambiguous"`)
}

func TestTheMCPServerIsTheSameOwnerAsTheHooks(t *testing.T) {
	s := parallel(t)
	s.run(fmt.Sprintf(`aw worktree w; aw release w
		CLAUDE_PID=%d claude-sends first "$PWD/worktrees/w" SessionStart source startup`, os.Getpid()))
	c := connect(t, s, ".", "CLAUDE_CODE_SESSION_ID=after-a-clear")
	c.expect("claim", `{"task": "Here"}`, `.structuredContent.claim | [.cc_id, .owner]`, `["w","claude-first"]`)
}

func TestTheMCPServerActsAsTheSessionThatCodexNames(t *testing.T) {
	s := parallel(t)
	c := connect(t, s, ".")
	for _, id := range []string{"first", "second"} {
		meta := sdk.Meta{"sessionId": id, "x-codex-turn-metadata": struct{}{}}
		arguments := json.RawMessage(`{"name": "` + id + `"}`)
		if _, err := c.session.CallTool(t.Context(), &sdk.CallToolParams{Meta: meta, Name: "claim", Arguments: arguments}); err != nil {
			t.Fatal(err)
		}
	}
	c.expect("status", `{}`, `[.structuredContent.claims[].owner]`, `["codex-first","codex-second"]`)
}

func TestMalformedMCPInputIsExplained(t *testing.T) {
	s := parallel(t)
	for input, want := range map[string]string{
		`echo '{"jsonrpc": oops}'`:                                "invalid character",
		`printf '{"a": "'; head -c 5000000 /dev/zero | tr '\0' x`: "maximum line length",
	} {
		if r := s.exits(1, "("+input+") | aw mcp"); !strings.Contains(r.stderr, want) {
			t.Errorf("%s: got %s", input, r)
		}
	}
	s.expect(`git status --short --ignored; ls .git | grep -c activework || true`, "0")
}

func TestOneAgentSendsAnotherAMessage(t *testing.T) {
	s := parallel(t)
	client := s.run(`sleep 600 > /dev/null 2>&1 & echo $!`)
	hook := "CLAUDE_PID=" + client + ` claude-sends s "$PWD/worktrees/theirs" PostToolUse tool_name Read`
	s.run("aw worktree mine; aw worktree theirs; " + hook)
	c := connect(t, s, "worktrees/mine", "AW_OWNER=ann")
	c.expect("send", `{"name": "theirs", "text": "Release a.go"}`, `[.structuredContent.sent[] | .name, .status]`, `["theirs","queued"]`)
	s.expect(hook+` | grep -c 'from ann in the worktree mine:.nRelease a.go'`, "1")
}
