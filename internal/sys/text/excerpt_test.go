package text_test

import (
	"strings"
	"testing"

	"github.com/activework/activework/internal/sys/text"
)

func TestAnExcerptIsOneShortPrintableLine(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"  a: \"C:\\b\"\r\n":     "`  a: \"C:\\b\"`",
		"\t- a\n":                "`\\t- a`",
		"a\x1b[2Jb":              "`a[2Jb`",
		strings.Repeat("é", 100): "`" + strings.Repeat("é", 100) + "`",
		strings.Repeat("é", 101): "`" + strings.Repeat("é", 100) + "...`",
	} {
		if got := text.Excerpt(line); got != want {
			t.Errorf("%q: got %s, want %s", line, got, want)
		}
	}
}
