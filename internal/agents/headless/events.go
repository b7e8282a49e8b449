package headless

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// eventType returns an event's type. The other keys of an event may have another form for each type.
func eventType(line []byte) string {
	var event struct{ Type string }
	_ = json.Unmarshal(line, &event) // Anything else is no event, and is ignored.
	return event.Type
}

type claudeEvent struct {
	Subtype   string
	SessionID string `json:"session_id"`
	IsError   bool   `json:"is_error"`
	Result    string
	Errors    []string
	Denials   []struct {
		Tool string `json:"tool_name"`
	} `json:"permission_denials"`
	// Usage is this run's. The event's other totals add up over resumes.
	Usage *struct {
		Input       int64 `json:"input_tokens"`
		Output      int64 `json:"output_tokens"`
		CacheWrites int64 `json:"cache_creation_input_tokens"`
		CacheReads  int64 `json:"cache_read_input_tokens"`
	}
}

type claudeMessage struct {
	Message struct{ Content []struct{ Text, Name string } }
}

func (r *Reader) readClaude(line []byte) error {
	switch eventType(line) {
	case "system":
		var event claudeEvent
		err := json.Unmarshal(line, &event) // After an error, the fields that could be read are still used.
		if event.Subtype == "init" {
			r.setConversation(event.SessionID)
		}
		return err
	case "assistant":
		var event claudeMessage
		err := json.Unmarshal(line, &event)
		for _, part := range event.Message.Content {
			r.printLine(part.Text)
			r.printTool(part.Name)
		}
		return err
	case "result":
		var event claudeEvent
		if err := json.Unmarshal(line, &event); err != nil {
			return err
		}
		r.readClaudeResult(event)
	}
	return nil
}

func (r *Reader) readClaudeResult(event claudeEvent) {
	r.Succeeded = true
	if event.IsError || event.Subtype != "success" { // After an error of the API, the subtype is still success.
		r.fail(cmp.Or(event.Result, strings.Join(event.Errors, "; "), event.Subtype))
	}
	for _, denial := range event.Denials {
		if !slices.Contains(r.Denied, denial.Tool) {
			r.Denied = append(r.Denied, denial.Tool)
		}
	}
	if used := event.Usage; used != nil {
		r.countTokens(used.Input + used.Output + used.CacheWrites + used.CacheReads)
	}
}

type codexEvent struct {
	ThreadID string `json:"thread_id"`
	Message  string
	Error    struct{ Message string }
	Item     struct{ Type, Text, Command, Message string }
	Usage    *struct {
		Input  int64 `json:"input_tokens"`
		Output int64 `json:"output_tokens"`
	}
}

func (r *Reader) readCodex(line []byte) error {
	var event codexEvent
	if err := json.Unmarshal(line, &event); err != nil {
		return err
	}
	switch eventType(line) {
	case "thread.started":
		r.setConversation(event.ThreadID)
	case "item.completed": // An item of the type error is only a warning.
		if words := cmp.Or(event.Item.Text, event.Item.Message); words != "" {
			r.printLine(words)
		} else {
			r.printTool(cmp.Or(event.Item.Command, event.Item.Type))
		}
	case "error": // Codex may try again, so this is not a failure yet.
		r.printLine(event.Message)
	case "turn.failed":
		r.fail(event.Error.Message)
	case "turn.completed":
		r.Succeeded = true
		if event.Usage != nil {
			r.countTokens(event.Usage.Input + event.Usage.Output)
		}
	}
	return nil
}

type geminiEvent struct {
	SessionID                      string `json:"session_id"`
	Tool                           string `json:"tool_name"`
	Role, Content, Status, Message string
	Error                          struct{ Message string }
	Stats                          *struct {
		Total int64 `json:"total_tokens"`
	}
}

func (r *Reader) readGemini(line []byte) error {
	var event geminiEvent
	if err := json.Unmarshal(line, &event); err != nil {
		return err
	}
	switch eventType(line) {
	case "init":
		r.setConversation(event.SessionID)
	case "message":
		if event.Role == "assistant" && event.Content != "" {
			r.print(event.Content)
		}
	case "tool_use":
		r.printTool(event.Tool)
	case "error":
		r.printLine(event.Message)
	case "result":
		r.Succeeded = true
		if event.Status != "success" {
			r.fail(event.Error.Message)
		}
		if event.Stats != nil {
			r.countTokens(event.Stats.Total)
		}
	}
	return nil
}

func (r *Reader) printTool(name string) {
	if name != "" {
		r.printLine("> " + name)
	}
}
