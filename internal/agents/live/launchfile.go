package live

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/record"
)

// A window of tmux has the server's environment, and not the caller's. Tmux also limits the size of a command,
// and interprets parts of it. So the window runs LaunchCommand, which reads the agent's command and
// environment from a private file, and then deletes the file.
// The environment may hold secrets. So the file is in a temporary folder, which is deleted even after a kill.

var launchFileFormat = record.Format[agentCommand]{Version: 1, Mode: 0o600, Volatile: true}

var errGivenUp = errors.New("the launch was given up")

// terminalVariables describe the terminal, so the window keeps its own.
var terminalVariables = []string{"TMUX", "TMUX_PANE", "TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLUMNS", "LINES"}

// LaunchCommand is the hidden command that a new window of tmux runs. Its argument is the file for ReadLaunch.
const LaunchCommand = occupancy.LauncherCommand

// writeLaunchFile writes the agent's command to a file in dir, with this process's environment.
func (l *Launch) writeLaunchFile(dir string) (path string, err error) {
	command := l.command
	command.Env = slices.DeleteFunc(slices.Concat(git.Environ(), l.command.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(terminalVariables, name) || name == "PWD"
	})
	path = filepath.Join(dir, "launch.json")
	return path, launchFileFormat.Save(path, command)
}

// ReadLaunch reads and deletes the file that OpenWindow has written. It replaces this process's environment with the one in the file.
func ReadLaunch(file string) (*Launch, error) {
	command, found, err := launchFileFormat.Load(file)
	if err != nil {
		return nil, fmt.Errorf("read the agent's command: %w", err)
	}
	if !found || os.Remove(file) != nil {
		return nil, errGivenUp
	}
	replaceEnvironment(command.Env)
	return &Launch{Agent: roster.Agent{ID: command.RecordID, Admin: command.Admin}, command: command}, nil
}

// replaceEnvironment gives this process another environment, but keeps the terminalVariables.
func replaceEnvironment(env []string) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); !slices.Contains(terminalVariables, name) {
			_ = os.Unsetenv(name) // Unsetenv and Setenv fail only for a name that is not valid.
		}
	}
	for _, entry := range env {
		// Stop ends every process that has LaunchVar. This process must survive, to record that the agent has exited.
		if name, value, _ := strings.Cut(entry, "="); name != roster.LaunchVar {
			_ = os.Setenv(name, value)
		}
	}
}

// TakeOver makes this process the one that is launching the agent, so that the agent's first hook finds its record.
func (l *Launch) TakeOver(ctx context.Context, w *workspace.Workspace) error {
	self, err := identifySelf()
	if err != nil {
		return err
	}
	store := roster.Store{Common: w.Repo.Common}
	isStillPending := false
	l.Agent, err = store.Update(ctx, l.Agent, func(a *roster.Agent) {
		isStillPending = a.Launch.ID == l.command.LaunchID && !a.Launch.Over && !a.Launch.Stopped
		if isStillPending {
			a.Launch.Launcher = self
			a.Launch.Process = self
		}
	})
	if err == nil && !isStillPending {
		return errGivenUp
	}
	return err
}
