package yamldoc

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// LineError is a mistake on a known line of a file.
type LineError struct {
	// Line counts from 1.
	Line    int
	Message string
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// At returns a LineError for the line that node is on.
func At(node *yaml.Node, format string, args ...any) error {
	return &LineError{Line: node.Line, Message: fmt.Sprintf(format, args...)}
}

var numberedMessage = regexp.MustCompile(`^line (\d+): (.*)`)

// syntaxError turns the YAML parser's error, which is only text, into a
// LineError wherever the line is known.
func syntaxError(parserErr error) error {
	message := strings.TrimPrefix(parserErr.Error(), "yaml: ")
	if strings.HasSuffix(message, "cannot start any token") {
		message += " (such as a tab in the indentation, a backtick or an @)"
	}
	if match := numberedMessage.FindStringSubmatch(message); match != nil {
		line, _ := strconv.Atoi(match[1]) // The pattern admits only digits.
		return &LineError{Line: line, Message: match[2]}
	}
	if strings.Contains(message, "anchor") {
		return errors.New(message) // The parser gives no line for an unknown anchor.
	}
	return &LineError{Line: 1, Message: message} // It leaves out the first line's number.
}
