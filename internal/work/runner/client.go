package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"github.com/activework/activework/internal/agents/headless"
	"github.com/activework/activework/internal/sys/shell"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/work/task"
)

// runClient runs a named client in the task's conversation. If the client cannot find that conversation, it gets the
// spec again in a new one. Command comes from agentCommand.
func (a *attempt) runClient(ctx context.Context, client *headless.Client, command shell.Command) (headless.Result, error) {
	prompt := a.promptWithSpec()
	if a.Conversation != nil && a.Conversation.Client == client.Name && a.Conversation.ID != "" {
		resumePrompt := prompt
		if a.Stage == task.Revising && a.Feedback != nil {
			resumePrompt = feedbackPrompt + a.feedbackText()
		}
		result, err := a.converse(ctx, client, command, resumePrompt)
		if _, exited := errors.AsType[*shell.Exit](err); !exited || result.Conversation != "" {
			return result, err
		}
		a.log.Warn("its conversation could not be resumed, so a new one is started")
	}
	earlier := a.Conversation
	a.Conversation = &task.Conversation{Client: client.Name}
	result, err := a.converse(ctx, client, command, prompt)
	if result.Conversation == "" && earlier != nil { // The client cannot start at all, so the conversation may still be there.
		a.Conversation = earlier
	}
	return result, err
}

// converse sends one prompt in the task's conversation, and waits for the client to end.
func (a *attempt) converse(ctx context.Context, client *headless.Client, command shell.Command, prompt string) (headless.Result, error) {
	stderrFile := a.log.pathInRun(".stderr")
	args := slices.Concat(client.HookArgs(a.site.Path, a.run.AgentArgs), a.run.AgentArgs)
	output := command.Output
	reader := client.NewReader(output, a.Conversation.Tokens)
	// The process and the conversation are reported by different goroutines.
	var recording sync.Mutex
	recordProcess := command.Started
	command.Started = func(pid int) {
		recording.Lock()
		defer recording.Unlock()
		recordProcess(pid)
	}
	reader.Started = func(id string) {
		recording.Lock()
		defer recording.Unlock()
		a.Conversation.ID = id
		a.record()
	}
	// Stderr has a file of its own, because in one pipe a warning could land in the middle of an event.
	command.Line = text.QuoteAll(client.Command(args, a.Conversation.ID)) + " 2>" + text.Quote(stderrFile)
	command.Stdin = strings.NewReader(prompt)
	command.Output = reader
	err := command.Run(ctx)
	reader.End()

	result := reader.Result
	stderrEnd := drainFile(output, stderrFile)
	if !result.Succeeded && result.Error == "" {
		result.Error = stderrEnd
	}
	if result.Tokens != nil {
		a.Conversation.Tokens += *result.Tokens
	}
	return result, err
}

// drainFile copies a file to output, and deletes it. It returns the file's last lines.
func drainFile(output io.Writer, path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer os.Remove(path)
	defer file.Close()
	end := &text.Tail{Size: 600}
	_, _ = io.Copy(io.MultiWriter(end, output), file) // It is only for the log.
	return lastLinesJoined(end.String())
}

// lastLinesJoined returns the last three lines of a program's output as one line, without colours.
func lastLinesJoined(output string) string {
	return strings.Join(text.LastLines(ansi.Strip(output), 3), " ")
}

// checkClientResult returns nil only if the client has both reported success and exited with 0. Exit is the error from
// running the client, or nil.
func checkClientResult(client *headless.Client, result headless.Result, exit error) error {
	oneLine := strings.Join(strings.Fields(result.Error), " ")
	why := fmt.Sprintf("%.600s", text.Printable(oneLine))
	switch {
	case exit != nil && why != "":
		return fmt.Errorf("%s failed (%w): %s", client.Name, exit, why)
	case exit != nil:
		return fmt.Errorf("%s failed: %w", client.Name, exit)
	case !result.Succeeded:
		return fmt.Errorf("%s failed: %s", client.Name, cmp.Or(why, "it ended without a result"))
	}
	return nil
}
