//go:build clients && unix

package forges

import (
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/dev/repotest"
)

func TestAnAgentReadsFeedbackThroughMCP(t *testing.T) {
	t.Parallel()
	p := newProject(t, gitLab)
	dir, opened := p.propose("api")
	opened.checks = forge.Failing
	pushed := opened.head
	p.commit(dir, "more.txt", "More")

	p.mutex.Unlock()
	defer p.mutex.Lock()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: p.command(dir, "aw", "mcp")}, nil)
	repotest.Must(t, err)
	defer func() { _ = session.Close() }()
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "pr", Arguments: object{"feedback": true}})
	repotest.Must(t, err)
	repotest.Equal(t, "failed", result.IsError, false)
	repotest.Contains(t, string(encode(result.StructuredContent)), "--- FAIL: TestQuota")
	repotest.Equal(t, "remote branch", p.tip(upstream, "api"), pushed)
}
