package agent

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/text"
)

// Call is what a tool is about to do.
type Call struct {
	// Files are the paths that the tool writes or deletes, as the agent spelled them.
	Files []string
	// Command is the shell command that the tool runs, or "".
	Command string
	// Dir is the folder that the tool starts in, or "" for the agent's folder.
	Dir string
}

// toolInput has the keys that we need of any client's tools.
type toolInput struct {
	File     string `json:"file_path"`
	Notebook string `json:"notebook_path"`
	// Command is a command line, or for apply_patch the patch.
	Command string `json:"command"`
	// Dir and Workdir are two clients' names for the same thing.
	Dir     string `json:"dir_path"`
	Workdir string `json:"workdir"`
}

// patchedFile finds the files in one of Codex's patches.
var patchedFile = text.Regexp(`(?m)^[ \t]*\*\*\* (?:Add File|Update File|Delete File|Move to): (.*\S)`)

// CallKey identifies the event's tool call among the calls that run at the same time. It is "" if the event names no tool.
// The key is made of only the tool and its command or file, because a request for permission has no id,
// and a client may add to the input afterwards.
func (e Event) CallKey() string {
	if e.Tool == "" {
		return ""
	}
	var input toolInput
	_ = json.Unmarshal(e.Input, &input) // If the input has another form, the key is made of the tool's name alone.
	return fmt.Sprintf("%s %.8x", e.Tool, sha256.Sum256([]byte(input.Command+input.File+input.Notebook)))
}

// Call describes the event's tool call. It is empty for a tool that neither edits nor runs a command.
func (e Event) Call() (Call, error) {
	edits := slices.Contains(e.Client.editTools, e.Tool)
	if !edits && !slices.Contains(e.Client.shellTools, e.Tool) {
		return Call{}, nil
	}
	var input toolInput
	if err := json.Unmarshal(e.Input, &input); err != nil {
		return Call{}, fmt.Errorf("cannot read the tool_input of %s: %w", e.Tool, err)
	}

	call := Call{Dir: cmp.Or(input.Dir, input.Workdir)}
	if file := cmp.Or(input.File, input.Notebook); file != "" {
		call.Files = []string{file}
	}
	// Codex also takes a patch that is given to its shell.
	if e.Client == Codex && (edits || strings.Contains(input.Command, "apply_patch")) {
		for _, match := range patchedFile().FindAllStringSubmatch(input.Command, -1) {
			call.Files = append(call.Files, match[1])
		}
	}
	switch {
	case !edits:
		call.Command = input.Command
	case len(call.Files) == 0:
		return Call{}, fmt.Errorf("the tool_input of %s names no file", e.Tool)
	}
	return call, nil
}
