//go:build clients && unix

package clients

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"
)

// client is a coding agent's program, and the API of its model.
type client interface {
	// name is the word after "aw hook".
	name() string
	// command configures the client for the model at a URL, and returns the command that runs one prompt.
	command(p *project, modelURL string) *exec.Cmd

	// endpoint ends the path that turns are posted to.
	endpoint() string
	// stream returns the model's answer: a call of a tool, or for nil its last word.
	stream(id string, call *toolCall) string

	create(path, content string) toolCall
	shell(command string) toolCall
	// server calls a tool of aw mcp with a name.
	server(tool, name string) toolCall
}

// conversation is a running client, whose model the test plays.
type conversation struct {
	t     *testing.T
	model *model
	cmd   *exec.Cmd
	// exited is closed when the client has ended, with exitErr.
	exited  chan struct{}
	exitErr error
	waiting turn
	// opening is what the model was told before its first answer.
	opening string
}

// hangLimit only keeps a stuck client from holding up the other tests.
const hangLimit = 2 * time.Minute

// start runs a client in a folder, until it first asks the model.
func (p *project) start(c client, dir string, args ...string) *conversation {
	t := p.t
	t.Helper()
	m := startModel(t, c)
	logPath := filepath.Join(t.TempDir(), "output")
	log, err := os.Create(logPath)
	must(t, err)
	defer log.Close()

	cmd := c.command(p, m.url)
	cmd.Args = append(cmd.Args, args...)
	cmd.Dir = dir
	cmd.Env = slices.Concat(p.env, m.proxyEnv(), cmd.Env)
	cmd.Stdout = log
	cmd.Stderr = log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(t, cmd.Start())

	talk := &conversation{t: t, model: m, cmd: cmd, exited: make(chan struct{})}
	go func() {
		talk.exitErr = cmd.Wait()
		close(talk.exited)
	}()
	t.Cleanup(func() {
		talk.kill()
		if t.Failed() {
			output, _ := os.ReadFile(logPath)
			t.Logf("%s printed:\n%s", c.name(), output)
		}
	})
	talk.opening = talk.listen()
	return talk
}

// listen waits for the client's next request, and returns what is new in it.
func (c *conversation) listen() string {
	c.t.Helper()
	select {
	case c.waiting = <-c.model.turns:
	case <-c.exited:
		c.t.Fatalf("the client ended early: %v", c.exitErr)
	case <-time.After(hangLimit):
		c.t.Fatal("the client did not ask the model")
	}
	return sinceLastAnswer(c.waiting.history)
}

// call has the model call a tool, and returns what the model then hears.
func (c *conversation) call(tool toolCall) string {
	c.t.Helper()
	c.waiting.answer <- &tool
	heard := c.listen()
	c.t.Logf("%s %s%s\n%.1000s", tool.name, toJSON(tool.input), tool.patch, heard)
	return heard
}

// finish has the model end its turn, and waits for the client to exit.
func (c *conversation) finish() {
	c.t.Helper()
	c.waiting.answer <- nil
	select {
	case <-c.exited:
		must(c.t, c.exitErr)
	case <-time.After(hangLimit):
		c.t.Fatal("the client did not exit")
	}
}

// kill ends the client with its wrappers, and gives it no time for a hook.
func (c *conversation) kill() {
	select {
	case <-c.exited:
	default:
		_ = syscall.Kill(-c.cmd.Process.Pid, syscall.SIGKILL) // It may have just ended.
		<-c.exited
	}
}

// waitFor polls for something that follows a process's end, which no other process can wait for.
func waitFor(t *testing.T, what string, done func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), hangLimit)
	defer cancel()
	for !done() {
		select {
		case <-ctx.Done():
			t.Fatalf("gave up waiting for %s", what)
		case <-time.After(50 * time.Millisecond):
		}
	}
}
