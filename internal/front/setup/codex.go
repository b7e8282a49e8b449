package setup

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/sys/disk"
)

const (
	codexFolder = ".codex"
	codexConfig = codexFolder + "/config.toml"
)

// readTOML reads a file whose path is absolute, starts with "~/", or is relative to the root. A missing file is empty.
func (p *plan) readTOML(file string) (*tomlFile, error) {
	data, err := disk.ReadRegular(disk.Expand(p.root, file))
	if err != nil && !disk.Absent(err) {
		return nil, err
	}
	return parseTOMLFile(data)
}

// codexHasServer reports whether the project's configuration for Codex lists our server.
func (p *plan) codexHasServer() bool {
	config, err := p.readTOML(codexConfig)
	return err == nil && config.get("mcp_servers", agent.ServerName) != nil
}

// addCodexServer plans our server in Codex's configuration, with the variables that it needs.
func (p *plan) addCodexServer() error {
	config, err := p.readTOML(codexConfig)
	if err != nil {
		return badSettings(codexConfig, err)
	}
	before := config.encode()
	if err := listCodexServer(config); err != nil {
		return badSettings(codexConfig, err)
	}
	if err := askCodexForVariables(config); err != nil {
		return badSettings(codexConfig, err)
	}
	p.update(codexConfig, before, config.encode())
	return nil
}

// serverKey returns the path of one of our server's settings.
func serverKey(name string) []string { return []string{"mcp_servers", agent.ServerName, name} }

// listCodexServer adds our server, unless a server of that name is listed.
func listCodexServer(config *tomlFile) error {
	if config.get("mcp_servers", agent.ServerName) != nil {
		return nil
	}
	if err := config.add(serverKey("command"), `"aw"`); err != nil {
		return err
	}
	return config.add(serverKey("args"), `["mcp"]`)
}

// askCodexForVariables adds the names that our server's env_vars lacks. Codex leaves out a variable that is unset.
func askCodexForVariables(config *tomlFile) error {
	if config.get(serverKey("url")...) != nil { // Codex refuses env_vars for a server that it does not start.
		return nil
	}
	key := serverKey("env_vars")
	listed, _ := config.get(key...).([]any)
	var missing []string
	for _, name := range agent.ServerVariables {
		if !slices.ContainsFunc(listed, func(entry any) bool { return namesVariable(entry, name) }) {
			missing = append(missing, strconv.Quote(name))
		}
	}
	switch names := strings.Join(missing, ", "); {
	case names == "":
		return nil
	case config.get(key...) == nil:
		return config.add(key, "["+names+"]")
	default:
		return config.prepend(key, names)
	}
}

// namesVariable reports whether an entry of env_vars is for a variable. An entry is a name, or a table with the key "name".
func namesVariable(entry any, name string) bool {
	if table, isTable := entry.(map[string]any); isTable {
		entry = table["name"]
	}
	return entry == name
}

// codexHookSwitches are the keys that turn Codex's hooks on or off. The first that is set decides.
var codexHookSwitches = [][]string{{"hooks"}, {"features", "hooks"}, {"features", "codex_hooks"}}

// warnIfCodexHooksOff warns if Codex's configuration turns hooks off. The project's overrides the user's.
func (p *plan) warnIfCodexHooksOff() {
	usersConfig := "~/" + codexConfig
	if home := os.Getenv("CODEX_HOME"); home != "" {
		usersConfig = filepath.Join(home, "config.toml")
	}
	for _, key := range codexHookSwitches {
		for _, file := range []string{codexConfig, usersConfig} {
			config, err := p.readTOML(file)
			if err != nil { // Codex reports that itself, and does not start.
				continue
			}
			enabled, isSet := config.get(key...).(bool)
			if isSet && !enabled {
				p.warn("%s turns all hooks off, so ours will not run; remove %s = false there", file, strings.Join(key, "."))
			}
			if isSet {
				return
			}
		}
	}
}
