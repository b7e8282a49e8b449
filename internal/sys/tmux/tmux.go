// Package tmux opens windows in tmux, goes to them, and types into them.
//
// Start at Open, which returns a Pane.
package tmux

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/activework/activework/internal/sys/shell"
)

// Pane identifies a pane. The zero value is no pane.
type Pane struct {
	// Socket is the path of the server's socket.
	Socket string `json:"socket"`
	// ID is the pane's id on that server, such as "%3".
	ID string `json:"id"`
}

// Current returns the pane that an environment belongs to, or the zero Pane outside tmux.
func Current(getenv func(string) string) Pane {
	socket, _, _ := strings.Cut(getenv("TMUX"), ",")
	if id := getenv("TMUX_PANE"); socket != "" && id != "" {
		return Pane{Socket: socket, ID: id}
	}
	return Pane{}
}

// IsZero reports whether there is no pane.
func (p Pane) IsZero() bool { return p.ID == "" }

// Installed reports whether tmux is on the PATH.
func Installed() bool { return shell.Installed("tmux") }

// Window describes a window to open.
type Window struct {
	Name, Dir string
	// Args are the program and its arguments. There must be at least one argument, or tmux runs the program through a shell.
	Args []string
	// Session is the session to open it in, which is created if need be. If it is "", the window opens in the caller's session.
	Session string
	// ServerEnv is added to the environment of a server that has to be started.
	ServerEnv []string
}

// Open opens a window, and does not go to it.
func Open(ctx context.Context, window Window) (Pane, error) {
	open := func(command ...string) (Pane, error) {
		args := append(command, "-d", "-P", "-F", "#{pane_id} #{socket_path}", "-n", escapeFormats(window.Name), "-c", escapeFormats(window.Dir), "--")
		out, err := run(ctx, "", window.ServerEnv, append(args, window.Args...))
		id, socket, _ := strings.Cut(out, " ")
		if err == nil && id == "" { // Tmux exits with 0 if it cannot create its socket.
			err = fmt.Errorf("tmux %s opened no window", command[0])
		}
		return Pane{Socket: socket, ID: id}, err
	}
	if window.Session == "" {
		return open("new-window")
	}
	// Try to create the session without checking for it first. Another caller could create it between the two steps.
	pane, createErr := open("new-session", "-s", window.Session)
	if createErr == nil || !strings.Contains(createErr.Error(), "duplicate session") {
		return pane, createErr
	}
	return open("new-window", "-t", "="+window.Session+":")
}

// escapeFormats escapes text for an argument in which tmux expands formats.
func escapeFormats(text string) string { return strings.ReplaceAll(text, "#", "##") }

// patience is how long a server may take to answer.
const patience = 10 * time.Second

// run runs one tmux command, on the default server if socket is "".
func run(ctx context.Context, socket string, env, command []string) (string, error) {
	args := []string{"tmux", "-u"}
	if socket != "" {
		args = append(args, "-S", socket)
	}
	for _, word := range command {
		// Tmux takes a semicolon at the end of a word for the end of the command.
		if start, endsCommand := strings.CutSuffix(word, ";"); endsCommand {
			word = start + `\;`
		}
		args = append(args, word)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var stdout, stderr strings.Builder
	// Run in the root folder. A new server keeps its working directory, and would make a checkout look in use.
	program := shell.Program{Args: args, Dir: string(os.PathSeparator), Env: env, Stdout: &stdout, Stderr: &stderr}
	if err := program.Run(ctx); err != nil {
		return "", fmt.Errorf("tmux %s: %s (%w)", command[0], strings.TrimSpace(stderr.String()), err)
	}
	return strings.TrimSuffix(stdout.String(), "\n"), nil
}

func (p Pane) run(ctx context.Context, command ...string) (string, error) {
	return run(ctx, p.Socket, nil, command)
}

// PID returns the process that the pane was started with.
func (p Pane) PID(ctx context.Context) (int, error) {
	out, err := p.run(ctx, "display-message", "-p", "-t", p.ID, "#{pane_pid}")
	if err != nil {
		return 0, err
	}
	pid, err := strconv.Atoi(out)
	if err != nil {
		return 0, fmt.Errorf("tmux has no pane %s", p.ID)
	}
	return pid, nil
}

// Device returns the path of the pane's terminal, such as "/dev/pts/3".
func (p Pane) Device(ctx context.Context) (string, error) {
	return p.run(ctx, "display-message", "-p", "-t", p.ID, "#{pane_tty}")
}

// LastKeyPress returns the time of the last key press in a terminal that shows the pane. It is zero if there has been none.
func (p Pane) LastKeyPress(ctx context.Context) (time.Time, error) {
	out, err := p.run(ctx, "list-clients", "-F", "#{pane_id} #{client_created} #{client_activity}")
	return lastKeyPress(out, p.ID), err
}

// lastKeyPress reads the output of list-clients. Tmux counts attaching as activity, so only later activity is a key press.
func lastKeyPress(clients, paneID string) time.Time {
	var last time.Time
	for line := range strings.Lines(clients) {
		var id string
		var attached, active int64
		if _, err := fmt.Sscan(line, &id, &attached, &active); err != nil || id != paneID || active <= attached {
			continue
		}
		if at := time.Unix(active, 0); at.After(last) {
			last = at
		}
	}
	return last
}

// Type types text into the pane's program. It pastes a buffer, because
// send-keys would type into copy mode, or into every synchronized pane.
func (p Pane) Type(ctx context.Context, text string) error {
	buffer := "activework-" + rand.Text()
	if _, err := p.run(ctx, "set-buffer", "-b", buffer, "--", text); err != nil {
		return err
	}
	_, err := p.run(ctx, "paste-buffer", "-d", "-b", buffer, "-t", p.ID)
	return err
}

// CountOnScreen returns how often the pane shows a sentence. It compares letters
// alone, since a program may wrap the sentence and draw a frame around it.
func (p Pane) CountOnScreen(ctx context.Context, sentence string) (int, error) {
	screen, err := p.run(ctx, "capture-pane", "-p", "-t", p.ID)
	return strings.Count(lettersOf(screen), lettersOf(sentence)), err
}

func lettersOf(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
	return strings.Join(words, "")
}

// makeCurrent makes the pane the current one of its session.
func (p Pane) makeCurrent(ctx context.Context) error {
	if _, err := p.run(ctx, "select-window", "-t", p.ID); err != nil {
		return err
	}
	_, err := p.run(ctx, "select-pane", "-t", p.ID)
	return err
}

// SwitchFrom shows the pane to the person who is at another pane of the same server.
func (p Pane) SwitchFrom(ctx context.Context, from Pane) error {
	if err := p.makeCurrent(ctx); err != nil {
		return err
	}
	watchers, err := p.run(ctx, "list-clients", "-t", from.ID, "-F", "#{client_name}")
	if err != nil || watchers == "" {
		return err
	}
	_, err = p.run(ctx, "switch-client", "-t", p.ID)
	return err
}

// Attach shows the pane in a terminal, until the person detaches.
func (p Pane) Attach(keyboard io.Reader, display io.Writer) error {
	program := shell.Program{
		Args:  []string{"tmux", "-S", p.Socket, "attach-session", "-t", p.ID},
		Dir:   string(os.PathSeparator),
		Env:   []string{"TMUX="}, // Tmux refuses to attach from inside another session.
		Stdin: keyboard, Stdout: display, Stderr: display,
	}
	if err := program.RunInteractive(func(int) {}); err != nil {
		return fmt.Errorf("tmux attach-session: %w", err)
	}
	return nil
}
