package checkpoint

import (
	"strings"
	"testing"
	"time"

	"github.com/activework/activework/internal/keep/rescue"
)

func TestWhatWhenStandsFor(t *testing.T) {
	t.Parallel()
	now := time.Now()
	list := []Checkpoint{
		{Manifest: rescue.Manifest{ID: "4-ab2h", At: now.Add(-time.Minute)}},
		{Manifest: rescue.Manifest{ID: "3-234h", At: now.Add(-90 * time.Minute)}},
		{Manifest: rescue.Manifest{ID: "2-wxyz", At: now.Add(-3 * time.Hour)}},
		{Manifest: rescue.Manifest{ID: "1-aayz", At: now.Add(-50 * time.Hour)}},
	}
	for when, want := range map[string]string{
		"2-wxyz": "wxyz", "xyz": "wxyz", "yz": "wxyz aayz", "nope": "", "90": "", "-1h": "",
		"0s": "ab2h", "90m": "234h", "1h31m": "wxyz", "1.5h": "234h", "2d": "aayz", "2d3h": "",
		"2h":   "wxyz", // An age wins over an ending,
		"234h": "234h", // but not over a whole short id.
	} {
		var got []string
		for _, saved := range Matching(list, when, now) {
			got = append(got, saved.ShortID())
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", when, got, want)
		}
	}
}
