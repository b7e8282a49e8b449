package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/text"
)

// answer is the JSON object of a command. Each kind embeds failed.
type answer interface{ fail(*errorJSON) }

type failed struct {
	Error *errorJSON `json:"error,omitempty"`
}

func (f *failed) fail(e *errorJSON) { f.Error = e }

type errorJSON struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
}

// list keeps an empty list from being written as null.
func list[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// finish prints the JSON answer, and turns an error into a Failure.
func (a *app) finish(err error) error {
	a.Progress("")
	var described *problem.Error
	if err != nil {
		described = problem.From(err)
	}
	if a.json && (a.answer != nil || err != nil) {
		if a.answer == nil {
			a.answer = new(failed)
		}
		if err != nil {
			a.answer.fail(a.errorJSON(described))
		}
		encoder := json.NewEncoder(a.out)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		if encodeErr := encoder.Encode(a.answer); encodeErr != nil && err == nil {
			described = problem.From(encodeErr)
		}
	}
	if described == nil {
		return nil
	}
	return &Failure{int(described.Kind), a.report(described)}
}

func (a *app) errorJSON(e *problem.Error) *errorJSON {
	out := &errorJSON{Code: string(e.Code), Message: e.Message, Hint: a.first(e.Hints)}
	for _, also := range e.Also {
		out.Message += "; " + also.Message
	}
	for _, detail := range e.Details {
		if detail.Label == "fix" && out.Hint == "" {
			out.Hint = detail.Text
		}
	}
	if e.Code == "ambiguous" {
		var candidates []string
		for _, hint := range e.Hints {
			candidates = append(candidates, hint.Args...)
		}
		out.Message += " (" + strings.Join(candidates, ", ") + ")"
	}
	return out
}

// report lays out every reason of a failure, each with its commands.
func (a *app) report(e *problem.Error) string {
	var blocks []string
	for _, reason := range append([]*problem.Error{e}, e.Also...) {
		var block strings.Builder
		if reason.Kind != problem.Refused && !a.mage { // Mage adds "Error:" itself.
			block.WriteString(a.err.paint(red, "error:") + " ")
		}
		for i, line := range strings.Split(reason.Message, "\n") {
			if i > 0 {
				block.WriteString("  ")
			}
			block.WriteString(text.Printable(line) + "\n")
		}
		for _, detail := range reason.Details {
			if detail.Label == "path" {
				detail.Text = a.short(detail.Text)
			}
			fmt.Fprintf(&block, "  %-7s %s\n", detail.Label, text.Printable(detail.Text))
		}
		if len(reason.Details) > 0 && len(reason.Hints) > 0 {
			block.WriteString("\n")
		}
		blocks = append(blocks, block.String()+a.hintLines(reason.Hints))
	}
	return strings.TrimSuffix(strings.Join(blocks, "\n"), "\n")
}
