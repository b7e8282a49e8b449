package live

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/sys/problem"
)

// MaxText is the size in bytes of the longest message or prompt.
const MaxText = 64 << 10

// Delivery is what has become of a message. Programs read it, so a value never changes.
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
func Send(ctx context.Context, store roster.Store, to Named, message roster.Message) (Sent, error) {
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
		return sent, nil //nolint:nilerr // The agent gets the message with its next prompt.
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

// wakeLine is all that is ever typed to an agent. The hook for that prompt hands the messages over.
const wakeLine = "Read your new messages from activework."

const (
	// typingPause is how long a person must have left the keyboard alone, or our line might join theirs.
	typingPause = 10 * time.Second
	// enterPause comes before Enter. Clients take an Enter that follows at once for part of a pasted text.
	enterPause = 300 * time.Millisecond
)

// wake types wakeLine to an idle agent, unless another sender is doing so.
func wake(ctx context.Context, store roster.Store, a roster.Agent) error {
	if err := checkHasKeyboard(ctx, a); err != nil {
		return err
	}
	if !a.HasEveryHook {
		return errors.New("it may lack the hooks that report a dialog; run aw init --" + a.Client + ", and restart it")
	}
	lastKey, err := a.Pane.LastKey(ctx)
	if err != nil {
		return err
	}
	if time.Since(lastKey) < typingPause {
		return errors.New("someone is typing in its pane")
	}

	ourTurn := false
	a, err = store.Update(ctx, a, func(a *roster.Agent) {
		if ourTurn = a.State() == roster.Idle && time.Since(a.Woken).Abs() > deliveryPatience; ourTurn {
			a.Woken = time.Now().UTC()
		}
	})
	if err != nil || !ourTurn {
		return err
	}
	ctx = context.WithoutCancel(ctx) // Do not leave half a line behind.
	if err := a.Pane.Type(ctx, wakeLine); err != nil {
		return err
	}
	time.Sleep(enterPause)
	if err := checkHasKeyboard(ctx, a); err != nil {
		return err
	}
	// Enter would answer a dialog that has opened meanwhile.
	if a, err = store.Reload(a); err != nil || a.State() != roster.Idle {
		return err
	}
	return a.Pane.Type(ctx, "\r")
}

// checkHasKeyboard fails unless what is typed in the agent's pane goes to its client.
func checkHasKeyboard(ctx context.Context, a roster.Agent) error {
	switch {
	case a.Process.PID == 0:
		return errors.New("its client's process is not known")
	case a.Pane.IsZero():
		return errors.New("it is not in tmux")
	}
	pid, err := a.Pane.PID(ctx)
	if err != nil {
		return err
	}
	if !a.Process.HasKeyboardOf(pid) {
		return errors.New("it is not in the foreground of its pane")
	}
	return nil
}
