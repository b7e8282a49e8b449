package agenthook

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

func TestOnlyRepairsAreAllowedWhileTheClaimsCannotBeRead(t *testing.T) {
	t.Parallel()
	root := disk.Real(t.TempDir())
	opened := &workspace.Repository{Repo: &git.Repo{Root: root}}
	damaged := errors.New("damaged")
	for _, c := range []struct {
		name       string
		repo       *workspace.Repository
		kind       agent.Kind
		files      []string
		wantDenied bool
	}{
		{"a source file", opened, agent.BeforeTool, []string{"main.go"}, true},
		{"both files that may be the cause", opened, agent.BeforeTool, []string{"active-work.yaml", ".activework.yaml"}, false},
		{"a repair and another file", opened, agent.BeforeTool, []string{"active-work.yaml", "main.go"}, true},
		{"a worktree's copy", opened, agent.BeforeTool, []string{"worktrees/w/active-work.yaml"}, true},
		{"a repository that did not open", nil, agent.BeforeTool, []string{"active-work.yaml"}, true},
		{"an edit that is over", opened, agent.AfterTool, []string{"main.go"}, false},
	} {
		var files []string
		for _, file := range c.files {
			files = append(files, filepath.Join(root, file))
		}
		h := new(handler)
		h.Kind = c.kind
		h.denyUnlessRepair(c.repo, files, damaged)
		if errors.Is(h.reply.Denial, damaged) != c.wantDenied {
			t.Errorf("%s: the denial is %v", c.name, h.reply.Denial)
		}
	}
}
