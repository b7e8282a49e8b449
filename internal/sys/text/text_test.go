package text_test

import (
	"os/exec"
	"testing"
	"time"

	"github.com/activework/activework/internal/sys/text"
)

func TestDecodeGivesUTF8WithLFAndNoMark(t *testing.T) {
	t.Parallel()
	for name, input := range map[string]string{
		"plain":      "é\nb",
		"CRLF":       "é\r\nb",
		"CR":         "é\rb",
		"UTF-8 mark": "\ufeffé\nb",
		"UTF-16LE":   "\xff\xfe\xe9\x00\r\x00\n\x00b\x00",
		"UTF-16BE":   "\xfe\xff\x00\xe9\x00\n\x00b",
	} {
		got, err := text.Decode([]byte(input))
		if err != nil || string(got) != "é\nb" {
			t.Errorf("%s: got %q, error %v", name, got, err)
		}
	}
}

func TestDecodeLeavesUnmarkedBytesAlone(t *testing.T) {
	t.Parallel()
	for _, input := range []string{"", "a", "caf\xe9", "a\x00b\x00"} {
		got, err := text.Decode([]byte(input))
		if err != nil || string(got) != input {
			t.Errorf("%q: got %q, error %v", input, got, err)
		}
	}
}

func TestPrintableTextCannotControlTheTerminal(t *testing.T) {
	t.Parallel()
	got := text.Printable("a\nb\x1b[2J\u202ec\xff")
	if want := "a b[2Jc\ufffd"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAQuotedWordReachesTheShellUnchanged(t *testing.T) {
	t.Parallel()
	for _, word := range []string{"", "plain", "a b", "it's", `back\slash`, "$HOME", "*", "=x", "two\nlines"} {
		got, err := exec.Command("sh", "-c", "printf '[%s]' "+text.Quote(word)).Output()
		if err != nil || string(got) != "["+word+"]" {
			t.Errorf("%q: got %q, error %v", word, got, err)
		}
	}
}

func TestCountsListsAndAgesAreShort(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ got, want string }{
		{text.Count(1, "file"), "1 file"},
		{text.Count(2, "branch"), "2 branches"},
		{text.FirstFew([]string{"a", "b", "c", "d", "e", "f", "g"}), "a, b, c, d, e and 2 more"},
		{text.Age(time.Time{}), "?"},
		{text.Age(time.Now().Add(time.Hour)), "0s"},
		{text.Age(time.Now().Add(-30 * time.Hour)), "30h"},
		{text.Age(time.Now().Add(-72 * time.Hour)), "3d"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
