package jsondoc_test

import (
	"strings"
	"testing"

	"github.com/activework/activework/internal/sys/jsondoc"
)

func TestAMistakeNamesAndQuotesItsLine(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ content, line, says string }{
		{"", "1", "empty"},
		{"{\n\"a\": 1,\n\n}\n", "2", "`\"a\": 1,`"},
		{"{\"b\": [\n1,\n]}\n", "2", "`1,`"},
		{"{\r\n\"a\": 1\r\n\"b\": 2\r\n}\r\n", "2", "`\"a\": 1`"},
		{"{\n\"a\": 1\n// note\n}\n", "3", "invalid character '/' after object key:value pair: `// note`"},
		{"{\n'a': 1\n}\n", "2", "`'a': 1`"},
		{"{\n“a”: 1\n}\n", "2", "`“a”: 1`"},
		{"{\na: 1\n}\n", "2", "`a: 1`"},
		{"{\n\"b\": \"x\n}\n", "2", "`\"b\": \"x`"},
		{"{\n\"b\": \"say \"hi\"\"\n}\n", "2", "`\"b\": \"say \"hi\"\"`"},
		{"{\n\"b\": \"C:\\Users\"\n}\n", "2", "`\"b\": \"C:\\Users\"`"},
		{"{\n<<<<<<< HEAD\n}\n", "2", "`<<<<<<< HEAD`"},
		{"{\n\"a\": 1\n\n", "2", "unexpected end of JSON input: `\"a\": 1`"},
		{"tru", "1", "`tru`"},
		{"{\n\"a\": \"1\"\n}\n", "2", `unexpected JSON string for "a"`},
		{"\n[]\n", "2", "unexpected JSON array"},
	} {
		var value struct {
			A int `json:"a"`
		}
		err := jsondoc.Unmarshal([]byte(c.content), &value)
		if err == nil || !strings.HasPrefix(err.Error(), "line "+c.line+": ") || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%q: got %v, want line %s and %q", c.content, err, c.line, c.says)
		}
	}
}
