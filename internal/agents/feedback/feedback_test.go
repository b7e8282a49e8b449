package feedback_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/activework/activework/internal/agents/feedback"
)

func TestShortSectionsAreCleanedAndKeptWhole(t *testing.T) {
	t.Parallel()
	got := feedback.New(feedback.Checks, []string{"b.go", "", "a\a.go", "b.go"}, "https://example.com/1",
		feedback.Section{Heading: "unit\nfailed", Text: "Two\u202e tests\x00", Log: "\x1b[31mFAIL\x1b[0m\r\n\tat a.go\x1b]0;title\n50%\r100%\n"},
		feedback.Section{Heading: "lint"})
	if want := "unit failed\nTwo tests\nFAIL\n\tat a.go\n50%\n100%\n\nlint"; got.Text != want {
		t.Errorf("got %q, want %q", got.Text, want)
	}
	if !slices.Equal(got.Files, []string{"a.go", "b.go"}) {
		t.Errorf("got the files %q", got.Files)
	}
}

func TestALongSectionDoesNotCrowdOutTheOthers(t *testing.T) {
	t.Parallel()
	filler := strings.Repeat("é", feedback.MaxText)
	got := feedback.New(feedback.Checks, nil, "",
		feedback.Section{Heading: "long", Text: "first words" + filler, Log: filler + "last words"},
		feedback.Section{Heading: "short", Text: "all of it"}).Text
	for _, part := range []string{"long\nfirst words", "[…]\n[…]", "last words\n\nshort\nall of it"} {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing", part)
		}
	}
	if len(got) < feedback.MaxText-100 {
		t.Errorf("only %d bytes were used", len(got))
	}
}

func TestTheTextAlwaysFits(t *testing.T) {
	t.Parallel()
	for _, count := range []int{1, 7, 150, 400} {
		for _, size := range []int{0, 1, 30, 700} {
			words := strings.Repeat("€", size)
			got := feedback.New(feedback.Review, nil, "", slices.Repeat([]feedback.Section{{Heading: "#" + words, Text: words, Log: words}}, count)...).Text
			if len(got) > feedback.MaxText || !utf8.ValidString(got) {
				t.Errorf("%d sections of %d: got %d bytes, valid: %t", count, size, len(got), utf8.ValidString(got))
			}
			if omitted := count - strings.Count(got, "#"); omitted > 0 && !strings.HasSuffix(got, fmt.Sprintf(" %d more did not fit", omitted)) {
				t.Errorf("%d sections of %d: %d are missing without a word", count, size, omitted)
			}
		}
	}
}
