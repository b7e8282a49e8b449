package occupancy

import (
	"fmt"
	"os"
	"slices"
)

// Identity identifies one process, even after its pid has been reused.
type Identity struct {
	PID  int    `json:"pid,omitempty"`
	Host string `json:"host,omitempty"`
	// Started is the start time in a form that only this package compares.
	Started string `json:"pid_started,omitempty"`
}

// Identify describes a running process.
func Identify(pid int) (Identity, error) {
	if pid <= 0 || hasEnded(pid) {
		return Identity{}, fmt.Errorf("no process has pid %d", pid)
	}
	return Identity{PID: pid, Host: HostName(), Started: startTime(pid)}, nil
}

// Is reports whether two identities name one process, although the host's name may have changed in between.
func (id Identity) Is(other Identity) bool {
	return id.PID == other.PID && id.Started == other.Started && (id.Started != "" || id.Host == other.Host)
}

// Dead reports whether the process is known to have ended. It is false for a process on another machine,
// in another pid namespace, or hidden from us. IsThisHost says whether this machine has or had a host name.
func (id Identity) Dead(isThisHost func(name string) bool) bool {
	if id.PID <= 0 || inOtherNamespace(id.Started) {
		return false
	}
	if !startedHere(id.Started) && !isThisHost(id.Host) {
		return false
	}
	started := startTime(id.PID)
	pidReused := id.Started != "" && started != "" && started != id.Started
	return pidReused || hasEnded(id.PID)
}

// Alive reports whether this very process is known to be running.
func (id Identity) Alive() bool {
	return id.PID > 0 && id.Started != "" && startTime(id.PID) == id.Started
}

// IsGoneOrExiting reports whether a process that was seen a moment ago has ended, or is ending.
func IsGoneOrExiting(pid int) bool { return hasEnded(pid) || isExiting(pid) }

// Runs is like Alive, but is false for a zombie: a process that has ended, and that its parent has not waited for yet.
func (id Identity) Runs() bool { return id.Alive() && !hasEnded(id.PID) }

// RanHere reports whether the process runs here now, or started here since the last boot.
func (id Identity) RanHere() bool { return startedHere(id.Started) || id.Alive() }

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
