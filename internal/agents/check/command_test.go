package check

import (
	"strings"
	"testing"
	"time"

	"github.com/activework/activework/internal/agents/cmdscan"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
)

func TestWhichWorktreesACommandRemoves(t *testing.T) {
	t.Parallel()
	ours := &view.Tree{Worktree: git.Worktree{Path: "/app/w/ours", Admin: "/app/.git/worktrees/ours"}}
	ours.SetRecord(state.Worktree{Created: time.Now()})
	plain := &view.Tree{Worktree: git.Worktree{Path: "/app/w/plain", Admin: "/app/.git/worktrees/plain"}}
	plain.SetRecord(state.Worktree{})
	v := &view.View{Trees: []*view.Tree{ours, plain}}

	for _, c := range []struct {
		command string
		dangers []Danger
		want    string
	}{
		{"rm -r w", removalsBelow(v, "/app/w"), "ours plain"},
		{"rm w/ours/.git", removalsBelow(v, "/app/w/ours/.git"), "ours"},
		{"rm -r .git/worktrees/plain", removalsBelow(v, "/app/.git/worktrees/plain"), "plain"},
		{"rm -r w/ours/src", removalsBelow(v, "/app/w/ours/src"), ""},
		{"rm -r w/our", removalsBelow(v, "/app/w/our"), ""},
		{"git clean -ffd", sweptBelow(v, "/app", cmdscan.Sweep), "plain"},
		{"git clean -ffdx", sweptBelow(v, "/app", cmdscan.SweepIgnored), "ours plain"},
		{"git -C w/ours clean -ffdx", sweptBelow(v, "/app/w/ours", cmdscan.SweepIgnored), ""},
	} {
		var removed []string
		for _, danger := range c.dangers {
			removed = append(removed, strings.TrimPrefix(danger.Tree.Path, "/app/w/"))
		}
		if got := strings.Join(removed, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.command, got, c.want)
		}
	}
}
