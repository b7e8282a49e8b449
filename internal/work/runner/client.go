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

// Each prompt starts with words of ours, so that a client never takes a spec's first line for one of its own commands.
const (
	firstPrompt = "Do the task below, in the current folder. Nobody is there to answer questions. You need not commit.\n\n"
	goOnPrompt  = "Your last run on the task below did not finish. Its files are still in the current folder. Go on from there.\n\n"
	nextPrompt  = "There is feedback on your task.\n\n"
)

// runClient runs a named client in the task's conversation. If the client cannot find that conversation, it gets the
// spec again in a new one. Command has all that a shell command would get.
func (a *attempt) runClient(ctx context.Context, client *headless.Client, command shell.Command) (headless.Result, error) {
	prompt := firstPrompt
	if a.Stage == task.Unfinished && a.before != "" && a.Conversation != nil {
		prompt = goOnPrompt
	}
	prompt += a.specAndFeedback()
	if a.Conversation != nil && a.Conversation.Client == client.Name && a.Conversation.ID != "" {
		next := prompt
		if a.Stage == task.Revising && a.Feedback != nil {
			next = nextPrompt + a.feedbackText()
		}
		said, err := a.converse(ctx, client, command, next)
		if _, exited := errors.AsType[*shell.Exit](err); !exited || said.Conversation != "" {
			return said, err
		}
		a.log.Warn("its conversation could not be resumed, so a new one is started")
	}
	earlier := a.Conversation
	a.Conversation = &task.Conversation{Client: client.Name}
	said, err := a.converse(ctx, client, command, prompt)
	if said.Conversation == "" && earlier != nil { // The client cannot start at all, so the conversation may still be there.
		a.Conversation = earlier
	}
	return said, err
}

// converse sends one prompt in the task's conversation, and waits for the client to end.
func (a *attempt) converse(ctx context.Context, client *headless.Client, command shell.Command, prompt string) (headless.Result, error) {
	stderrFile := a.log.pathInRun(".stderr")
	args := slices.Concat(client.HookArgs(a.site.Path, a.run.AgentArgs), a.run.AgentArgs)
	output := command.Output
	reader := client.NewReader(output, a.Conversation.Tokens)
	// The process and the conversation are reported by different goroutines.
	var recording sync.Mutex
	noteProcess := command.Started
	command.Started = func(pid int) {
		recording.Lock()
		defer recording.Unlock()
		noteProcess(pid)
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

	said := reader.Result
	if lastWords := moveTo(output, stderrFile); !said.Succeeded && said.Error == "" {
		said.Error = lastWords
	}
	if said.Tokens != nil {
		a.Conversation.Tokens += *said.Tokens
	}
	return said, err
}

// moveTo copies a file to output, and deletes it. It returns the file's last lines.
func moveTo(output io.Writer, path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer os.Remove(path)
	defer file.Close()
	end := &text.Tail{Size: 600}
	_, _ = io.Copy(io.MultiWriter(end, output), file) // It is only for the log.
	return strings.Join(text.LastLines(ansi.Strip(end.String()), 3), " ")
}

// judgeClient returns nil only if the client both says that it has succeeded, and exits with 0. Exit is nil for 0.
func judgeClient(client *headless.Client, said headless.Result, exit error) error {
	why := fmt.Sprintf("%.600s", text.Printable(strings.Join(strings.Fields(said.Error), " ")))
	switch {
	case exit != nil && why != "":
		return fmt.Errorf("%s failed (%w): %s", client.Name, exit, why)
	case exit != nil:
		return fmt.Errorf("%s failed: %w", client.Name, exit)
	case !said.Succeeded:
		return fmt.Errorf("%s failed: %s", client.Name, cmp.Or(why, "it ended without a result"))
	}
	return nil
}
