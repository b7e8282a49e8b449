//go:build unix

package tui

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/exp/teatest/v2"

	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/front/cli"
)

const me = "me@laptop"

// fixture is a real repository.
type fixture struct {
	*repotest.Repo
	t *testing.T
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	t.Parallel()
	return fixture{Repo: repotest.New(t), t: t}
}

func (f fixture) as(owner string) *app.Session {
	f.t.Helper()
	session, err := app.Open(f.t.Context(), app.Options{Options: f.Options(owner)})
	repotest.Must(f.t, err)
	return session
}

// worktree makes one, and runs a script in it.
func (f fixture) worktree(name, owner, task, script string) {
	f.t.Helper()
	req := app.WorktreeRequest{Name: name}
	req.Claim.Task = task
	_, err := f.as(owner).Worktree(f.t.Context(), req)
	repotest.Must(f.t, err)
	f.Run("cd worktrees/" + name + "\n" + script)
}

// claim makes one that has no worktree.
func (f fixture) claim(name, owner, task string) {
	f.t.Helper()
	_, err := f.as(owner).Claim(f.t.Context(), name, app.ClaimRequest{Task: task})
	repotest.Must(f.t, err)
}

// quickPace keeps the tests from waiting. Its pauses ignore the processor time, which the parallel tests share.
var quickPace = pace{tick: 50 * time.Millisecond, minIdlePause: 400 * time.Millisecond, minPanePause: 400 * time.Millisecond}

func (f fixture) model() *model {
	m := newModel(f.t.Context(), cli.Screen{Session: f.as(me), CheckpointEvery: time.Hour})
	m.watch.pace = quickPace
	return m
}

// watched is a model that keeps its last view, since a terminal gets only the differences between views.
type watched struct {
	*model
	last *atomic.Pointer[string]
}

func (w watched) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	_, cmd := w.model.Update(msg)
	view := w.View().Content
	w.last.Store(&view)
	return w, cmd
}

// user is someone at a running view.
type user struct {
	*teatest.TestModel
	t     *testing.T
	shown watched
}

func (f fixture) open() *user { return f.show(f.model()) }

func (f fixture) show(m *model) *user {
	shown := watched{model: m, last: new(atomic.Pointer[string])}
	shown.last.Store(new(string))
	u := &user{TestModel: teatest.NewTestModel(f.t, shown, teatest.WithInitialTermSize(80, 24)), t: f.t, shown: shown}
	f.t.Cleanup(u.leave)
	return u
}

// leave ends the view, after which its model may be read.
func (u *user) leave() {
	u.GetProgram().Quit()
	u.GetProgram().Wait()
	u.shown.jobs.stop()
}

func (u *user) press(code rune) { u.Send(tea.KeyPressMsg{Code: code}) }

func (u *user) control(letter rune) { u.Send(tea.KeyPressMsg{Code: letter, Mod: tea.ModCtrl}) }

// sees waits for a screen with all of these texts, whatever the spacing, and returns it.
func (u *user) sees(texts ...string) string {
	u.t.Helper()
	return u.waitFor(strings.Join(texts, " | "), func(screen string) bool {
		squeezed := strings.Join(strings.Fields(screen), " ")
		for _, text := range texts {
			if !strings.Contains(squeezed, text) {
				return false
			}
		}
		return true
	})
}

func (u *user) waitFor(what string, done func(screen string) bool) string {
	u.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		screen := *u.shown.last.Load()
		if done(screen) {
			return screen
		}
		if time.Now().After(deadline) {
			u.t.Fatalf("gave up waiting for %s on:\n%s", what, screen)
		}
	}
}
