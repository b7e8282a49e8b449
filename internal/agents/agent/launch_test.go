package agent

import (
	"slices"
	"testing"
)

func TestAPromptIsNeverAnOptionOrASubcommand(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		client  *Client
		options Interactive
		want    []string
	}{
		{Claude, Interactive{}, []string{"claude"}},
		{Claude, Interactive{Prompt: "update"}, []string{"claude", "--", "update "}},
		{Claude, Interactive{Prompt: "-p x", Resume: "s", Extra: []string{"--model", "m"}}, []string{"claude", "--resume", "s", "--model", "m", "--", "-p x"}},
		{Codex, Interactive{Prompt: "go on", Resume: "s"}, []string{"codex", "resume", "s", "--no-daemon", "--", "go on"}},
		{Gemini, Interactive{Prompt: "--yolo"}, []string{"gemini", "--prompt-interactive=--yolo"}},
	} {
		if got := c.client.InteractiveArgs(c.options); !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
