package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func settingsWithEveryHook(c *Client) string {
	var events []string
	for _, hook := range c.Hooks {
		events = append(events, fmt.Sprintf("%q: [%s]", hook.Event, c.SettingsEntry(hook)))
	}
	return `{"hooks": {` + strings.Join(events, ",\n") + "}}"
}

func TestOurHookMustBeUnderEveryEvent(t *testing.T) {
	t.Parallel()
	whole := settingsWithEveryHook(Gemini)
	for settings, want := range map[string]bool{
		whole:                    true,
		"// A comment\n" + whole: true,
		strings.Replace(whole, "aw hook gemini", "notify-send", 1):     false,
		strings.Replace(whole, `"BeforeAgent"`, `// "BeforeAgent"`, 1): false,
		strings.Replace(whole, `{"hooks": {`, `{"old": {`, 1):          false,
		"": false,
	} {
		if got := Gemini.ListsEveryHook(settings); got != want {
			t.Errorf("got %v for %s", got, settings)
		}
	}
}

func TestHooksThatNeedTrustDoNotCountForBeingListed(t *testing.T) {
	t.Parallel()
	for client, want := range map[*Client]bool{Gemini: true, Codex: false} {
		dir := t.TempDir()
		path := filepath.Join(dir, client.Settings)
		if err := os.Mkdir(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(settingsWithEveryHook(client)), 0o666); err != nil {
			t.Fatal(err)
		}
		start := fmt.Sprintf(`{"session_id": "s", "hook_event_name": "SessionStart", "cwd": %q}`, dir)
		event, err := client.Read(strings.NewReader(start), func(string) string { return "" })
		if err != nil || event.HasEveryHook != want {
			t.Errorf("%s: got %v and %v", client.Name, event.HasEveryHook, err)
		}
	}
}
