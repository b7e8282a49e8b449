//go:build clients && unix

package clients

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// mcpReport is what testdata/mcp-client.cjs prints.
type mcpReport struct {
	Tools   []string
	Results []struct {
		IsError           bool
		StructuredContent json.RawMessage
	}
}

func TestAnIndependentMCPClientCanUseTheTools(t *testing.T) {
	t.Parallel()
	p := newProject(t, "--mcp")
	p.aw("worktree", "theirs", "--owner=bob", "--files=login/**")
	p.env = append(p.env, "NODE_PATH="+npmPath("."))
	calls := []struct {
		tool, arguments string
		refused         bool
		want            string
	}{
		{tool: "worktree", arguments: `{"name": "mine"}`, want: `"created":true`},
		{tool: "claim", arguments: `{"name": "mine", "task": "Fix it"}`, want: `"owner":"mcp-`},
		{tool: "status", arguments: `{}`, want: `"task":"Fix it"`},
		{tool: "check", arguments: `{"paths": ["login/x"]}`, refused: true, want: `"reason":"claimed_files"`},
		{tool: "conflicts", arguments: `{}`, want: `"conflicts":[]`},
		{tool: "checkpoint", arguments: `{"name": "mine", "message": "Before"}`, want: `"created":true`},
		{tool: "undo", arguments: `{"name": "mine", "list": true}`, want: `Before`},
		{tool: "release", arguments: `{"name": "theirs"}`, refused: true, want: `bob`},
		{tool: "release", arguments: `{"name": "theirs", "force": true}`, refused: true},
		{tool: "release_and_cleanup", arguments: `{"name": "mine"}`, want: `"released":["mine"]`},
	}
	here, err := os.Getwd()
	must(t, err)
	args := []string{filepath.Join(here, "testdata", "mcp-client.cjs")}
	for _, call := range calls {
		args = append(args, call.tool, call.arguments)
	}

	var report mcpReport
	must(t, json.Unmarshal([]byte(p.run("node", args...)), &report))
	for i, call := range calls {
		result := report.Results[i]
		t.Run(fmt.Sprint(i, " ", call.tool), func(t *testing.T) {
			if !slices.Contains(report.Tools, call.tool) {
				t.Errorf("it is not among %q", report.Tools)
			}
			if result.IsError != call.refused {
				t.Errorf("isError is %t: %s", result.IsError, result.StructuredContent)
			}
			wantText(t, string(result.StructuredContent), call.want)
		})
	}
	wantOwner(t, p, "theirs", "bob")
	wantAbsent(t, filepath.Join(p.root, "worktrees", "mine"))
}
