// Package jsondoc explains mistakes in JSON that people may have edited.
package jsondoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Unmarshal is json.Unmarshal, with errors that name the line and the likely cause.
func Unmarshal(data []byte, value any) error {
	err := json.Unmarshal(data, value)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset, cause := diagnose(data, syntax)
		return fmt.Errorf("line %d: %s", lineAt(data, offset), cause)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		line := lineAt(data, int(mismatch.Offset)-1)
		if mismatch.Field == "" {
			return fmt.Errorf("line %d: unexpected JSON %s", line, mismatch.Value)
		}
		return fmt.Errorf("line %d: unexpected JSON %s for %q", line, mismatch.Value, mismatch.Field)
	}
	return err
}

func lineAt(data []byte, offset int) int {
	before := data[:min(max(offset, 0), len(data))]
	return 1 + bytes.Count(before, []byte("\n"))
}

const whiteSpace = " \t\r\n"

// diagnose returns where the mistake is, which may be before the place at which
// the parser stopped, and what it is.
func diagnose(data []byte, syntax *json.SyntaxError) (offset int, cause string) {
	message := syntax.Error()
	if len(bytes.Trim(data, whiteSpace)) == 0 {
		return 0, "the file is empty"
	}
	if strings.HasPrefix(message, "unexpected end") {
		last := len(bytes.TrimRight(data, whiteSpace)) - 1
		return last, "the text ends too soon; a closing bracket or quote is missing"
	}

	stop := max(int(syntax.Offset)-1, 0)
	before := bytes.TrimRight(data[:stop], whiteSpace)
	previous := len(before) - 1 // The end of what the parser accepted.
	startsWith := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return bytes.HasPrefix(data[stop:], []byte(prefix)) })
	}
	// The parser's error says only in words what it was reading.
	afterItem := strings.HasSuffix(message, "after object key:value pair") || strings.HasSuffix(message, "after array element")
	switch {
	case strings.HasSuffix(message, "in string literal") && startsWith("\n", "\r"):
		return stop, "a closing quote is missing"
	case strings.HasSuffix(message, "escape code"), strings.HasSuffix(message, "character escape"):
		return stop, `a backslash in a string must be written \\`
	case startsWith("<<<<<<<", "=======", ">>>>>>>"):
		return stop, "unresolved merge conflict markers"
	case startsWith("//", "/*", "#"):
		return stop, "JSON does not allow comments"
	case startsWith("'", "“", "”", "‘"):
		return stop, `JSON needs plain double quotes (")`
	case startsWith("}", "]") && bytes.HasSuffix(before, []byte(",")):
		return previous, "JSON does not allow a comma after the last item"
	case afterItem && startsWith(`"`, "{", "["):
		return previous, "a comma is missing"
	case afterItem && !startsWith("}", "]"):
		return stop, message + `; a comma is missing, or a quote in a string is not written \"`
	case strings.HasSuffix(message, "object key string"):
		return stop, message + "; a key needs double quotes"
	}
	return stop, message
}
