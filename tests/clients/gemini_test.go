//go:build clients && unix

package clients

import (
	"fmt"
	"os/exec"
	"path/filepath"
)

// gemini is the Gemini CLI, and the Gemini API.
type gemini struct{}

func (gemini) name() string { return "gemini" }

const geminiSettings = `{
	"security": {"auth": {"selectedType": "gemini-api-key"}},
	"privacy": {"usageStatisticsEnabled": false},
	"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}
}`

func (gemini) command(p *project, modelURL string) *exec.Cmd {
	p.write(filepath.Join(p.home, ".gemini", "settings.json"), geminiSettings)
	p.write(filepath.Join(p.home, ".gemini", "trustedFolders.json"), fmt.Sprintf(`{%q: "TRUST_FOLDER"}`, p.root))
	cmd := exec.Command(npmPath(".bin/gemini"), "--model=gemini-2.5-pro", "--approval-mode=yolo", "--prompt=Work.")
	cmd.Env = []string{"GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL=" + modelURL}
	return cmd
}

func (g gemini) interactive(p *project, modelURL string) *exec.Cmd {
	cmd := g.command(p, modelURL)
	cmd.Args = cmd.Args[:2]
	return cmd
}

func (g gemini) risky(command string) toolCall { return g.shell(command) }

func (gemini) endpoint() string { return ":streamGenerateContent" }

func (gemini) stream(_ string, call *toolCall) string {
	part := `{"text": "Done."}`
	if call != nil {
		part = fmt.Sprintf(`{"functionCall": {"name": %q, "args": %s}}`, call.name, toJSON(call.input))
	}
	return fmt.Sprintf(`data: {"candidates": [{"content": {"role": "model", "parts": [%s]}, "finishReason": "STOP"}]}`+"\n\n", part)
}

func (gemini) create(path, content string) toolCall {
	return toolCall{name: "write_file", input: toolInput{File: path, Content: content}}
}

func (gemini) shell(command string) toolCall {
	return toolCall{name: "run_shell_command", input: toolInput{Command: command}}
}

func (gemini) server(tool, name string) toolCall {
	return toolCall{name: "mcp_activework_" + tool, input: toolInput{Name: name}}
}
