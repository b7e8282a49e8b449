package live

import (
	"context"
	"errors"
	"time"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/sys/tmux"
)

// wakeLine is the only text that is ever typed to an agent. It starts a turn, and the hook for that prompt hands the messages over.
const wakeLine = "Read your new messages from activework."

const (
	// typingPause is how long ago a person must have last pressed a key. Otherwise our line might be added to what they are typing.
	// A draft that was left in the prompt for longer is submitted with our line.
	typingPause = 10 * time.Second
	// echoPatience is how long a client may take to show the line in its prompt.
	echoPatience = 10 * time.Second
	// enterPause is the time from when the line shows to Enter. Clients take an Enter that closely follows other keys for a pasted line break.
	enterPause = 300 * time.Millisecond
	// A launcher types the line up to maxWakes times, retypePause apart. An agent that still does not react may show a menu that no hook reports.
	maxWakes    = 3
	retypePause = 15 * time.Second
)

// launcherWillWake reports whether an agent is idle with a message to act on, and its launcher will try to wake it.
func launcherWillWake(a roster.Agent) bool {
	if a.State() != roster.Idle || !a.HasMessageToActOn() || a.Pane.IsZero() || !a.Launch.Launcher.Runs() {
		return false
	}
	if !a.HasReported() { // It may still be starting.
		return time.Since(a.Since) < startPatience
	}
	return a.HasEveryHook && a.Wakes < maxWakes
}

// isAboutToWake reports whether an idle agent will soon begin a turn for its messages.
func isAboutToWake(a roster.Agent) bool {
	wasJustWoken := a.State() == roster.Idle && time.Since(a.WokenAt).Abs() < deliveryPatience
	return wasJustWoken || launcherWillWake(a)
}

// wake types wakeLine to an idle agent, unless another sender is doing so.
func wake(ctx context.Context, store roster.Store, a roster.Agent) error {
	if err := checkHasKeyboard(ctx, a); err != nil {
		return err
	}
	if client := agent.Named(a.Client); !a.HasEveryHook && client != nil && client.NeedsTrustForHooks() {
		return errors.New("it has reported no prompt, so our hooks may not be trusted yet; trust them with /hooks")
	}
	if !a.HasEveryHook {
		return errors.New("it may lack the hooks that report a dialog; run aw init --" + a.Client + ", and restart it")
	}
	lastKey, err := a.Pane.LastKeyPress(ctx)
	if err != nil {
		return err
	}
	if time.Since(lastKey) < typingPause {
		return errors.New("someone is typing in its pane")
	}

	// Of several senders, only the one that sets WokenAt types. Nobody does if the message has been read meanwhile.
	shouldType := false
	a, err = store.Update(ctx, a, func(a *roster.Agent) {
		shouldType = a.State() == roster.Idle && a.HasMessageToActOn() && time.Since(a.WokenAt).Abs() > echoPatience
		if shouldType {
			a.WokenAt = time.Now().UTC()
			a.Wakes++
		}
	})
	if err != nil || !shouldType {
		return err
	}
	return typeWakeLine(context.WithoutCancel(ctx), store, a) // An interrupt must not leave half a line behind.
}

// typeWakeLine types wakeLine, and then presses Enter if the agent is still idle.
func typeWakeLine(ctx context.Context, store roster.Store, a roster.Agent) error {
	if err := typeAndAwaitEcho(ctx, a.Pane); err != nil {
		return err
	}
	time.Sleep(enterPause)
	if err := checkHasKeyboard(ctx, a); err != nil {
		return err
	}
	current, err := store.Reload(a)
	if err != nil {
		return err
	}
	if current.State() != roster.Idle { // Enter would answer a dialog that has opened meanwhile.
		return nil
	}
	return current.Pane.Type(ctx, "\r")
}

// typeAndAwaitEcho types wakeLine, and waits until the client shows it. A client that
// is busy would otherwise read the line and Enter together, however far apart they were typed.
func typeAndAwaitEcho(ctx context.Context, pane tmux.Pane) error {
	before, err := pane.CountOnScreen(ctx, wakeLine)
	if err != nil {
		return err
	}
	if err := pane.Type(ctx, wakeLine); err != nil {
		return err
	}
	isShown, err := poll(ctx, echoPatience, func() (bool, error) {
		now, err := pane.CountOnScreen(ctx, wakeLine)
		return now > before, err
	})
	if err == nil && !isShown {
		return errors.New("its prompt does not show what was typed, so a menu may be open")
	}
	return err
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
	terminal, err := a.Pane.Device(ctx)
	if err != nil {
		return err
	}
	if program := a.Process.ChildReadingFrom(ctx, terminal); program != "" {
		return errors.New(program + " is open in its pane")
	}
	return nil
}
