//go:build unix

package tui

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/front/app"
)

func TestRemovalAsksFirstAndOnlyYesRemoves(t *testing.T) {
	f := newFixture(t)
	f.worktree("login", me, "", "")
	u := f.open()
	u.sees("> login")
	u.control('x')
	u.sees("Remove login?", "Would remove")
	u.Send(tea.PasteMsg{Content: "y"})
	u.press(tea.KeyEnter)
	u.sees("> login")
	f.Expect("ls worktrees", "login")

	u.control('x')
	u.sees("Remove login?")
	u.Type("y")
	u.sees("Done", "Removed worktree worktrees/login")
	f.Expect("git branch --list login; test ! -e worktrees/login", "")
	u.press(tea.KeyEnter)
	u.sees("No worktrees")
}

func TestWorkThatAppearsAfterTheQuestionIsKept(t *testing.T) {
	f := newFixture(t)
	f.worktree("login", me, "", "")
	u := f.open()
	u.sees("> login")
	u.control('x')
	u.sees("Remove login?")
	f.Run("echo idea > worktrees/login/notes")
	u.Type("y")
	u.sees("Refused", "notes", "aw release-and-cleanup login --discard")
	f.Expect("cat worktrees/login/notes", "idea")
}

func TestAnotherOwnersWorktreeIsRefusedWithTheReason(t *testing.T) {
	f := newFixture(t)
	f.worktree("login", "agent-1", "Fix login", "")
	u := f.open()
	for _, c := range []struct {
		key      rune
		question string
	}{{'x', ""}, {'u', ""}, {'r', "Release the claim login?"}, {'s', "Sync login?"}} {
		u.sees("> login agent-1")
		u.control(c.key)
		if c.question != "" {
			u.sees(c.question)
			u.Type("y")
		}
		u.sees("Refused", "agent-1", "--force")
		u.Type("y") // That is no answer to a refusal.
	}
	u.control('t')
	u.sees("login has no task")
	f.Expect("grep -c 'owner: agent-1' active-work.yaml; ls worktrees", "1\nlogin")
}

func TestUndoGoesToTheCheckpointThatItAskedAbout(t *testing.T) {
	f := newFixture(t)
	save := func(script string) {
		f.Run(script)
		_, err := f.as(me).Checkpoint(t.Context(), app.CheckpointRequest{Name: "login"})
		repotest.Must(t, err)
	}
	f.worktree("login", me, "", "")
	save("echo first > worktrees/login/notes")
	f.Run("rm worktrees/login/notes")
	u := f.open()
	u.sees("> login")
	u.control('u')
	u.sees("Undo in login?", "notes")
	save("echo second > worktrees/login/notes")
	f.Run("echo third > worktrees/login/notes")
	u.Type("y")
	u.sees("Done", "take that back")
	f.Expect("cat worktrees/login/notes", "first")
}

func TestSyncAndRelease(t *testing.T) {
	f := newFixture(t)
	f.worktree("login", me, "", "")
	f.Run("git commit -q --allow-empty -m Later")
	u := f.open()
	u.sees("+0/-1")
	u.control('s')
	u.sees("Sync login?")
	u.Type("y")
	u.sees("Done", "login: updated")
	u.press(tea.KeyEnter)
	u.sees("+0/-0")
	u.control('r')
	u.sees("Release the claim login?")
	u.Type("y")
	u.sees("Released claim login")
	u.press(tea.KeyEnter)
	u.sees("> login unclaimed")
}

func TestARunningTaskShowsItsOutputAndCanBeStopped(t *testing.T) {
	f := newFixture(t)
	f.Run("echo 'Do it' > ../slow.md")
	req := app.WorkRequest{Specs: []string{f.Dir + "/../slow.md"}}
	req.Parallel = 1
	req.Agent = `printf 'old\r\033[31mthinking\033[m\n'; sleep 600`
	session := f.as(me)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = session.Work(t.Context(), req) // It fails, since it is stopped.
	}()
	t.Cleanup(func() { <-ended })

	u := f.open()
	u.sees("in_progress", "checkpoints output")
	u.press(tea.KeyLeft)
	if screen := u.sees("[output]", "thinking"); strings.Contains(screen, "31m") || strings.Contains(screen, "old") {
		t.Errorf("the output is not plain:\n%s", screen)
	}
	u.control('t')
	u.sees("Stop the task slow?")
	u.Type("y")
	u.sees("Done", "slow:", "stopped")
}
