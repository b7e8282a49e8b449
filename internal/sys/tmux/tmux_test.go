package tmux

import (
	"testing"
	"time"
)

func TestAttachingIsNoKeyPress(t *testing.T) {
	t.Parallel()
	for clients, want := range map[string]time.Time{
		"":                       {},
		"%1 100 100":             {},
		"%2 100 105":             {},
		"%1 100 105\n%1 110 110": time.Unix(105, 0),
	} {
		if got := lastKeyPress(clients, "%1"); !got.Equal(want) {
			t.Errorf("%q: got %v, want %v", clients, got, want)
		}
	}
}

func TestASentenceIsFoundThoughItIsWrappedInAFrame(t *testing.T) {
	t.Parallel()
	if got, want := lettersOf("│ > Read your mes │\n│   sages now.    │"), lettersOf("Read your messages now."); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
