// Package problem describes failures as data: what kind they are, what caused
// them and which commands resolve them. Front ends decide how to print them.
//
// Start with Error. The codes are in codes.go, and the commands to paste in hint.go.
package problem

import (
	"errors"
	"fmt"
	"strings"
	"syscall"
)

// Kind classifies a failure. Its value is the process's exit code.
type Kind int

// The kinds of failure.
const (
	Failed  Kind = 1
	Usage   Kind = 2
	Refused Kind = 3
)

// Detail is one labelled line under a message.
type Detail struct{ Label, Text string }

// The labels of details that front ends treat specially.
const (
	// PathLabel marks a path, which is shown relative to the main checkout.
	PathLabel = "path"
	// FixLabel marks advice that is not a command.
	FixLabel = "fix"
)

// Error is a failure that the user can act on.
type Error struct {
	Kind    Kind
	Code    Code
	Message string
	Details []Detail
	Hints   []Hint
	// Also holds further reasons for the same refusal.
	Also []*Error

	cause error
}

func (e *Error) Error() string { return e.Message }

// New returns an Error with a formatted message.
func New(kind Kind, code Code, format string, args ...any) *Error {
	return &Error{Kind: kind, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Wrap gives a kind and a code to another error, and keeps its message.
func Wrap(kind Kind, code Code, cause error) *Error {
	return &Error{Kind: kind, Code: code, Message: cause.Error(), cause: cause}
}

func (e *Error) Unwrap() error { return e.cause }

// Detail adds a labelled line and returns e.
func (e *Error) Detail(label, text string) *Error {
	e.Details = append(e.Details, Detail{label, text})
	return e
}

// Hint adds commands to paste and returns e.
func (e *Error) Hint(hints ...Hint) *Error {
	e.Hints = append(e.Hints, hints...)
	return e
}

// Join presents several reasons as one error. It returns nil for none.
func Join(reasons []*Error) error {
	if len(reasons) == 0 {
		return nil
	}
	first := *reasons[0]
	first.Also = reasons[1:]
	return &first
}

// From describes any error as an Error, keeping the context wrapped around it.
func From(err error) *Error {
	described := Error{Kind: Failed, Code: Other}
	if known, ok := errors.AsType[*Error](err); ok {
		described = *known
	}
	described.Message = err.Error()
	if errors.Is(err, syscall.EROFS) && len(described.Details) == 0 {
		return described.Detail("in a sandbox", "use the tools of aw mcp, or ask to run this outside it")
	}
	return &described
}

// Is reports whether err is an Error with the given code.
func Is(err error, code Code) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && known.Code == code
}

// IsRefusal reports whether err is a guard's refusal, as opposed to a failure.
func IsRefusal(err error) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && known.Kind == Refused
}

// Summary puts an error and its further reasons on one line.
func Summary(err error) string {
	described := From(err)
	for _, also := range described.Also {
		described.Message += "; " + also.Message
	}
	return strings.Join(strings.Fields(described.Message), " ")
}

// Interrupted is the cause of a context that a signal cancelled.
func Interrupted(signal syscall.Signal) *Error {
	return New(Kind(128+int(signal)), Signalled, "stopped by a signal (%s)", signal)
}
