// Package occupancy answers who is using a directory, and whether a process
// that was seen earlier is still running.
//
// Start with Scan for the first question, and with Identity for the second.
// Stop ends processes. The proc_ and machine_ files read what each system offers.
package occupancy

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// Process is a process that uses a directory.
type Process struct {
	PID     int    `json:"pid"`
	Command string `json:"command"`
	// Cwd is its working directory, if that is in the scanned directory.
	Cwd string `json:"cwd,omitempty"`
	// Writing is a file in the scanned directory that it has open for writing.
	Writing string `json:"writing,omitempty"`
	// Caller is set for our ancestors. If we run in the directory too, it is also set for our process group.
	Caller bool `json:"caller"`
}

// Users maps each directory that was asked about to the processes in it.
type Users map[string][]Process

// Scan finds the processes in dirs, which must be real paths. A process counts
// for the innermost directory only. Processes that we may not read are skipped.
func Scan(ctx context.Context, dirs []string) (Users, error) {
	watched := make(watchedDirs, len(dirs))
	for _, dir := range dirs {
		watched[dir] = dir
	}
	pids, err := listPIDs(ctx)
	if err != nil {
		return nil, fmt.Errorf("list processes: %w", err)
	}
	slices.Sort(pids) // A parent then comes before its children, unless the numbers have wrapped around.
	self := os.Getpid()
	ourDir, _ := watched.enclosing(workingDir(self))
	isAncestor := ancestorSet()
	users := Users{}
	for _, pid := range pids {
		if pid == self {
			continue
		}
		for dir, process := range watched.usedBy(pid) {
			args := commandLine(pid)
			if isOurProbe(pid, args) || isOurLauncher(args) {
				continue
			}
			inOurJob := dir == ourDir && groupOf(pid) == groupOf(self)
			process.Command = strings.Join(args, " ")
			process.Caller = isAncestor[pid] || inOurJob
			users[dir] = append(users[dir], process)
		}
	}
	return users, nil
}

// LauncherCommand is the hidden command with which activework runs an agent in a window of tmux.
const LauncherCommand = "__activework-launch"

// isOurLauncher reports whether a process only waits for an agent. The agent counts as a user of its folder, and the launcher does not.
func isOurLauncher(args []string) bool { return len(args) > 1 && args[1] == LauncherCommand }

// isOurProbe reports whether a process is a read-only git call that activework has started.
func isOurProbe(pid int, args []string) bool {
	if slices.Contains(args, git.ProbeMark) {
		return true
	}
	// A probe loses its arguments as it exits, a moment before it leaves its directory.
	if len(args) == 1 && (args[0] == "git" || args[0] == "") && isExiting(pid) {
		return true
	}
	// Our own child looks like us between its fork and its exec.
	return parentOf(pid) == os.Getpid() && slices.Equal(args, os.Args)
}

// watchedDirs maps each directory of a scan to itself.
type watchedDirs map[string]string

// enclosing returns the innermost watched directory that is path or contains path.
func (w watchedDirs) enclosing(path string) (dir string, found bool) {
	return disk.Enclosing(w, path)
}

func (w watchedDirs) contain(path string) bool {
	_, found := w.enclosing(path)
	return found
}

// usedBy returns how one process uses each watched directory that it is in or writes to.
func (w watchedDirs) usedBy(pid int) map[string]Process {
	cwd := workingDir(pid)
	if cwd == "" {
		return nil // It has ended, or we may not read it.
	}
	uses := map[string]Process{}
	if dir, found := w.enclosing(cwd); found {
		uses[dir] = Process{PID: pid, Cwd: cwd}
	}
	for _, file := range filesOpenForWriting(pid, w.contain) {
		dir, _ := w.enclosing(file)
		uses[dir] = Process{PID: pid, Cwd: uses[dir].Cwd, Writing: file}
	}
	return uses
}

// IsGitRunningIn reports whether a git command that may write is running in any of dirs.
func IsGitRunningIn(ctx context.Context, dirs []string) (bool, error) {
	users, err := Scan(ctx, dirs)
	if err != nil {
		return false, err
	}
	for _, processes := range users {
		for _, process := range processes {
			if strings.HasPrefix(programName(process.PID), "git") {
				return true, nil
			}
		}
	}
	return false, nil
}

// ancestorSet returns Ancestors as a set.
func ancestorSet() map[int]bool {
	found := map[int]bool{}
	for _, pid := range Ancestors() {
		found[pid] = true
	}
	return found
}

// Others returns the processes that are not the caller's own.
func Others(processes []Process) []Process {
	return slices.DeleteFunc(slices.Clone(processes), func(p Process) bool { return p.Caller })
}

// WorkingDirs returns the working directory of each process in root. For a process
// that only writes to a file in root, it returns root itself.
func WorkingDirs(root string, processes []Process) []string {
	var dirs []string
	for _, process := range processes {
		dirs = append(dirs, cmp.Or(process.Cwd, root))
	}
	return dirs
}
