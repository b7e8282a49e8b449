package yamldoc

import (
	"fmt"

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
