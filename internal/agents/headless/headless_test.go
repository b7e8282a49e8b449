package headless

import (
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestARunIsJudgedByTheClientsOwnResult(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		client, printed string
		want            Result
	}{
		"Claude's error of the API": {"claude", `{"type":"system","subtype":"init","session_id":"s"}
			{"type":"result","subtype":"success","is_error":true,"result":"400"}`, Result{Conversation: "s", Error: "400"}},
		"Claude's denial, and its tokens of one run": {"claude", `{"type":"result","subtype":"success","permission_denials":[{"tool_name":"Bash"},{"tool_name":"Bash"}],` +
			`"usage":{"input_tokens":100,"cache_read_input_tokens":20,"output_tokens":3}}`, Result{Succeeded: true, Denied: []string{"Bash"}, Tokens: new(int64(123))}},
		"Claude's unknown conversation": {"claude", `{"type":"result","subtype":"error_during_execution","session_id":"s","errors":["none"]}`, Result{Error: "none"}},
		"Codex adds tokens up, and warns with errors": {"codex", `{"type":"thread.started","thread_id":"t"}
			{"type":"item.completed","item":{"type":"error","message":"mind"}}
			{"type":"turn.completed","usage":{"input_tokens":120,"output_tokens":5}}`, Result{Conversation: "t", Succeeded: true, Tokens: new(int64(25))}},
		"Codex fails":               {"codex", `{"type":"turn.failed","error":{"message":"limit"}}`, Result{Error: "limit"}},
		"Gemini, after a warning":   {"gemini", "Loaded\n" + `{"type":"result","status":"success","stats":{"total_tokens":109}}`, Result{Succeeded: true, Tokens: new(int64(109))}},
		"an id that reads as flag":  {"gemini", `{"type":"init","session_id":"--yolo"}`, Result{}},
		"an event that is too long": {"codex", strings.Repeat("x", longestEvent) + "x\n" + `{"type":"turn.completed"}`, Result{Succeeded: true}},
	} {
		const earlierTokens = 100
		reader := Named(c.client).NewReader(io.Discard, earlierTokens)
		for piece := range slices.Chunk([]byte(c.printed), 50) {
			_, _ = reader.Write(piece)
		}
		reader.End()
		if !reflect.DeepEqual(reader.Result, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, reader.Result, c.want)
		}
	}
}

func TestTheUsersPermissionsReplaceOurs(t *testing.T) {
	t.Parallel()
	for want, got := range map[string][]string{
		"codex exec --json --sandbox=workspace-write -m x resume id -": Named("codex").Command([]string{"-m", "x"}, "id"),
		"codex exec --json -s read-only -":                             Named("codex").Command([]string{"-s", "read-only"}, ""),
		"gemini --output-format=stream-json --approval-mode=yolo":      Named("gemini").Command([]string{"--approval-mode=yolo"}, ""),
	} {
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}
