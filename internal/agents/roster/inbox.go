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

// HasMessageToActOn reports whether the inbox has a message that is not a quiet notice.
func (a Agent) HasMessageToActOn() bool {
	return slices.ContainsFunc(a.Inbox, func(message Message) bool { return !message.Quiet })
}

// batchLimit keeps what one hook hands over below 10,000 characters. A client puts longer output in
// a file, and tells the model to read it. A single message that is over the limit is still handed over whole.
const batchLimit = 9000

// takeMessages removes as many of the oldest messages as fit in batchLimit, and returns their text for the model.
func (a *Agent) takeMessages() string {
	var batch strings.Builder
	for len(a.Inbox) > 0 {
		oldest := a.Inbox[0]
		next := "activework: a message from " + oldest.From + ":\n" + oldest.Text + "\n\n"
		if batch.Len() > 0 && batch.Len()+len(next) > batchLimit {
			break
		}
		batch.WriteString(next)
		a.Inbox = a.Inbox[1:]
	}
	return strings.TrimSuffix(batch.String(), "\n\n")
}
