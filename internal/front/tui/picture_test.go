//go:build unix

package tui

import (
	"flag"
	"fmt"
	"html"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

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

func TestThePictureInTheREADMEIsCurrent(t *testing.T) {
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
	picture := drawSVG(m.paint(), m.width)

	const path = "../../../docs/ui.svg"
	if *redraw {
		repotest.Must(t, os.WriteFile(path, []byte(picture), 0o666))
	}
	if stored, err := os.ReadFile(path); err != nil || string(stored) != picture {
		t.Errorf("docs/ui.svg is out of date: run go tool mage picture (%v)", err)
	}
}

// The measures of the picture, in pixels.
const (
	cellWidth  = 9
	cellHeight = 20
	margin     = 16
)

const background = "#1c2128"

var (
	inks = map[style]string{
		plain: "#cdd9e5", bold: "#ffffff", dim: "#8b98a5", reversed: background,
		red: "#ff7b72", green: "#7ee787", yellow: "#e3b341", cyan: "#56d4dd",
	}
	// styledRun matches text in one style, as painter writes it.
	styledRun = regexp.MustCompile("\x1b\\[(\\d+)m([^\x1b]*)\x1b\\[m|[^\x1b]+")
	word      = regexp.MustCompile(`\S+`)
)

// drawSVG draws a screen. Each word is placed by itself, so that the columns line up in any font.
func drawSVG(screen []string, width int) string {
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="15">`,
		width*cellWidth+2*margin, len(screen)*cellHeight+2*margin)
	fmt.Fprintf(&svg, "\n"+`<rect width="100%%" height="100%%" rx="8" fill="%s"/>`+"\n", background)
	for i, painted := range screen {
		x := margin
		for _, run := range styledRun.FindAllStringSubmatch(painted, -1) {
			shown := line{ansi.Strip(run[0]), style(run[1])}
			drawRun(&svg, shown, x, margin+i*cellHeight)
			x += shown.width() * cellWidth
		}
		svg.WriteString("\n")
	}
	return svg.String() + "</svg>\n"
}

func drawRun(svg *strings.Builder, run line, x, y int) {
	if run.style == reversed {
		fmt.Fprintf(svg, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`, x, y, run.width()*cellWidth, cellHeight, inks[plain])
	}
	for _, span := range word.FindAllStringIndex(run.text, -1) {
		before, content := run.text[:span[0]], run.text[span[0]:span[1]]
		fmt.Fprintf(svg, `<text x="%d" y="%d" textLength="%d" fill="%s">%s</text>`,
			x+ansi.StringWidth(before)*cellWidth, y+cellHeight*3/4, ansi.StringWidth(content)*cellWidth, inks[run.style], html.EscapeString(content))
	}
}
