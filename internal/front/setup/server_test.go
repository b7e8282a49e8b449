package setup_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/front/setup"
	"github.com/activework/activework/internal/sys/problem"
)

const codexConfig = ".codex/config.toml"

// quotedNames lists the server's variables as TOML, less one.
func quotedNames(except string) string {
	names := slices.DeleteFunc(slices.Clone(agent.ServerVariables), func(name string) bool { return name == except })
	return `"` + strings.Join(names, `", "`) + `"`
}

func TestCodexGetsTheServerAndItsVariablesHoweverItsFileIsSpelled(t *testing.T) {
	t.Parallel()
	// Each case is the file afterwards. What init adds is between « and ».
	for _, marked := range []string{
		"«[mcp_servers.activework]\ncommand = \"aw\"\nargs = [\"mcp\"]\nVARS\n»",
		"[mcp_servers.activework]\ncommand = \"aw\"\nargs = [\"mcp\"] # Mine«\nVARS»\n\n[mcp_servers.activework.env]\nA = 'b'\n",
		"\ufeff[ 'mcp_servers' . \"activework\" ]\r\ncommand = 'aw'«\r\nVARS»\r\n",
		"[mcp_servers.activework]\ncommand = 'aw'\nenv = {A = 'b'}«\nVARS»",
		"[mcp_servers.activework]\nenv_vars = [«OTHERS, » # Mine\n  'MINE',\n  'GH_TOKEN',\n]\n",
		"[mcp_servers.activework]\nenv_vars = [«OTHERS, »{name = 'GH_TOKEN'}]\n",
		"[mcp_servers.activework]\nenv_vars = [«NAMES»]\n",
		"[mcp_servers.activework]\nurl = 'http://localhost'\n",
		"[mcp_servers]\nactivework = {command = 'aw', args = ['mcp']«, VARS»}\nother = {command = 'x'}\n",
		"mcp_servers.activework.command = 'aw'«\nmcp_servers.activework.VARS»\n[features]\n",
		"mcp_servers = {«activework.command = \"aw\", activework.args = [\"mcp\"], activework.VARS, »other = {command = 'x'}}\n",
		"mcp_servers = {«activework.command = \"aw\", activework.args = [\"mcp\"], activework.VARS»}\n",
		"note = '''\n[mcp_servers.activework]\n'''\n«\n[mcp_servers.activework]\ncommand = \"aw\"\nargs = [\"mcp\"]\nVARS\n»",
	} {
		before := marked
		if start, rest, adds := strings.Cut(marked, "«"); adds {
			_, end, _ := strings.Cut(rest, "»")
			before = start + end
		}
		want := strings.NewReplacer("«", "", "»", "",
			"VARS", "env_vars = ["+quotedNames("")+"]", "NAMES", quotedNames(""), "OTHERS", quotedNames("GH_TOKEN")).Replace(marked)
		root := checkoutWith(t, map[string]string{codexConfig: before})
		for range 2 {
			mustInit(t, root, setup.Options{Codex: true, MCP: true})
			if got := read(t, root, codexConfig); got != want {
				t.Errorf("%q became\n%s", before, got)
			}
		}
	}
}

func TestABadCodexConfigurationIsExplainedAndLeftAlone(t *testing.T) {
	t.Parallel()
	for before, want := range map[string]string{
		"a = 1\nb = \n":     "line 2",
		"\xff\xfea\x00":     "UTF-8",
		"mcp_servers = 1\n": "mcp_servers is not a table",
		"[mcp_servers.activework]\nenv_vars = 'A'\n": "env_vars is not a list",
	} {
		root := checkoutWith(t, map[string]string{codexConfig: before})
		_, err := setup.Init(t.Context(), root, setup.Options{Codex: true, MCP: true})
		if !problem.Is(err, problem.BadSettings) || !strings.Contains(err.Error(), want) || read(t, root, codexConfig) != before {
			t.Errorf("%q: got %v, want %q", before, err, want)
		}
	}
}

func TestServersThatAreListedAlreadyGetNamesAndNoValues(t *testing.T) {
	t.Setenv("GITLAB_TOKEN", "secret")
	root := checkoutWith(t, map[string]string{
		codexConfig:           "[mcp_servers.activework]\ncommand = \"aw\"\n",
		agent.Gemini.Settings: `{"mcpServers": {"activework": {"command": "/my/aw", "env": {"GH_TOKEN": "$MINE"}}}}`,
	})
	mustInit(t, root, setup.Options{MCP: true})

	var settings struct {
		MCPServers map[string]struct {
			Command string
			Env     map[string]string
		}
	}
	if err := json.Unmarshal([]byte(read(t, root, agent.Gemini.Settings)), &settings); err != nil {
		t.Fatal(err)
	}
	ours := settings.MCPServers["activework"]
	if ours.Command != "/my/aw" || ours.Env["GH_TOKEN"] != "$MINE" || ours.Env["GITLAB_TOKEN"] != "$GITLAB_TOKEN" {
		t.Errorf("Gemini has %+v", ours)
	}
	if got := read(t, root, codexConfig); !strings.Contains(got, `"GITLAB_TOKEN"`) || strings.Contains(got, "secret") {
		t.Errorf("Codex has\n%s", got)
	}
}

func TestCodexHooksThatAreOffGetAWarning(t *testing.T) {
	for _, c := range []struct {
		project, user string
		wantWarning   bool
	}{
		{"[features]\nhooks = false", "", true},
		{"features.hooks=false", "", true},
		{"features = { 'hooks' = false }", "", true},
		{"[\"features\"]\ncodex_hooks = false", "", true},
		{"", "features.hooks = false", true},
		{"features.hooks = true", "features.hooks = false", false},
		{"features.codex_hooks = false", "features.hooks = true", false},
		{"[features]\n# hooks = false\n[other]\nhooks = false", "", false},
	} {
		t.Setenv("CODEX_HOME", checkoutWith(t, map[string]string{"config.toml": c.user}))
		result := mustInit(t, checkoutWith(t, map[string]string{codexConfig: c.project}), setup.Options{Codex: true})
		if warned := len(result.Warnings) > 0; warned != c.wantWarning {
			t.Errorf("%+v: warnings %q", c, result.Warnings)
		}
	}
}
