package roster

import (
	"context"
	"slices"

	"github.com/activework/activework/internal/sys/occupancy"
)

// Launch describes how "aw start" ran an agent.
type Launch struct {
	// ID is unique to the launch. The agent's processes have it in their environment.
	ID string `json:"id"`
	// Command is the shell command, or "" for a named client.
	Command string `json:"command,omitempty"`
	// PromptDigest is a digest of the first prompt, or "" if there was none.
	PromptDigest string `json:"prompt,omitempty"`
	// ShellPrompt is the prompt of a shell command, which gets it again when it is restarted.
	ShellPrompt string `json:"shell_prompt,omitempty"`
	// Launcher is our own process, which runs the program and waits for it.
	Launcher occupancy.Identity `json:"launcher,omitzero"`
	// Process is the program that was launched. Until Started is set, it is the launcher.
	Process occupancy.Identity `json:"process"`
	Started bool               `json:"started,omitempty"`
	// Stopped is set once a command has begun to end the program.
	Stopped bool `json:"stopped,omitempty"`
	// Over is set once the program has ended. Failure says why it did not start, or is "".
	Over    bool   `json:"over,omitempty"`
	Failure string `json:"failure,omitempty"`
	// ExitCode is the program's exit status. It is 0 if a command has stopped the program.
	ExitCode int `json:"exit_code,omitempty"`
}

// IsEnding reports whether the program has ended, and its launcher has yet to record how.
func (l Launch) IsEnding() bool { return !l.Over && !l.Process.Runs() && l.Launcher.Runs() }

// LaunchVar is the environment variable that marks the processes of one launch.
const LaunchVar = "AW_LAUNCH"

// Mark returns the entry that the launch's processes have in their environment.
func (l Launch) Mark() string { return LaunchVar + "=" + l.ID }

// Processes lists the launched program, its descendants, and every process that has inherited its mark.
// It needs both searches: a daemon is no longer a descendant, and a client may clear the environment of its servers.
func (l Launch) Processes(ctx context.Context) []int {
	pids := occupancy.Marked(ctx, l.Mark())
	if l.Started && l.Process.Alive() {
		pids = append(pids, l.Process.PID)
		pids = append(pids, l.Process.Descendants(ctx)...)
	}
	slices.Sort(pids)
	return slices.Compact(pids)
}

// Includes reports whether a process will end with the launch: one of its Processes, the launcher, or a descendant
// of the launcher.
func (l Launch) Includes(pid int) bool {
	return occupancy.HasMark(pid, l.Mark()) || l.Launcher.IsOrIsAncestorOf(pid) || l.Process.IsOrIsAncestorOf(pid)
}
