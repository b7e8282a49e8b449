package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/sys/text"
)

// area is the size of a part of the screen.
type area struct{ width, height int }

const (
	minWidth  = 40
	minHeight = 10
	// sideBySideWidth is the least width at which the pane is beside the list, and not below it.
	sideBySideWidth = 130
	divider         = " │ "
	dividerWidth    = 3
)

func (m *model) tooSmall() bool { return m.width < minWidth || m.height < minHeight }

// body is the screen without the top line, the notice and the list of keys.
func (m *model) body() area { return area{m.width, m.height - 3} }

// layout divides the body between the list and the pane.
func (m *model) layout() (list, pane area) {
	body := m.body()
	if m.width >= sideBySideWidth {
		list = area{body.width * 3 / 5, body.height}
		return list, area{body.width - list.width - dividerWidth, body.height}
	}
	list = area{body.width, min(len(m.rows)+1, body.height/2)}
	return list, area{body.width, body.height - list.height}
}

// View implements tea.Model.
func (m *model) View() tea.View {
	view := tea.NewView(strings.Join(m.paint(), "\n"))
	view.AltScreen = true
	return view
}

// paint returns the lines of the screen.
func (m *model) paint() []string {
	if m.tooSmall() {
		advice := wrap([]line{{fmt.Sprintf("Enlarge the window to %d by %d, or quit with ^C.", minWidth, minHeight), plain}}, max(1, m.width))
		return m.painter.block(advice, area{m.width, m.height})
	}
	body, keys := m.paintBody()
	w := &m.watch
	notice := cmp.Or(w.statusTrouble, w.checkpointTrouble, w.forecastTrouble, w.remark)
	foot := m.painter.block([]line{{notice, yellow}, {keys, dim}}, area{m.width, 2})
	return slices.Concat([]string{m.paintTop()}, body, foot)
}

func (m *model) paintBody() (body []string, keys string) {
	if m.dialog != nil {
		return m.paintDialog()
	}
	listSize, paneSize := m.layout()
	list := m.paintList(listSize)
	pane := m.paintPane(paneSize)
	if m.width < sideBySideWidth {
		return append(list, pane...), m.keysOfList()
	}
	for i := range list {
		body = append(body, list[i]+m.painter.fit(line{divider, dim}, dividerWidth)+pane[i])
	}
	return body, m.keysOfList()
}

// staleAfter is the age from which the top line says how old the list is.
const staleAfter = 10 * time.Second

// paintTop draws the filter, and the cursor's place in the list.
func (m *model) paintTop() string {
	filter := line{"Type to filter", dim}
	if m.filter != "" {
		filter = line{"Filter: " + m.filter, bold}
	}
	place := line{fmt.Sprintf(" %d of %d", min(m.cursor+1, len(m.rows)), len(m.rows)), dim}
	if m.watch.status != nil && time.Since(m.watch.readAt) >= staleAfter {
		place.text = " read " + text.Age(m.watch.readAt) + " ago," + place.text
	}
	if status := m.watch.status; status != nil && status.Shared != nil {
		place.text = " " + fetchedAge(status.Shared) + "," + place.text
	}
	return m.painter.fit(filter, m.width-place.width()) + m.painter.fit(place, place.width())
}

// fetchedAge says how old the other machines' claims are.
func fetchedAge(shared *api.Shared) string {
	if shared.FetchedAt == nil {
		return shared.Remote + " never fetched"
	}
	return shared.Remote + " as of " + text.Age(*shared.FetchedAt) + " ago"
}
