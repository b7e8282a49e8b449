package headless

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"

	"github.com/activework/activework/internal/sys/text"
)

// Result is what a client has reported about one run.
type Result struct {
	// Conversation is "" if the client never got as far as starting or resuming one.
	Conversation string
	// Succeeded is set once the client has said that its turn ended well. Otherwise Error may say why not.
	Succeeded bool
	Error     string
	// Denied names the tools that it was not allowed to use.
	Denied []string
	// Tokens are those of this run alone, or nil.
	Tokens *int64
}

// Reader takes a client's stdout. It gathers the Result, and passes on what a person would want to read.
type Reader struct {
	Result
	// Started, if set, is called as soon as the conversation's id is known.
	Started func(conversation string)

	client *Client
	out    io.Writer
	// earlierTokens are those of the conversation's earlier runs.
	earlierTokens int64
	// line is the part of the current line that has arrived so far.
	line []byte
	// skipping is set for the rest of a line that is too long.
	skipping bool
	// midLine is set if the output so far does not end with a newline.
	midLine bool
}

// NewReader returns a reader for one run of a conversation that has used some tokens already.
func (c *Client) NewReader(out io.Writer, earlierTokens int64) *Reader {
	return &Reader{client: c, out: out, earlierTokens: earlierTokens}
}

// longestEvent keeps memory flat. Only an event that carries a huge file or a tool's output is longer.
const longestEvent = 8 << 20

func (r *Reader) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		r.skipping = r.skipping || len(r.line)+len(piece) > longestEvent
		if !r.skipping {
			r.line = append(r.line, piece...)
		}
		if bytes.HasSuffix(piece, []byte("\n")) {
			r.readLine()
		}
	}
	return len(data), nil
}

// End reads what is left. Call it when the client has ended.
func (r *Reader) End() {
	r.readLine()
	if r.midLine {
		r.print("\n")
	}
}

func (r *Reader) readLine() {
	if !r.skipping && len(r.line) > 0 {
		if !json.Valid(r.line) {
			r.printLine(string(r.line))
		} else if err := r.client.readEvent(r, r.line); err != nil {
			r.printLine("an event of " + r.client.Name + " was not understood: " + err.Error())
		}
	}
	r.line = r.line[:0]
	r.skipping = false
}

// printLine writes the words to the output, on a line of their own.
func (r *Reader) printLine(words string) {
	words = strings.TrimSpace(words)
	if words == "" {
		return
	}
	if r.midLine {
		words = "\n" + words
	}
	r.print(words + "\n")
}

// print writes a part of a message to the output.
func (r *Reader) print(words string) {
	_, _ = io.WriteString(r.out, words) // Lost output must not stop the agent.
	r.midLine = !strings.HasSuffix(words, "\n")
}

// conversationID is the form of an id that is safe to pass as an argument.
var conversationID = text.Regexp(`^\w[\w.-]{0,199}$`)

func (r *Reader) setConversation(conversation string) {
	if !conversationID().MatchString(conversation) || conversation == r.Conversation {
		return
	}
	r.Conversation = conversation
	if r.Started != nil {
		r.Started(conversation)
	}
}

func (r *Reader) fail(why string) {
	r.Succeeded = false
	r.Error = why
	r.printLine(why)
}

func (r *Reader) countTokens(reported int64) {
	if r.client.addsUpTokens && reported >= r.earlierTokens {
		reported -= r.earlierTokens
	}
	r.Tokens = &reported
}
