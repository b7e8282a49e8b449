package headless

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// kindOf returns an event's type. The other keys of an event may have another form for each type.
func kindOf(line []byte) string {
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
	var event claudeEvent
	var said claudeMessage
	var err error
	switch kindOf(line) {
	case "system":
		if err = json.Unmarshal(line, &event); event.Subtype == "init" {
			r.start(event.SessionID)
		}
	case "assistant":
		err = json.Unmarshal(line, &said)
		for _, part := range said.Message.Content {
			r.say(part.Text)
			r.sayTool(part.Name)
		}
	case "result":
		if err = json.Unmarshal(line, &event); err == nil {
			r.readClaudeResult(event)
		}
	}
	return err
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
	switch kindOf(line) {
	case "thread.started":
		r.start(event.ThreadID)
	case "item.completed": // An item of the type error is only a warning.
		if words := cmp.Or(event.Item.Text, event.Item.Message); words != "" {
			r.say(words)
		} else {
			r.sayTool(cmp.Or(event.Item.Command, event.Item.Type))
		}
	case "error": // It may try again.
		r.say(event.Message)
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
	switch kindOf(line) {
	case "init":
		r.start(event.SessionID)
	case "message":
		if event.Role == "assistant" && event.Content != "" {
			r.stream(event.Content)
		}
	case "tool_use":
		r.sayTool(event.Tool)
	case "error":
		r.say(event.Message)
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

func (r *Reader) sayTool(name string) {
	if name != "" {
		r.say("> " + name)
	}
}
