package agent

import (
	"slices"
	"strings"
)

// Interactive describes a conversation to open in a terminal.
type Interactive struct {
	// Prompt is the first message, or "".
	Prompt string
	// Resume is the session to go on with, or "".
	Resume string
	// Extra are further arguments, such as HookArgs and the user's own.
	Extra []string
}

// InteractiveArgs returns the command line that opens a conversation. The prompt is never read as an option or a subcommand.
func (c *Client) InteractiveArgs(options Interactive) []string {
	args := []string{c.Name}
	if options.Resume != "" {
		args = append(args, c.ResumeArg, options.Resume)
	}
	args = slices.Concat(args, c.interactiveArgs, options.Extra)
	switch {
	case options.Prompt == "":
		return args
	case c.promptFlag != "":
		return append(args, c.promptFlag+"="+options.Prompt)
	case !strings.Contains(options.Prompt, " "): // Even after "--", a word such as "update" is a subcommand.
		return append(args, "--", options.Prompt+" ")
	}
	return append(args, "--", options.Prompt)
}

// TakesPromptOnResume reports whether the client can be given a first prompt when it resumes a conversation.
func (c *Client) TakesPromptOnResume() bool { return !c.promptRacesResume }
