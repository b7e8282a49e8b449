package cli

import (
	"fmt"
	"strings"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// Failure is a command that did not succeed. Its text is the whole report.
type Failure struct {
	code   int
	report string
}

func (f *Failure) Error() string { return f.report }

// ExitStatus is the exit code, under the name that Mage looks for.
func (f *Failure) ExitStatus() int { return f.code }

// finish prints the JSON answer, and turns an error into a Failure.
func (c *invocation) finish(err error) error {
	c.Progress("")
	if c.json {
		if printErr := c.printJSON(err); err == nil {
			err = printErr
		}
	}
	if err == nil {
		return nil
	}
	failure := problem.From(err)
	return &Failure{code: int(failure.Kind), report: c.report(failure)}
}

func (c *invocation) printJSON(failure error) error {
	answer := c.answer
	if failure != nil {
		if answer == nil {
			answer = new(api.Failure)
		}
		answer.SetError(c.front.Error(failure))
	}
	if answer == nil {
		return nil
	}
	return api.Encode(c.out, answer)
}

// report lays out every reason of a failure, each with its commands.
func (c *invocation) report(failure *problem.Error) string {
	reasons := append([]*problem.Error{failure}, failure.Also...)
	return strings.TrimSuffix(strings.Join(api.Each(reasons, c.reportReason), "\n"), "\n")
}

func (c *invocation) reportReason(reason *problem.Error) string {
	var block strings.Builder
	isRefusal := reason.Kind == problem.Refused || reason.Code == problem.Claimed
	if !isRefusal && c.env.Mage == nil { // Mage adds "Error:" itself.
		block.WriteString(c.err.paint(red, "error:") + " ")
	}
	lines := api.Each(strings.Split(reason.Message, "\n"), text.Printable)
	block.WriteString(strings.Join(lines, "\n  ") + "\n")
	for _, detail := range reason.Details {
		if detail.Label == problem.PathLabel {
			detail.Text = c.short(detail.Text)
		}
		fmt.Fprintf(&block, "  %-7s %s\n", detail.Label, text.Printable(detail.Text))
	}
	if len(reason.Details) > 0 && len(reason.Hints) > 0 {
		block.WriteString("\n")
	}
	return block.String() + c.hintLines(reason.Hints)
}
