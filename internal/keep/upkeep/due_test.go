package upkeep

import (
	"testing"
	"time"
)

func TestWhatIsDue(t *testing.T) {
	t.Parallel()
	now := time.Now()
	for name, c := range map[string]struct {
		age         time.Duration
		purge, want bool
	}{
		"old":                   {age: 2 * time.Hour, want: true},
		"recent":                {age: time.Minute},
		"recent, in a purge":    {age: time.Minute, purge: true, want: true},
		"kept during the purge": {age: -time.Minute, purge: true},
	} {
		expiry := Expiry{Before: now.Add(-time.Hour), Now: now, Purge: c.purge}
		if got := expiry.due(now.Add(-c.age)); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
