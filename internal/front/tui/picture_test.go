//go:build unix

package tui

import (
	"flag"
	"os"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/activework/activework/internal/dev/picture"
	"github.com/activework/activework/internal/dev/repotest"
)

var redraw = flag.Bool("redraw", false, "write docs/ui.svg")

const formSource = `package login

// Check refuses a form that cannot be sent.
func Check(form Form) error {
	if form.Email == "" {
		return ErrNoEmail
	}
	return nil
}
`

func TestThePictureInTheManualIsCurrent(t *testing.T) {
	f := newFixture(t)
	repotest.Must(t, os.WriteFile(f.Dir+"/form.go", []byte(formSource), 0o666))
	f.Run("git add .; git commit -qm Form")
	edit := func(change string) string { return "sed '" + change + "' form.go > new; mv new form.go;" }
	f.worktree("login", "agent-1", "Fix the login form", edit(`s/form.Email == ""/!validEmail(form.Email)/; s/ErrNoEmail/ErrBadEmail/`))
	f.worktree("search", "agent-2", "Add full-text search", "for n in 1 2 3; do echo > $n; git add .; git commit -qm Step; done; touch a b")
	f.worktree("signup", "agent-3", "Sign up by phone", edit(`s/form.Email == ""/& \&\& form.Phone == ""/`)+"git commit -qam Phone")
	f.worktree("typos", me, "Proofread the manual", "echo Hello > README; git commit -qam Typo")
	f.Run("git merge -q --squash typos; git commit -qm Typos")
	f.claim("billing", "me@desktop", "Plan the invoices")

	m := f.model()
	u := f.show(m)
	u.sees("conflicts with signup", "ErrBadEmail")
	u.leave()

	// Only the times are set, since they would differ from run to run.
	m.watch.readAt = time.Now()
	for i, minutes := range []time.Duration{1, 3, 12, 130} {
		m.watch.status.Worktrees[i].LastActive = time.Now().Add(-minutes * time.Minute)
	}
	for _, claim := range m.watch.status.Claims {
		claim.LastActive = time.Now().Add(-45 * time.Minute)
	}
	m.painter.colour = true
	m.Update(tea.WindowSizeMsg{Width: 88, Height: 23})
	drawn := picture.Still(m.paint(), m.width)

	const path = "../../../docs/ui.svg"
	if *redraw {
		repotest.Must(t, os.WriteFile(path, []byte(drawn), 0o666))
	}
	if stored, err := os.ReadFile(path); err != nil || string(stored) != drawn {
		t.Errorf("docs/ui.svg is out of date: run go tool mage picture (%v)", err)
	}
}
