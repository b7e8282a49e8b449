package tui

import (
	"time"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"github.com/activework/activework/internal/sys/text"
)

const listKeys = "enter go  tab pane  ^S sync  ^U undo  ^T stop  ^R release  ^X remove  esc quit"

// agentKeys takes the place of listKeys while the selected row has an agent.
const agentKeys = "^G agent  ^E message  ^S sync  ^U undo  ^T stop  ^R release  ^X remove  esc quit"

func (m *model) keysOfList() string {
	if r := m.selected(); r != nil && r.agent() != nil {
		return agentKeys
	}
	return listKeys
}

// press handles a key. Whatever can be typed goes to the filter, so the actions are on control keys.
func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	if key.String() == "ctrl+c" {
		return tea.Quit
	}
	if m.tooSmall() { // Nobody could read what they agree to.
		return nil
	}
	if m.dialog != nil {
		return m.pressInDialog(key)
	}
	switch key.String() {
	case "esc":
		if m.filter == "" {
			return tea.Quit
		}
		m.setFilter("")
	case "backspace", "ctrl+h":
		_, size := utf8.DecodeLastRuneInString(m.filter)
		m.setFilter(m.filter[:len(m.filter)-size])
	case "up", "ctrl+p":
		m.moveCursor(-1)
	case "down", "ctrl+n":
		m.moveCursor(1)
	case "home":
		m.moveCursor(-len(m.rows))
	case "end":
		m.moveCursor(len(m.rows))
	case "tab", "right":
		m.switchTab(1)
	case "shift+tab", "left":
		m.switchTab(-1)
	case "pgup":
		m.scrollPane(-1)
	case "pgdown":
		m.scrollPane(1)
	case "ctrl+l":
		m.watch.forecastAt = time.Time{}
		return tea.Batch(tea.ClearScreen, m.surveyNow())
	case "enter":
		return m.goThere()
	case "ctrl+g":
		return m.goToAgent()
	case "ctrl+e":
		m.startMessage()
	case "ctrl+s":
		return m.offer(planSync)
	case "ctrl+u":
		return m.offer(planUndo)
	case "ctrl+t":
		return m.offer(planStop)
	case "ctrl+r":
		return m.offer(planRelease)
	case "ctrl+x":
		return m.offer(planRemove)
	default:
		m.setFilter(m.filter + key.Text)
	}
	return nil
}

func (m *model) setFilter(filter string) {
	m.filter = text.Printable(filter)
	m.updateRows()
}
