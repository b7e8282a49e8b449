package roster

import (
	"slices"
	"strings"

	"github.com/activework/activework/internal/repo/state"
)

// Message is text for an agent.
type Message struct {
	ID   string `json:"id"`
	From string `json:"from"`
	Text string `json:"text"`
	// Quiet is set for a notice, which neither wakes the agent nor prolongs its turn.
	Quiet bool `json:"quiet,omitempty"`
}

// NewMessage returns a message that wakes an idle agent.
func NewMessage(from, text string) Message { return Message{ID: state.NewID(), From: from, Text: text} }

// NewNotice returns a message that waits until the agent works again.
func NewNotice(from, text string) Message {
	return Message{ID: state.NewID(), From: from, Text: text, Quiet: true}
}

// HasUnread reports whether a message is still in the inbox.
func (a Agent) HasUnread(id string) bool {
	return slices.ContainsFunc(a.Inbox, func(message Message) bool { return message.ID == id })
}

// HasWork reports whether an unread message deserves a turn of its own.
func (a Agent) HasWork() bool {
	return slices.ContainsFunc(a.Inbox, func(message Message) bool { return !message.Quiet })
}

// batchLimit keeps what one hook hands over below 10,000 characters. Clients put more than that
// in a file for the model to read, so only a message that is too long by itself gets that treatment.
const batchLimit = 9000

// takeMessages empties the inbox as far as one hook can, and returns the text for the model.
func (a *Agent) takeMessages() string {
	var batch strings.Builder
	for len(a.Inbox) > 0 {
		next := "activework: a message from " + a.Inbox[0].From + ":\n" + a.Inbox[0].Text + "\n\n"
		if batch.Len() > 0 && batch.Len()+len(next) > batchLimit {
			break
		}
		batch.WriteString(next)
		a.Inbox = a.Inbox[1:]
	}
	return strings.TrimSuffix(batch.String(), "\n\n")
}
