//go:build clients && unix

package clients

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/text"
)

// interactiveClient is a client that can run in a terminal.
type interactiveClient interface {
	client
	// interactive is like command, but the command opens a conversation, and shows no dialog before it.
	interactive(p *project, modelURL string) *exec.Cmd
	// risky is a shell command for which the client asks a person's permission.
	risky(command string) toolCall
}

// desk is a project with a private tmux server, and one client on the PATH.
type desk struct {
	*project
	*conversation
	t *testing.T
}

func newDesk(t *testing.T, c interactiveClient) *desk {
	if _, err := exec.LookPath("tmux"); err != nil {
		t.Skip("tmux is not installed")
	}
	var initFlags []string
	if len(agent.Named(c.name()).HookArgs()) == 0 { // Otherwise start itself must give the client our hooks.
		initFlags = []string{"--" + c.name()}
	}
	p := newProject(t, initFlags...)
	m := startModel(t, c)
	cmd := c.interactive(p, m.url)
	bin := filepath.Join(p.home, "bin")
	words := api.Each(cmd.Args, text.Quote)
	p.write(filepath.Join(bin, c.name()), "#!/bin/sh\nexec "+strings.Join(words, " ")+" \"$@\"\n")
	must(t, os.Chmod(filepath.Join(bin, c.name()), 0o755))
	sockets, err := os.MkdirTemp("/tmp", "aw-tmux-") // The path of a socket must be short.
	must(t, err)
	path := strings.Join([]string{bin, awDir, os.Getenv("PATH")}, string(os.PathListSeparator))
	p.env = slices.Concat(p.env, m.proxyEnv(), cmd.Env, []string{"PATH=" + path, "TMUX_TMPDIR=" + sockets})

	d := &desk{project: p, conversation: &conversation{t: t, model: m}, t: t}
	p.run("tmux", "new-session", "-d", "-s", "keep", "-c", "/", "sleep 600")
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the agent is %+v, and its screen shows:\n%s", d.agent(), d.screen())
		}
		d.killAgent()
		p.run("tmux", "kill-server")
		_ = os.RemoveAll(sockets)
	})
	return d
}

// pane returns the id and the process of the window "job", or "" and 0.
func (d *desk) pane() (id string, pid int) {
	for line := range strings.Lines(d.run("tmux", "list-panes", "-a", "-F", "#{window_name} #{pane_id} #{pane_pid}")) {
		if fields := strings.Fields(line); fields[0] == "job" {
			pid, _ = strconv.Atoi(fields[2])
			return fields[1], pid
		}
	}
	return "", 0
}

func (d *desk) screen() string {
	if id, _ := d.pane(); id != "" {
		return d.run("tmux", "capture-pane", "-p", "-t", id)
	}
	return ""
}

func (d *desk) killAgent() {
	if _, pid := d.pane(); pid != 0 {
		_ = syscall.Kill(-pid, syscall.SIGKILL) // It may have just ended.
	}
}

// stallAgent stops the client for a second, as a busy machine may.
func (d *desk) stallAgent() {
	_, pid := d.pane()
	launcher, err := occupancy.Identify(pid)
	must(d.t, err)
	for _, pid := range launcher.Descendants(d.t.Context()) {
		_ = syscall.Kill(pid, syscall.SIGSTOP) // It may have just ended.
		time.AfterFunc(time.Second, func() { _ = syscall.Kill(pid, syscall.SIGCONT) })
	}
}

// wake sends a message to the idle agent, and ends the turn that follows.
func (d *desk) wake(message string) {
	d.t.Helper()
	said := d.aw("send", "job", message)
	heard := d.listen()
	wantText(d.t, heard, message)
	if tries := strings.Count(heard, "Read your new messages"); tries != 1 {
		d.t.Errorf("the agent was woken with %d lines, and send said: %s", tries, said)
	}
	d.endTurn()
}

func (d *desk) agent() *api.Agent {
	var status api.Status
	must(d.t, json.Unmarshal([]byte(d.aw("status", "--json")), &status))
	if len(status.Worktrees) == 0 {
		return nil
	}
	return status.Worktrees[0].Agent
}

func (d *desk) wantAgent(client, state string, unread int) {
	d.t.Helper()
	if got := d.agent(); got == nil || got.Client != client || string(got.State) != state || got.Unread != unread {
		d.t.Fatalf("the agent is %+v, want %s that is %s with %d unread", got, client, state, unread)
	}
}

func (d *desk) waitUntil(state string) {
	d.t.Helper()
	if got := d.aw("wait", "job", "--timeout=1m"); got != "job: "+state {
		d.t.Fatalf("got %q, want the state %s", got, state)
	}
}

func (d *desk) endTurn() {
	d.t.Helper()
	d.waiting.answer <- nil
	d.waitUntil("idle")
}

func TestALiveAgentIsStartedWatchedToldAndResumed(t *testing.T) {
	t.Parallel()
	for _, c := range []interactiveClient{gemini{}, claude{}, codex{sandbox: "workspace-write"}} {
		t.Run(c.name(), func(t *testing.T) {
			t.Parallel()
			driveLiveAgent(t, c, newDesk(t, c))
		})
	}
}

func driveLiveAgent(t *testing.T, c interactiveClient, d *desk) {
	const prompt = `--help me; $(touch x) #{pane_id} "quoted";`
	d.aw("start", "job", "--detach", "--agent="+c.name(), "--", prompt)
	wantText(t, d.listen(), prompt)
	d.wantAgent(c.name(), "working", 0)

	// Nothing is typed into a dialog. The messages arrive after the tool, in order.
	wantText(t, d.aw("send", "job", "Message one.", "--owner=ann"), "Queued")
	allowed := filepath.Join(d.root, "worktrees", "job", "allowed")
	d.waiting.answer <- new(c.risky("touch allowed"))
	d.waitUntil("waiting")
	wantText(t, d.aw("send", "job", "Message two."), "Queued", "waiting for a person")
	d.wantAgent(c.name(), "waiting", 2)
	wantAbsent(t, allowed)
	if screen := d.screen(); strings.Contains(screen, "new messages") {
		t.Fatalf("something was typed:\n%s", screen)
	}
	heard := d.approve()
	wantFile(t, allowed, "")
	wantText(t, heard, "a message from ann")
	if one, two := strings.Index(heard, "Message one."), strings.Index(heard, "Message two."); one < 0 || two < one || strings.Count(heard, "Message one.") > 1 {
		t.Errorf("want each message once, in order:\n%s", heard)
	}
	d.wantAgent(c.name(), "working", 0)

	// A message that comes after the last tool makes the turn go on.
	d.aw("send", "job", "Message three.")
	d.waiting.answer <- nil
	wantText(t, d.listen(), "Message three.")
	d.wantAgent(c.name(), "working", 0)
	d.endTurn()

	// An idle client is woken at the first try, even if it is slow to read its keyboard.
	d.stallAgent()
	d.wake("Message four.")

	d.killAgent()
	waitFor(t, "the agent to exit", func() bool { return !d.agent().IsRunning() })
	wantText(t, d.aw("send", "job", "Message five."), "Queued", "exited")
	d.aw("start", "job", "--detach", "Go on.")
	wantText(t, d.listen(), "Message five.", "Go on.")
	if history := fmt.Sprintf("%s", d.waiting.history); !strings.Contains(history, "--help me") {
		t.Errorf("the conversation was not resumed:\n%.3000s", history)
	}
	d.endTurn()

	wantText(t, d.aw("stop", "job"), "job: exited")

	// A removal ends an idle client, with all of its processes.
	d.aw("start", "job", "--detach", "Once more.")
	wantText(t, d.listen(), "Once more.")
	d.endTurn()
	d.aw("release-and-cleanup", "job", "--discard")
	wantAbsent(t, filepath.Dir(allowed))
}

// approve answers the dialog as a person would, and returns what the model then hears.
func (d *desk) approve() string {
	d.t.Helper()
	id, _ := d.pane()
	for range int(hangLimit / time.Second) { // A client ignores keys while its dialog is new.
		d.run("tmux", "send-keys", "-t", id, "Enter")
		select {
		case d.waiting = <-d.model.turns:
			return sinceLastAnswer(d.waiting.history)
		case <-time.After(time.Second):
		}
	}
	d.t.Fatal("the client did not go on after the approval")
	return ""
}
