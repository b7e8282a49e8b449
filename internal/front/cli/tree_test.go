package cli

import (
	"strings"
	"testing"

	"github.com/activework/activework/internal/front/api"
)

func TestAStackIsDrawnAsATree(t *testing.T) {
	t.Parallel()
	var worktrees []api.WorktreeStatus
	for _, line := range []string{"api", "deep gap ui api", "docs api", "egg hen", "fix release", "hen egg", "ui api"} {
		words := strings.Fields(line)
		worktrees = append(worktrees, api.WorktreeStatus{Name: words[0], Branch: words[0], Ancestors: words[1:]})
	}
	var got strings.Builder
	for _, node := range asTree(worktrees) {
		got.WriteString(node.lines + node.Name + "\n")
	}
	if want := "api\n├─ docs\n└─ ui\n   └─ deep\nfix\nhen\negg\n"; got.String() != want {
		t.Errorf("got:\n%s", got.String())
	}
}
