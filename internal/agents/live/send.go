package live

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/sys/problem"
)

// MaxText is the size in bytes of the longest message or prompt.
const MaxText = 64 << 10

// Delivery is what has become of a message. The values appear in JSON output, so they must not change.
type Delivery string

// A message is delivered once a hook has handed it to the agent's client.
const (
	Delivered Delivery = "delivered"
	Queued    Delivery = "queued"
)

// Sent is the result for one agent.
type Sent struct {
	Name   string
	Status Delivery
	// Detail says what a queued message waits for.
	Detail string
}

// CleanText returns a message without its control characters, apart from newlines and tabs. It refuses one that is empty or too long.
func CleanText(given string) (string, error) {
	if len(given) > MaxText {
		return "", problem.New(problem.Usage, problem.BadUsage, "the text is over %d KiB: put it in a file, and send the path", MaxText>>10)
	}
	clean := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, given)
	if strings.TrimSpace(clean) == "" {
		return "", problem.New(problem.Usage, problem.BadUsage, "the text is empty")
	}
	return strings.TrimRight(clean, "\n"), nil
}

// deliveryPatience is how long an agent has to take a message after it was woken.
const deliveryPatience = 5 * time.Second

// Send puts a message in an agent's inbox, and wakes the agent if it is idle. The text must come from CleanText.
func Send(ctx context.Context, store roster.Store, to NamedAgent, message roster.Message) (Sent, error) {
	current, err := store.Post(ctx, to.Agent, message)
	if err != nil {
		return Sent{}, fmt.Errorf("send the message to %s: %w", to.Name, err)
	}

	// From here on the message is queued, whatever else goes wrong.
	sent := Sent{Name: to.Name, Status: Queued, Detail: whyUnread(current)}
	if current.State() != roster.Idle || !current.HasReported() {
		return sent, nil
	}
	if err := wake(ctx, store, current); err != nil {
		sent.Detail = "it is idle, and was not woken: " + err.Error()
		if launcherWillWake(current) {
			sent.Detail = "it is idle, and will be woken later: " + err.Error()
		}
		return sent, nil // The message is queued.
	}
	delivered, _ := poll(ctx, deliveryPatience, func() (bool, error) {
		current, err = reload(store, current)
		return err == nil && !current.HasUnread(message.ID), err
	})
	if delivered {
		return Sent{Name: to.Name, Status: Delivered}, nil
	}
	sent.Detail = whyUnread(current)
	return sent, nil
}

// whyUnread says what a queued message waits for.
func whyUnread(a roster.Agent) string {
	switch state := a.State(); {
	case state == roster.Exited:
		return "it has exited, and gets the message when it is started again"
	case !a.HasReported():
		return "it gets the message once its hooks run, and none has run yet"
	case state == roster.Waiting:
		return "it is waiting for a person, and gets the message after that"
	case state == roster.Working:
		return "it is working, and gets the message after its next tool call"
	}
	return "it has not woken yet"
}
