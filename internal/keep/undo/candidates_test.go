package undo

import (
	"strings"
	"testing"

	"github.com/activework/activework/internal/keep/checkpoint"
)

func TestUndoSkipsWhatAnEarlierUndoWentBackFrom(t *testing.T) {
	t.Parallel()
	// "c>a" is the checkpoint c, which follows a.
	for given, want := range map[string]string{
		"c>b b>a a":         "cba",
		"d>a c>b b>a a":     "da",
		"e>c d>a c>b b>a a": "ecba",
		"d>b c>b a":         "da", // b has been thinned out.
		"c b a":             "cba",
	} {
		var saved []checkpoint.Checkpoint
		for word := range strings.FieldsSeq(given) {
			var each checkpoint.Checkpoint
			each.ID, each.Follows, _ = strings.Cut(word, ">")
			saved = append(saved, each)
		}
		got := ""
		for _, each := range leadingUpTo(saved) {
			got += each.ID
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", given, got, want)
		}
	}
}
