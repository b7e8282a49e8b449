//go:build clients && unix

package clients

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// model stands in for a model's API. It hands each turn to the test, which decides the answer.
type model struct {
	url    string
	client client
	turns  chan turn
}

// turn is a request that waits for the model's answer.
type turn struct {
	history []json.RawMessage
	// answer takes the tool to call, or nil to end the conversation.
	answer chan *toolCall
}

// toolCall is what the model asks a client to do.
type toolCall struct {
	// namespace groups the tools of an MCP server, in Codex.
	namespace string
	name      string
	input     toolInput
	// patch is the input of Codex's apply_patch, which is not JSON.
	patch string
}

// toolInput has the arguments of all the tools that the tests call.
type toolInput struct {
	File    string `json:"file_path,omitempty"`
	Content string `json:"content,omitempty"`
	Command string `json:"command,omitempty"`
	Cmd     string `json:"cmd,omitempty"`
	Workdir string `json:"workdir,omitempty"`
	Dir     string `json:"dir_path,omitempty"`
	Name    string `json:"name,omitempty"`
	Yield   int    `json:"yield_time_ms,omitempty"`
	Action  string `json:"action,omitempty"`
	Discard bool   `json:"discard_changes,omitempty"`
	// Permissions lets a command of Codex leave the sandbox.
	Permissions string `json:"sandbox_permissions,omitempty"`
}

// request is what the three APIs are sent. Each has its own name for the history.
type request struct {
	Messages, Input, Contents, Tools []json.RawMessage
}

func startModel(t *testing.T, c client) *model {
	m := &model{client: c, turns: make(chan turn)}
	server := httptest.NewServer(m)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	m.url = server.URL
	return m
}

// proxyEnv sends the model whatever else a client asks of the network, and the model refuses it.
func (m *model) proxyEnv() []string {
	env := []string{"NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1"}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"} {
		env = append(env, name+"="+m.url, strings.ToLower(name)+"="+m.url)
	}
	return env
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost || r.URL.IsAbs() || !strings.HasSuffix(r.URL.Path, m.client.endpoint()) {
		http.Error(w, "the stand-in serves only the model", http.StatusNotFound)
		return
	}
	var req request
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(body, &req)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}

	var call *toolCall
	if len(req.Tools) > 0 { // A request without tools is an aside, such as for a title.
		next := turn{history: append(append(req.Messages, req.Input...), req.Contents...), answer: make(chan *toolCall, 1)}
		select {
		case m.turns <- next:
		case <-r.Context().Done():
			return
		}
		select {
		case call = <-next.answer:
		case <-r.Context().Done():
			return
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(w, m.client.stream("call_"+rand.Text(), call))
}

// event returns a server-sent event of a type, with these other members in its JSON.
func event(kind, members string) string {
	return fmt.Sprintf("event: %s\ndata: {\"type\": %q, %s}\n\n", kind, kind, members)
}

func toJSON[T string | toolInput](value T) string {
	data, _ := json.Marshal(value) // Neither type can fail.
	return string(data)
}

// sinceLastAnswer returns the strings in the messages that follow the model's last one.
func sinceLastAnswer(messages []json.RawMessage) string {
	var text strings.Builder
	for _, message := range messages {
		var head struct{ Role, Type string }
		_ = json.Unmarshal(message, &head) // A message without them is not the model's.
		if head.Role == "assistant" || head.Role == "model" || strings.HasSuffix(head.Type, "_call") {
			text.Reset()
			continue
		}
		decoder := json.NewDecoder(bytes.NewReader(message))
		for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
			if word, isString := token.(string); isString {
				text.WriteString(word + "\n")
			}
		}
	}
	return text.String()
}
