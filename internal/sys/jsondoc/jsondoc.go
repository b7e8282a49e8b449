// Package jsondoc reads JSON that people may have edited, with errors that name
// the line of the mistake. Unmarshal is its only function.
package jsondoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/activework/activework/internal/sys/text"
)

const whiteSpace = " \t\r\n"

// Unmarshal is json.Unmarshal, with errors that name the line. A syntax error quotes the line too.
func Unmarshal(data []byte, value any) error {
	err := json.Unmarshal(data, value)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		if len(bytes.Trim(data, whiteSpace)) == 0 {
			return errors.New("line 1: the file is empty")
		}
		number, line := lineAt(data, mistakeOffset(data, syntax))
		return fmt.Errorf("line %d: %s: %s", number, syntax.Error(), text.Excerpt(line))
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		number, _ := lineAt(data, int(mismatch.Offset)-1)
		if mismatch.Field == "" {
			return fmt.Errorf("line %d: unexpected JSON %s", number, mismatch.Value)
		}
		return fmt.Errorf("line %d: unexpected JSON %s for %q", number, mismatch.Value, mismatch.Field)
	}
	return err
}

// lineAt returns the line that contains a byte, and the line's number.
func lineAt(data []byte, offset int) (number int, line string) {
	before := data[:min(max(offset, 0), len(data))]
	start := bytes.LastIndexByte(before, '\n') + 1
	content, _, _ := bytes.Cut(data[start:], []byte("\n"))
	return 1 + bytes.Count(before, []byte("\n")), string(content)
}

// mistakeOffset returns where the mistake is. That is usually where the parser stopped.
// But the parser notices a missing or extra comma only at the next token, which may be on a later line.
func mistakeOffset(data []byte, syntax *json.SyntaxError) int {
	// The parser's error says only in words what it was reading.
	message := syntax.Error()
	if strings.HasPrefix(message, "unexpected end") {
		return len(bytes.TrimRight(data, whiteSpace)) - 1
	}
	stop := max(int(syntax.Offset)-1, 0)
	accepted := bytes.TrimRight(data[:stop], whiteSpace)
	next := rune(data[stop])

	afterItem := strings.HasSuffix(message, "after object key:value pair") || strings.HasSuffix(message, "after array element")
	missingComma := afterItem && strings.ContainsRune(`"{[`, next)
	extraComma := bytes.HasSuffix(accepted, []byte(",")) && strings.ContainsRune("}]", next)
	if missingComma || extraComma {
		return len(accepted) - 1
	}
	return stop
}
