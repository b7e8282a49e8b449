package agent

import (
	"encoding/json"
	"strings"

	"github.com/activework/activework/internal/sys/text"
)

// DenyCode is the exit code by which a hook stops a tool. The model is shown what is on stderr.
const DenyCode = 2

// Reply is what a hook has to say when it denies nothing.
type Reply struct {
	// ForModel is added to what the model reads, and ForUser is shown as a warning.
	ForModel, ForUser []string
	// Messages is text from the agent's inbox. Unlike in ForModel, its line breaks are kept.
	// At the end of a turn, it becomes the agent's next prompt.
	Messages string
}

type replyJSON struct {
	Warning string      `json:"systemMessage,omitempty"`
	Context contextJSON `json:"hookSpecificOutput,omitzero"`
	// Decision is "block" to keep a turn from ending. Reason is then the model's next prompt.
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
}

type contextJSON struct {
	Event string `json:"hookEventName"`
	Text  string `json:"additionalContext"`
}

// Encode returns a reply as the event's client wants it on stdout.
func (e Event) Encode(reply Reply) (string, error) {
	forModel, forUser := printableLines(reply.ForModel), printableLines(reply.ForUser)
	forModel = strings.TrimSpace(forModel + "\n" + reply.Messages)
	switch {
	case forModel == "" && forUser == "":
		return "", nil
	case e.Client == Claude && e.Kind == SessionStart && forUser == "":
		return forModel + "\n", nil
	}
	out := replyJSON{Warning: forUser}
	switch {
	case e.Kind == TurnEnd && reply.Messages != "":
		out.Decision = "block"
		out.Reason = forModel
	case forModel != "":
		out.Context = contextJSON{Event: e.Name, Text: forModel}
	}
	data, err := json.Marshal(out)
	return string(data) + "\n", err
}

func printableLines(lines []string) string {
	printable := make([]string, len(lines))
	for i, line := range lines {
		printable[i] = text.Printable(line)
	}
	return strings.Join(printable, "\n")
}
