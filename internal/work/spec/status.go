package spec

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/sys/yamldoc"
)

// Status says whether a spec is to be run.
type Status string

// The statuses of a spec.
const (
	Open      Status = ""
	Completed Status = "completed"
	Cancelled Status = "cancelled"
	// Paused is a spec that must not run yet.
	Paused Status = "paused"
)

// statusWords lists how people write each status, in lower case and with single spaces.
var statusWords = map[Status][]string{
	Completed: {"completed", "complete", "done", "finished", "closed", "merged", "shipped", "implemented", "resolved", "archived"},
	Cancelled: {"cancelled", "canceled", "abandoned", "dropped", "obsolete", "superseded", "wontfix", "won t fix", "won t do"},
	Paused:    {"paused", "blocked", "on hold", "hold", "held", "deferred", "postponed", "waiting", "rejected"},
	Open: {
		"pending", "ready", "todo", "to do", "open", "new", "planned", "queued", "not started", "approved",
		"active", "in progress", "wip", "failed", "needs attention",
	},
}

var letters = text.Regexp(`\p{L}+`)

// statusOf reads a status from the first words of a text, as in "✅ Done (last week)".
func statusOf(written string) (status Status, known bool) {
	words := strings.Join(letters().FindAllString(strings.ToLower(written), -1), " ") + " "
	for status, spellings := range statusWords {
		if slices.ContainsFunc(spellings, func(spelling string) bool { return strings.HasPrefix(words, spelling+" ") }) {
			return status, true
		}
	}
	return Open, written == ""
}

func (s *Spec) readStatus(value *yaml.Node) {
	written := yamldoc.Text(value)
	status, known := statusOf(written)
	switch {
	case !known || written == "" && !yamldoc.Null(value) && yamldoc.Resolve(value).Kind != yaml.ScalarNode:
		s.pause(fmt.Sprintf("its status %q is unknown: write pending, completed, cancelled or paused", written))
	case status == Paused:
		s.pause("its spec has the status " + written)
	case status != Open:
		s.Status = status
	}
}

// readApproval pauses a spec if its approval was rejected, or is required and still missing.
func (s *Spec) readApproval(value *yaml.Node) {
	verdict := strings.ToLower(yamldoc.Text(value))
	required := verdict == "pending" || verdict == "required"
	if mapping := yamldoc.Resolve(value); mapping.Kind == yaml.MappingNode {
		for key, field := range yamldoc.Pairs(mapping) {
			switch yamldoc.Key(key) {
			case "status":
				verdict = strings.ToLower(yamldoc.Text(field))
			case "required":
				_ = field.Decode(&required) // Anything but a yes is a no.
			}
		}
	}
	switch {
	case verdict == "rejected":
		s.pause("its approval was rejected")
	case required && verdict != "approved":
		s.pause("it needs an approval")
	}
}

func (s *Spec) pause(because string) {
	if s.Status == Open {
		s.Status = Paused
		s.PausedBecause = because
	}
}
