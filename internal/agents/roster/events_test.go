package roster

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/activework/activework/internal/agents/agent"
)

var kindsByWord = map[string]agent.Kind{
	"start": agent.SessionStart, "end": agent.SessionEnd, "prompt": agent.Prompt, "before": agent.BeforeTool, "after": agent.AfterTool,
	"ask": agent.Question, "stop": agent.TurnEnd, "cut": agent.TurnAborted, "still-asking": agent.StillAsking, "still-idle": agent.StillIdle,
	"done": agent.SubagentEnd,
}

// play gives an agent a story. Each word is an event, "sub:" and a subagent's event, "send", "notice", or "again"
// for a copy of the last event. An event may end in "=" and the command that it is about.
// Play returns the calls for attention and the messages that were handed over.
func play(a *Agent, story string) string {
	var effects []string
	var event agent.Event
	for i, word := range strings.Fields(story) {
		switch word {
		case "send", "notice":
			a.Inbox = append(a.Inbox, Message{Text: word, Quiet: word == "notice"})
			continue
		case "again":
		default:
			name, isSubagents := strings.CutPrefix(word, "sub:")
			name, command, namesCall := strings.Cut(name, "=")
			event = agent.Event{Client: agent.Claude, SessionID: "s", Kind: kindsByWord[name], Digest: strconv.Itoa(i)}
			if namesCall {
				event.Tool = "Bash"
				event.Input = []byte(`{"command": "` + command + `"}`)
			}
			if isSubagents {
				event.Subagent = "sub"
			}
		}
		outcome := a.Apply(event, time.Unix(0, 0))
		if outcome.Attention != "" {
			effects = append(effects, string(outcome.Attention))
		}
		if outcome.Messages != "" {
			effects = append(effects, strconv.Itoa(strings.Count(outcome.Messages, "a message from"))+"@"+word)
		}
	}
	return strings.Join(effects, " ")
}

func TestWhatEventsMakeOfAnAgent(t *testing.T) {
	t.Parallel()
	prompted := Agent{InTurn: true, Launch: Launch{ID: "l"}}
	command := Agent{InTurn: true, Launch: Launch{ID: "l", Command: "a loop"}}
	for _, c := range []struct {
		from    Agent
		story   string
		want    State
		effects string
	}{
		{story: "start", want: Idle},
		{from: prompted, story: "start", want: Working},
		{from: prompted, story: "start again", want: Working},
		{from: prompted, story: "prompt start", want: Working},
		{story: "prompt before ask again still-asking", want: Waiting, effects: "waiting"},
		{story: "prompt ask after stop again still-idle", want: Idle, effects: "waiting idle"},
		{story: "prompt ask cut", want: Idle, effects: "waiting idle"},
		{story: "prompt ask still-idle", want: Waiting, effects: "waiting"},
		{story: "prompt end", want: Exited},
		{story: "prompt end stop", want: Exited},
		{from: command, story: "start prompt stop end", want: Working, effects: "idle"},

		{story: "prompt ask=a before=b after=b", want: Waiting, effects: "waiting"},
		{story: "prompt ask=a ask=b after=a", want: Waiting, effects: "waiting waiting"},
		{story: "prompt ask=a again after=a", want: Working, effects: "waiting"},
		{story: "prompt ask=a after=b stop", want: Idle, effects: "waiting idle"},
		{story: "prompt sub:ask=a stop sub:after=b", want: Waiting, effects: "waiting"},
		{story: "prompt sub:ask=a stop sub:done", want: Idle, effects: "waiting idle"},

		{story: "prompt sub:before sub:stop sub:done", want: Working},
		{story: "prompt stop sub:before", want: Idle, effects: "idle"},
		{story: "prompt sub:ask stop", want: Waiting, effects: "waiting"},
		{story: "prompt sub:ask still-asking stop sub:after", want: Idle, effects: "waiting idle"},

		{story: "prompt send send before sub:after after again", want: Working, effects: "2@after"},
		{story: "prompt send stop again", want: Working, effects: "1@stop"},
		{story: "prompt send stop stop", want: Idle, effects: "1@stop idle"},
		{story: "prompt notice stop prompt", want: Working, effects: "idle 1@prompt"},
		{story: "prompt send cut start prompt", want: Working, effects: "idle 1@prompt"},
	} {
		a := c.from
		if effects := play(&a, c.story); a.State() != c.want || effects != c.effects {
			t.Errorf("%s: got %s and %q, want %s and %q", c.story, a.State(), effects, c.want, c.effects)
		}
	}
}

func TestLongMessagesAreHandedOverInTurn(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", batchLimit)
	a := Agent{Inbox: []Message{{Text: "first"}, {Text: long}, {Text: "last"}}}
	for _, want := range []string{"first", long, "last"} {
		if got := a.takeMessages(); got != "activework: a message from :\n"+want {
			t.Errorf("got %.60q, want %.20q", got, want)
		}
	}
}
