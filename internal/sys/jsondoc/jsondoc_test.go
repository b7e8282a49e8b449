package jsondoc_test

import (
	"strings"
	"testing"

	"github.com/activework/activework/internal/sys/jsondoc"
)

func TestAMistakeNamesItsLineAndCause(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ content, line, cause string }{
		{"", "1", "empty"},
		{"{\n\"a\": 1,\n\n}\n", "2", "comma after the last item"},
		{"{\"b\": [\n1,\n]}\n", "2", "comma after the last item"},
		{"{\n\"a\": 1\n\"b\": 2\n}\n", "2", "comma is missing"},
		{"{\n\"a\": 1\n// note\n}\n", "3", "comments"},
		{"{\n'a': 1\n}\n", "2", "plain double quotes"},
		{"{\n“a”: 1\n}\n", "2", "plain double quotes"},
		{"{\na: 1\n}\n", "2", "key needs double quotes"},
		{"{\n\"b\": \"x\n}\n", "2", "closing quote"},
		{"{\n\"b\": \"say \"hi\"\"\n}\n", "2", "quote in a string"},
		{"{\n\"b\": \"C:\\Users\"\n}\n", "2", "backslash"},
		{"{\n<<<<<<< HEAD\n}\n", "2", "merge conflict"},
		{"{\n\"a\": 1\n\n", "2", "ends too soon"},
		{"{\n\"a\": \"1\"\n}\n", "2", `unexpected JSON string for "a"`},
		{"\n[]\n", "2", "unexpected JSON array"},
	} {
		var value struct {
			A int `json:"a"`
		}
		err := jsondoc.Unmarshal([]byte(c.content), &value)
		if err == nil || !strings.HasPrefix(err.Error(), "line "+c.line+": ") || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%q: got %v, want line %s and %q", c.content, err, c.line, c.cause)
		}
	}
}
