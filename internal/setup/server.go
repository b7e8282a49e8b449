package setup

import (
	"errors"
	"regexp"
	"unicode/utf8"

	"github.com/activework/activework/internal/agent"
	"github.com/activework/activework/internal/yamldoc"
)

// addServer lists our MCP server in a client's settings, unless they have one of its name.
func addServer(settings jsonNode) error {
	servers, err := settings.member("mcpServers")
	if err != nil {
		return err
	}
	ours, err := servers.member(agent.ServerName)
	if err != nil || !ours.isNull() {
		return err
	}
	return ours.set(`{"command": "aw", "args": ["mcp"]}`)
}

const (
	codexConfig = ".codex/config.toml"
	codexServer = "[mcp_servers." + agent.ServerName + "]\ncommand = \"aw\"\nargs = [\"mcp\"]\n"
)

var (
	listsOurServer = regexp.MustCompile(`(?m)^\s*\[\s*mcp_servers\s*\.\s*["']?` + agent.ServerName + `["']?\s*\]`)
	// closedServers matches the ways to list servers to which no table can be added.
	closedServers = regexp.MustCompile(`(?m)^\s*(mcp_servers\s*[=.]|` + agent.ServerName + `\s*[=.])`)
)

// addCodexServer plans a table for our server at the end of Codex's configuration.
func (p *plan) addCodexServer() error {
	before, err := p.read(codexConfig)
	if err != nil {
		return badSettings(codexConfig, err)
	}
	decoded, err := yamldoc.Decode(before)
	switch {
	case err != nil:
		return badSettings(codexConfig, err)
	case listsOurServer.Match(decoded):
		p.keep(codexConfig)
	case !utf8.Valid(before):
		return badSettings(codexConfig, errors.New("it is not in UTF-8, which is all that Codex reads"))
	case closedServers.Match(decoded):
		p.keep(codexConfig)
		p.warn("%s lists its servers inline; add %s there yourself, with the command aw and the argument mcp", codexConfig, agent.ServerName)
	default:
		p.update(codexConfig, before, appendParagraph(before, codexServer))
	}
	return nil
}
