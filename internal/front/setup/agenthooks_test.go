package setup_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/front/setup"
	"github.com/activework/activework/internal/sys/problem"
)

const (
	settingsFile = ".claude/settings.json"
	ourHook      = `{"hooks": [{"type": "command", "command": "aw hook claude"}]}`
)

func withHooks(t *testing.T, settings string) string {
	t.Helper()
	root := checkoutWith(t, map[string]string{settingsFile: settings})
	mustInit(t, root, setup.Options{Claude: true})
	return read(t, root, settingsFile)
}

func TestHooksAreIndentedLikeTheirNeighboursAndTheRestStaysAsItIs(t *testing.T) {
	t.Parallel()
	var others string
	for _, hook := range agent.Claude.Hooks {
		if hook.Kind != agent.SessionStart && hook.Kind != agent.SessionEnd {
			others += "\t\t\"" + hook.Event + `": [` + ourHook + "],\n"
		}
	}
	before := `{
	"z" : 1.50,

	"hooks": {
` + others + `		"SessionStart": [
			{"hooks": [{"command": "a && \u0062"}]}
		]
	},
	"allow": ["Read",   "Edit"]
}`
	after := `{
	"z" : 1.50,

	"hooks": {
` + others + `		"SessionStart": [
			{"hooks": [{"command": "a && \u0062"}]},
			{
				"hooks": [
					{
						"type": "command",
						"command": "aw hook claude"
					}
				]
			}
		],
		"SessionEnd": [
			{
				"hooks": [
					{
						"type": "command",
						"command": "aw hook claude"
					}
				]
			}
		]
	},
	"allow": ["Read",   "Edit"]
}`
	for name, restyle := range map[string]func(string) string{
		"tabs":            func(s string) string { return s },
		"four spaces":     strings.NewReplacer("\t", "    ").Replace,
		"CRLF":            strings.NewReplacer("\n", "\r\n").Replace,
		"byte order mark": func(s string) string { return "\ufeff" + s + "\n" },
	} {
		if got := withHooks(t, restyle(before)); got != restyle(after) {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func TestSettingsOnOneLineStayOnOneLine(t *testing.T) {
	t.Parallel()
	var events []string
	for _, hook := range agent.Claude.Hooks {
		entry := ourHook
		if hook.Matcher != "" {
			entry = `{"matcher": "` + hook.Matcher + `", ` + ourHook[1:]
		}
		events = append(events, `"`+hook.Event+`": [`+entry+`]`)
	}
	want := `{"a": 1, "hooks": {` + strings.Join(events, ", ") + "}}\n"
	if got := withHooks(t, `{"a": 1}`+"\n"); got != want {
		t.Errorf("got %s", got)
	}
}

func TestEveryEventGetsTheHookWhateverIsMissing(t *testing.T) {
	t.Parallel()
	for _, before := range []string{
		"",
		"null",
		"{ }",
		`{"hooks": null}`,
		`{"hooks": {"SessionEnd": null, "SessionStart": [ ]}}`,
		`{"hooks": {}, "hooks": {}}`,
		"\xff\xfe{\x00}\x00",
	} {
		after := withHooks(t, before)
		var settings map[string]json.RawMessage // Of a repeated key, this keeps the last.
		if err := json.Unmarshal([]byte(after), &settings); err != nil {
			t.Fatalf("%q: %v in\n%s", before, err, after)
		}
		if strings.Count(string(settings["hooks"]), "aw hook claude") != len(agent.Claude.Hooks) {
			t.Errorf("%q became\n%s", before, after)
		}
	}
}

func TestAnotherWorktreeCreateHookGetsAWarning(t *testing.T) {
	t.Parallel()
	root := checkoutWith(t, map[string]string{settingsFile: `{"hooks": {"WorktreeCreate": [{"hooks": [{}]}]}}`})
	result := mustInit(t, root, setup.Options{Claude: true})
	if len(result.Warnings) != 1 {
		t.Errorf("warnings: %q", result.Warnings)
	}
}

func TestBadSettingsAreExplainedAndNothingIsWritten(t *testing.T) {
	t.Parallel()
	for before, want := range map[string]string{
		"{\n\"a\": 1,\n\"b\": [1,]\n}":  "line 3: invalid character ']'",
		"{\n// note\n}":                 "line 2: invalid character '/'",
		"[]":                            "expected a JSON object",
		`{"hooks": []}`:                 "expected a JSON object",
		`{"hooks": {"SessionEnd": {}}}`: "hooks.SessionEnd is not a list",
		"{\x00}\x00":                    "UTF-16 without a byte order mark",
	} {
		root := checkoutWith(t, map[string]string{settingsFile: before})
		_, err := setup.Init(t.Context(), root, setup.Options{Make: true, Claude: true})
		if !problem.Is(err, problem.BadSettings) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", before, err, want)
		}
		if after := read(t, root, settingsFile); after != before {
			t.Errorf("%q became %q", before, after)
		}
		if _, err := os.Stat(filepath.Join(root, "Makefile")); err == nil {
			t.Errorf("%q: the Makefile was written", before)
		}
	}
}

func TestAnEarlierSetUpGainsTheNewEventsAndEveryTool(t *testing.T) {
	t.Parallel()
	const entry = `{"matcher": "^(write_file|replace)$", "hooks": [{"type": "command", "command": "aw hook gemini"}]}`
	root := checkoutWith(t, map[string]string{agent.Gemini.Settings: `{"hooks": {"AfterTool": [` + entry + `]}}`})
	mustInit(t, root, setup.Options{Gemini: true})
	got := read(t, root, agent.Gemini.Settings)
	if !agent.Gemini.ListsEveryHook(got) || !strings.Contains(got, `"AfterTool": [{"matcher": ".*", "hooks"`) {
		t.Errorf("got %s", got)
	}
}
