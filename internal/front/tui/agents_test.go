//go:build unix

package tui

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/sys/occupancy"
)

func TestAnAgentsStateShowsBetweenSurveysAndItGetsAMessage(t *testing.T) {
	f := newFixture(t)
	f.worktree("first", me, "", "")
	f.worktree("login", me, "", "")
	self, err := occupancy.Identify(os.Getppid())
	repotest.Must(t, err)
	store := roster.Store{Common: filepath.Join(f.as(me).Root(), ".git")}
	record := roster.Agent{Admin: filepath.Join(store.Common, "worktrees", "login"), Client: "codex", Session: "s", Process: self, InTurn: true}
	record, err = store.Add(t.Context(), record, nil)
	repotest.Must(t, err)

	m := f.model()
	m.watch.pace.minIdlePause = time.Hour
	u := f.show(m)
	u.sees("> login working", "^E message")
	_, err = store.Update(t.Context(), record, func(a *roster.Agent) { a.Asking = []roster.Question{{}} })
	repotest.Must(t, err)
	u.sees("> login waiting")

	u.control('g')
	u.sees("not in tmux")
	u.press(tea.KeyEnter)
	u.control('e')
	u.Type("Use yarn")
	u.Send(tea.PasteMsg{Content: ":\rone\r\ntwo"})
	u.press(tea.KeyEnter)
	u.sees("Queued for login")
	record, err = store.Reload(record)
	repotest.Must(t, err)
	repotest.Equal(t, "the message", record.Inbox[0].Text, "Use yarn:\none\ntwo")
}
