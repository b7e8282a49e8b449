// Package problem describes failures as data: what kind they are, what caused
// them and which commands resolve them. Front ends decide how to print them.
package problem

import (
	"errors"
	"fmt"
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

// Hint is a command that the user can paste.
type Hint struct {
	Label string
	// Command is one of our commands, or a program's name when External is set.
	Command  string
	Args     []string
	External bool
}

// Run suggests one of our own commands.
func Run(label, command string, args ...string) Hint {
	return Hint{Label: label, Command: command, Args: args}
}

// Shell suggests another program.
func Shell(label, program string, args ...string) Hint {
	return Hint{Label: label, Command: program, Args: args, External: true}
}

// Detail is one labelled line under a message.
type Detail struct{ Label, Text string }

// Error is a failure that the user can act on.
type Error struct {
	Kind    Kind
	Code    string
	Message string
	Details []Detail
	Hints   []Hint
	// Also holds further reasons for the same refusal.
	Also []*Error
}

func (e *Error) Error() string { return e.Message }

// New returns an Error with a formatted message.
func New(kind Kind, code, format string, args ...any) *Error {
	return &Error{Kind: kind, Code: code, Message: fmt.Sprintf(format, args...)}
}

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
	described := Error{Kind: Failed, Code: "failed"}
	if known, ok := errors.AsType[*Error](err); ok {
		described = *known
	}
	described.Message = err.Error()
	return &described
}

// Is reports whether err is an Error with the given code.
func Is(err error, code string) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && known.Code == code
}

// Interrupted is the cause of a context that a signal cancelled.
func Interrupted(signal syscall.Signal) *Error {
	return New(Kind(128+int(signal)), "interrupted", "stopped by a signal (%s)", signal)
}
