package setup

import (
	"fmt"
	"strconv"

	"github.com/activework/activework/internal/agents/agent"
)

// addServer lists our MCP server in a client's settings, unless they list a server of that name.
func addServer(settings jsonNode) error {
	ours, err := serverIn(settings)
	if err != nil || !ours.isNull() {
		return err
	}
	return ours.set(`{"command": "aw", "args": ["mcp"]}`)
}

func serverIn(settings jsonNode) (jsonNode, error) {
	servers, err := settings.member("mcpServers")
	if err != nil {
		return jsonNode{}, err
	}
	return servers.member(agent.ServerName)
}

// addGeminiServer is addServer, and asks by name for the variables that Gemini would not pass on.
func addGeminiServer(settings jsonNode) error {
	if err := addServer(settings); err != nil {
		return err
	}
	ours, err := serverIn(settings)
	if err != nil {
		return err
	}
	env, err := ours.member("env")
	if err != nil {
		return fmt.Errorf("the server %s: %w", agent.ServerName, err)
	}
	for _, name := range agent.RedactedByGemini {
		value, err := env.member(name)
		if err == nil && value.isNull() {
			err = value.set(strconv.Quote("$" + name))
		}
		if err != nil {
			return fmt.Errorf("the env of the server %s: %w", agent.ServerName, err)
		}
	}
	return nil
}

// geminiHasServer reports whether the project's settings for Gemini list our server.
func (p *plan) geminiHasServer() bool {
	data, err := p.read(agent.Gemini.Settings)
	if err != nil {
		return false
	}
	file, err := parseJSONFile(data, jsonOptions{allowComments: true})
	if err != nil {
		return false
	}
	ours, err := serverIn(file.root())
	return err == nil && !ours.isNull()
}
