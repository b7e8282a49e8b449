package agent

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func TestWhatAToolCallWouldDo(t *testing.T) {
	t.Parallel()
	const patch = `*** Update File: a.go\n*** Move to: b.go\n+*** Add File: content`
	for _, c := range []struct {
		client      *Client
		tool, input string
		want        Call
		wantErr     bool
	}{
		{client: Claude, tool: "Edit", input: `{"file_path": "a.go"}`, want: Call{Files: []string{"a.go"}}},
		{client: Claude, tool: "NotebookEdit", input: `{"notebook_path": "n"}`, want: Call{Files: []string{"n"}}},
		{client: Claude, tool: "Bash", input: `{"command": "ls"}`, want: Call{Command: "ls"}},
		{client: Claude, tool: "Read", input: `{"file_path": "a.go"}`},
		{client: Claude, tool: "Edit", input: `{}`, wantErr: true},
		{client: Claude, tool: "Bash", input: `[]`, wantErr: true},
		{client: Gemini, tool: "run_shell_command", input: `{"command": "ls", "dir_path": "d"}`, want: Call{Command: "ls", Dir: "d"}},
		{client: Codex, tool: "apply_patch", input: `{"command": "` + patch + `"}`, want: Call{Files: []string{"a.go", "b.go"}}},
		{client: Codex, tool: "Bash", input: `{"command": "apply_patch\n*** Add File: c"}`, want: Call{Files: []string{"c"}, Command: "apply_patch\n*** Add File: c"}},
	} {
		got, err := Event{Client: c.client, Tool: c.tool, Input: json.RawMessage(c.input)}.Call()
		if (err != nil) != c.wantErr || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s %s: got %+v, %v", c.tool, c.input, got, err)
		}
	}
}

func TestRepliesHaveTheFormThatTheClientReads(t *testing.T) {
	t.Parallel()
	forModel := Reply{ForModel: []string{"one", "two"}}
	for _, c := range []struct {
		client *Client
		reply  Reply
		want   string
	}{
		{Claude, Reply{}, ""},
		{Claude, forModel, "one\ntwo"},
		{Claude, Reply{ForUser: []string{"oh"}}, `{"systemMessage":"oh"}`},
		{Codex, forModel, `{"hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":"one\ntwo"}}`},
	} {
		got, err := Event{Client: c.client, Kind: SessionStart, Name: "SessionStart"}.Encode(c.reply)
		if err != nil || strings.TrimSpace(got) != c.want {
			t.Errorf("%s %+v: got %q, %v", c.client.Name, c.reply, got, err)
		}
	}
}

func TestWhenTheSameAgentGoesOn(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		event Event
		want  bool
	}{
		{Event{Kind: SessionStart, Source: "startup"}, false},
		{Event{Kind: SessionStart, Source: "resume"}, true},
		{Event{Kind: SessionEnd, Reason: "clear"}, true},
		{Event{Kind: SessionEnd, Reason: "logout", Source: "resume"}, false},
	} {
		if got := c.event.Continues(); got != c.want {
			t.Errorf("%+v: got %t", c.event, got)
		}
	}
}

func TestTheProgramOfACommandLine(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{"/bin/claude -p": "claude", "node --no-warnings /lib/gemini.js": "gemini", "sh -c claude": "sh", "node": ""} {
		if got := programOf(strings.Fields(line)); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
