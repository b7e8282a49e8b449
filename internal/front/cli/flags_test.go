package cli

import (
	"strings"
	"testing"
	"time"
)

func TestDurationsMayHaveDays(t *testing.T) {
	t.Parallel()
	const refused = 0
	for given, want := range map[string]time.Duration{
		"90s": 90 * time.Second, "2d": 48 * time.Hour, "1d30m": 24*time.Hour + 30*time.Minute,
		"": refused, "0d": refused, "-1h": refused, "5": refused, "1.5d": refused,
	} {
		var got time.Duration
		if err := (duration{&got}).Set(given); got != want || (err != nil) != (want == refused) {
			t.Errorf("%q: got %v, %v", given, got, err)
		}
	}
}

func TestCountsAreDecimalAndAboveZero(t *testing.T) {
	t.Parallel()
	const refused = 0
	for given, want := range map[string]int{"29": 29, "#29": 29, "010": 10, "0": refused, "-1": refused, "0x10": refused, "1000000000": refused} {
		var got int
		if err := (count{&got}).Set(given); got != want || (err != nil) != (want == refused) {
			t.Errorf("%q: got %d, %v", given, got, err)
		}
	}
}

func TestJSONIsFoundInArgumentsThatDoNotParse(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]bool{
		"status --bad --json": true, "status -json=true": true, "status --json=false": false, "claim json": false, "exec -- cat --json": false,
	} {
		if got := wantsJSON(strings.Fields(line)); got != want {
			t.Errorf("%s: got %t", line, got)
		}
	}
}
