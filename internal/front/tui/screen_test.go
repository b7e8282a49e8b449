//go:build unix

package tui

import (
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/sys/problem"
)

func TestItListsWorktreesAndLooseClaimsWithTheirConflicts(t *testing.T) {
	f := newFixture(t)
	f.worktree("login", "agent-1", "Fix login", "echo one > README; git commit -qam One")
	f.worktree("search", "agent-2", "Add search", "echo two > README")
	f.claim("docs", "agent-3", "Write docs")
	f.open().sees("> login agent-1", "clean +1/-0 search Fix login", "1 +0/-0 login Add search", "docs agent-3", "conflicts with search: README")
}

func TestItFollowsChangesAndKeepsTheCursorOnItsRow(t *testing.T) {
	f := newFixture(t)
	f.worktree("login", me, "", "")
	u := f.open()
	u.sees("> login", "clean")
	f.worktree("api", me, "", "")
	u.sees("> login", "2 of 2")
	f.Run("echo idea > worktrees/login/notes")
	u.sees("1 +0/-0", "+idea")
}

func TestTypingFiltersAndEnterChooses(t *testing.T) {
	f := newFixture(t)
	f.worktree("login", "agent-1", "", "")
	f.worktree("search", "agent-2", "Query the index", "")
	u := f.open()
	u.sees("1 of 2")
	u.Type("nothing")
	u.sees("Nothing matches")
	u.press(tea.KeyEnter)
	u.press(tea.KeyEscape)
	u.Type("query agentx")
	u.press(tea.KeyBackspace)
	u.sees("> search", "1 of 1")
	u.press(tea.KeyEnter)
	u.WaitFinished(t)
	if chosen := u.shown.chosen; chosen == nil || chosen.Path != f.Dir+"/worktrees/search" {
		t.Errorf("chose %+v", chosen)
	}
}

func TestThePaneShowsTheDiffTheLogAndTheCheckpoints(t *testing.T) {
	f := newFixture(t)
	f.worktree("login", me, "", "echo committed >> README; git commit -qam 'Add a line'; echo edited >> README; echo untracked > ./-; seq 50 > long")
	f.Run("echo later > trunk-only; git add trunk-only; git commit -qm 'On trunk'")
	_, err := f.as(me).Checkpoint(t.Context(), app.CheckpointRequest{Name: "login", Message: "a good state"})
	repotest.Must(t, err)
	const stampIndex = "ls -i .git/worktrees/login/index"
	before := f.Run("touch -t 200001010000 worktrees/login/.gitignore;" + stampIndex)
	u := f.open()
	if screen := u.sees("+committed +edited", "+untracked"); strings.Contains(screen, "trunk-only") || strings.Contains(screen, ".gitignore") {
		t.Errorf("the diff has more than the worktree's own work:\n%s", screen)
	}
	for range 5 {
		u.press(tea.KeyPgDown)
	}
	u.sees("+50")
	u.press(tea.KeyTab)
	if screen := u.sees("[log]", "Add a line"); strings.Contains(screen, "First") {
		t.Errorf("the log has trunk's commits:\n%s", screen)
	}
	u.press(tea.KeyTab)
	u.sees("[checkpoints]", "a good state")
	f.Expect(stampIndex, before)
}

func TestAStackedWorktreeIsComparedWithItsParent(t *testing.T) {
	f := newFixture(t)
	f.worktree("parent", me, "", "echo of-parent >> README; git commit -qam Parent")
	_, err := f.as(me).Worktree(t.Context(), app.WorktreeRequest{Name: "child", Base: "parent"})
	repotest.Must(t, err)
	f.Run("echo of-child >> worktrees/child/README")
	f.open().sees("parent: parent", "hello of-parent +of-child")
}

func TestNobodysTextReachesTheTerminalAsEscapeCodes(t *testing.T) {
	f := newFixture(t)
	const codes = "\x1b]0;title\a\x1b[2J\u009b1m\u202e\r"
	f.worktree("login", me, "", "echo 'in"+codes+"diff' > README; git commit -qam 'in"+codes+"log'; touch 'in"+codes+"name'")
	f.Run(`printf '%s\n' 'claims:' '  - {cc_id: "loose\e[2J", owner: "in\e[2Jowner", task: "in\e]0;title\atask"}' > active-work.yaml`)
	u := f.open()
	screens := u.sees("2J1mdiff", "2Jowner", "titletask")
	u.press(tea.KeyTab)
	screens += u.sees("[log]", "title")
	u.control('x')
	screens += u.sees("Refused", "title")
	u.press(tea.KeyEscape)
	u.Send(tea.PasteMsg{Content: codes})
	screens += u.sees("Filter:")
	if strings.ContainsFunc(screens, func(r rune) bool { return r != '\n' && (unicode.IsControl(r) || r == '\u202e') }) {
		t.Errorf("control characters in %q", screens)
	}
}

func TestEverySizeIsFilledExactly(t *testing.T) {
	f := newFixture(t)
	long := strings.Repeat("長い text ", 30)
	status := new(api.Status)
	for i := range 40 {
		status.Worktrees = append(status.Worktrees, api.WorktreeStatus{
			Name: strings.Repeat("w", i+1), LastActive: time.Now(), Next: long,
			Claim: &api.ClaimStatus{Claim: api.Claim{Owner: long, Task: long}},
			Pull:  &api.Pull{Number: 12, State: forge.Open, Checks: forge.Failing},
		})
	}
	m := f.model()
	m.painter.colour = true
	m.watch.status = status
	m.watch.conflicts = []api.Pair{{A: "w", B: "ww"}}
	m.updateRows()
	for _, size := range []area{{1, 1}, {39, 30}, {40, 10}, {80, 24}, {129, 11}, {130, 10}, {250, 70}} {
		m.Update(tea.WindowSizeMsg{Width: size.width, Height: size.height})
		for _, m.dialog = range []*dialog{{title: long, lines: []line{{long, red}}}, nil} {
			for _, m.cursor = range []int{0, 20, 39} {
				lines := m.paint()
				if len(lines) != size.height {
					t.Errorf("%v: %d lines", size, len(lines))
				}
				for _, painted := range lines {
					if ansi.StringWidth(painted) != size.width {
						t.Errorf("%v: a line is %d wide: %q", size, ansi.StringWidth(painted), painted)
					}
				}
			}
		}
		screen := m.View().Content
		if size.width >= 80 && (!strings.Contains(screen, "> www") || !strings.Contains(screen, "#12 f")) {
			t.Errorf("%v: the selected row or its pull request is missing:\n%s", size, screen)
		}
	}
}

func TestChangedWorktreesGetCheckpoints(t *testing.T) {
	f := newFixture(t)
	f.worktree("edited", "agent-1", "", "echo idea > notes")
	f.worktree("untouched", "agent-2", "", "")
	m := f.model()
	// Activity is known to the second, so the screen must open in a later second than the worktrees were made in.
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
	m.watch.savedAt = time.Now()
	m.watch.checkpointEvery = time.Millisecond
	u := f.show(m)
	u.sees("> edited")
	u.press(tea.KeyLeft)
	u.sees("[checkpoints]", "ago, ui:")
	u.leave()
	listing, err := f.as(me).Checkpoints(t.Context(), "untouched")
	repotest.Must(t, err)
	if len(listing.Checkpoints) > 0 {
		t.Errorf("an untouched worktree has %v", listing.Checkpoints)
	}
}

func TestAFailureToReadIsShownUntilItIsOver(t *testing.T) {
	f := newFixture(t)
	f.worktree("login", me, "", "")
	u := f.open()
	u.sees("> login")
	f.Run("echo 'unknown: 1' > .activework.yaml")
	u.sees("out of date:", "> login")

	second := f.open()
	second.WaitFinished(t)
	if !problem.Is(second.shown.failure, problem.BadConfig) {
		t.Errorf("a view that could never read ended with %v", second.shown.failure)
	}

	f.Run("rm .activework.yaml")
	u.waitFor("the notice to go", func(screen string) bool { return !strings.Contains(screen, "out of date") })
}

func TestSurveysArePacedByTheirCost(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		rested, sinceSaved time.Duration
		want               bool
	}{
		{rested: 20 * time.Minute, want: false},
		{rested: (usualPace.idleFactor + 1) * time.Minute, want: true},
		{rested: 0, sinceSaved: 2 * time.Hour, want: true},
	} {
		w := watch{pace: usualPace, cost: time.Minute, checkpointEvery: time.Hour, ended: time.Now().Add(-c.rested), savedAt: time.Now().Add(-c.sinceSaved)}
		if got := w.surveyDue(nil); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

func TestOtherMachinesClaimsAreShownFromTheLastCopy(t *testing.T) {
	f := newFixture(t)
	f.Run(`printf 'claims_remote: origin\nfetch: true\n' > .activework.yaml; git add .; git commit -qm Share
		git clone -q --bare . ../origin.git; git remote add origin ../origin.git; git clone -q ../origin.git ../other`)
	options := f.Options("ann")
	options.Dir = filepath.Join(options.Dir, "../other")
	teammate, err := app.Open(t.Context(), app.Options{Options: options})
	repotest.Must(t, err)
	_, err = teammate.Claim(t.Context(), "theirs", app.ClaimRequest{})
	repotest.Must(t, err)
	f.claim("mine", me, "")
	_, err = teammate.Claim(t.Context(), "unfetched", app.ClaimRequest{})
	repotest.Must(t, err)

	if screen := f.open().sees("theirs ann on ", "origin as of"); strings.Contains(screen, "unfetched") {
		t.Errorf("it has fetched:\n%s", screen)
	}
}
