package occupancy

import (
	"fmt"
	"os"
	"slices"
)

// Identity names one process for good, although its pid will be reused.
type Identity struct {
	PID  int    `json:"pid,omitempty"`
	Host string `json:"host,omitempty"`
	// Started is the start time in a form that only this package compares.
	Started string `json:"pid_started,omitempty"`
}

// Identify describes a running process.
func Identify(pid int) (Identity, error) {
	host, err := os.Hostname()
	if err != nil {
		return Identity{}, fmt.Errorf("read the host name: %w", err)
	}
	if pid <= 0 || gone(pid) {
		return Identity{}, fmt.Errorf("no process has pid %d", pid)
	}
	return Identity{PID: pid, Host: host, Started: startTime(pid)}, nil
}

// Dead reports whether the process is known to have ended. One on another
// host, in another pid namespace or beyond our sight is not.
func (id Identity) Dead() bool {
	if !id.visible() {
		return false
	}
	started := startTime(id.PID)
	pidReused := id.Started != "" && started != "" && started != id.Started
	return pidReused || gone(id.PID)
}

// Alive reports whether this very process is known to be running.
func (id Identity) Alive() bool {
	return id.visible() && id.Started != "" && startTime(id.PID) == id.Started
}

// visible reports whether the pid has the same meaning here as where it was recorded.
func (id Identity) visible() bool {
	host, err := os.Hostname()
	if err != nil {
		return false
	}
	return id.PID > 0 && id.Host == host && !otherNamespace(id.Started)
}

// Launcher identifies the program that started this one, looking past shells.
// It returns the zero Identity if it cannot.
func Launcher() Identity {
	shells := []string{"sh", "bash", "dash", "zsh", "fish"}
	pid := os.Getppid()
	for pid > 1 && slices.Contains(shells, programName(pid)) {
		pid = parentOf(pid)
	}
	id, err := Identify(pid)
	if err != nil {
		return Identity{}
	}
	return id
}

// CommandLine returns the words that a process was started with, or none if they cannot be read.
func CommandLine(pid int) []string { return commandLine(pid) }
