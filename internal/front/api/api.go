// Package api is the contract with programs: the answer of each command as it
// appears in JSON, and the spelling of the commands that hints suggest.
//
// A key is never removed or given another meaning. Fields that are left out of
// the JSON serve the front ends that print for people.
//
// Start at Answer, and at Front.Spell for the hints. The other files have the answers, by command.
package api

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/activework/activework/internal/sys/problem"
)

// Answer is what a command returns.
type Answer interface {
	// SetError adds the failure that the command ended with.
	SetError(*Error)
}

// Failure is embedded in every answer. It is the whole answer if the command has nothing else to say.
type Failure struct {
	Error *Error `json:"error,omitempty"`
}

// SetError implements Answer.
func (f *Failure) SetError(failure *Error) { f.Error = failure }

// Error says why a command failed.
type Error struct {
	Code    problem.Code `json:"code"`
	Message string       `json:"message"`
	// Hint is a command that resolves the failure, or else advice, or "".
	Hint string `json:"hint"`
}

// Error describes any error.
func (f Front) Error(err error) *Error {
	failure := problem.From(err)
	described := &Error{Code: failure.Code, Message: failure.Message, Hint: f.First(failure.Hints)}
	for _, also := range failure.Also {
		described.Message += "; " + also.Message
	}
	for _, detail := range failure.Details {
		if detail.Label == problem.FixLabel && described.Hint == "" {
			described.Hint = detail.Text
		}
	}
	if failure.Code == problem.Ambiguous {
		candidates := Each(failure.Hints, func(hint problem.Hint) string { return hint.Name })
		described.Message += " (" + strings.Join(candidates, ", ") + ")"
	}
	return described
}

// Encode writes an answer as one JSON object.
func Encode(w io.Writer, answer Answer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(answer)
}

// List keeps an empty list from being written as null.
func List[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// Each converts a list, and never returns nil.
func Each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
