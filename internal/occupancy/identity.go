package occupancy

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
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
		return Identity{}, err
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
	now := startTime(id.PID)
	return gone(id.PID) || id.Started != "" && now != "" && now != id.Started
}

// Alive reports whether this very process is known to be running.
func (id Identity) Alive() bool {
	return id.visible() && id.Started != "" && startTime(id.PID) == id.Started
}

func (id Identity) visible() bool {
	host, err := os.Hostname()
	return err == nil && id.PID > 0 && id.Host == host && !otherNamespace(id.Started)
}

// Marked lists the processes whose environment holds the entry NAME=VALUE,
// apart from this one and its ancestors.
func Marked(ctx context.Context, entry string) []int {
	pids, _ := listPIDs(ctx)
	ours := ancestors()
	return slices.DeleteFunc(pids, func(pid int) bool {
		return pid == os.Getpid() || ours[pid] || !slices.Contains(environment(pid), entry)
	})
}

// InGroup lists the live members of a process group.
func InGroup(ctx context.Context, group int) []int {
	pids, _ := listPIDs(ctx)
	return slices.DeleteFunc(pids, func(pid int) bool { return groupOf(pid) != group || gone(pid) })
}

// Stop ends the processes that find lists: with SIGTERM, and after the grace
// period with SIGKILL. It returns how many it found at first.
func Stop(grace time.Duration, find func() []int) int {
	pids := find()
	first := len(pids)
	for _, pid := range pids {
		terminate(pid)
	}
	for start := time.Now(); len(pids) > 0 && time.Since(start) < grace+time.Second; pids = find() {
		if time.Since(start) > grace {
			for _, pid := range pids {
				kill(pid)
			}
		}
		time.Sleep(10 * time.Millisecond)
	}
	return first
}

// GitIn reports whether a git command that may write is running in any of dirs.
func GitIn(ctx context.Context, dirs []string) (bool, error) {
	users, err := Scan(ctx, dirs)
	for _, processes := range users {
		for _, process := range processes {
			if strings.HasPrefix(programName(process.PID), "git") {
				return true, nil
			}
		}
	}
	return false, err
}

// Launcher identifies the program that started this one, looking past shells.
func Launcher() Identity {
	pid := os.Getppid()
	for pid > 1 && slices.Contains([]string{"sh", "bash", "dash", "zsh", "fish"}, programName(pid)) {
		pid = parentOf(pid)
	}
	id, _ := Identify(pid)
	return id
}
