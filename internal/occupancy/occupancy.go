// Package occupancy answers who is using a directory, and whether a process
// that was seen earlier is still the same one.
package occupancy

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
)

// Process is a process that uses a directory.
type Process struct {
	PID     int    `json:"pid"`
	Command string `json:"command"`
	// Cwd is its working directory, if that is inside.
	Cwd string `json:"cwd,omitempty"`
	// Writing is a file inside that it has open for writing.
	Writing string `json:"writing,omitempty"`
	// Caller marks our ancestors, and our process group when we run inside too.
	Caller bool `json:"caller"`
}

// Users maps each directory that was asked about to the processes in it.
type Users map[string][]Process

// Scan finds the processes in dirs, which must be real paths. A process counts
// for the innermost one only. Processes that we may not read are skipped.
func Scan(ctx context.Context, dirs []string) (Users, error) {
	roots := make(map[string]string, len(dirs))
	for _, dir := range dirs {
		roots[dir] = dir
	}
	pids, err := listPIDs(ctx)
	if err != nil {
		return nil, fmt.Errorf("list processes: %w", err)
	}
	inside := func(path string) bool {
		_, ok := disk.Enclosing(roots, path)
		return ok
	}
	self := os.Getpid()
	home, _ := disk.Enclosing(roots, workingDir(self))
	ours := ancestors()
	users := Users{}
	for _, pid := range pids {
		if pid == self {
			continue
		}
		for dir, process := range usage(pid, roots, inside) {
			args := commandLine(pid)
			// Our own child looks like us between its fork and its exec.
			if slices.Contains(args, git.ProbeMark) || parentOf(pid) == self && slices.Equal(args, os.Args) {
				continue
			}
			process.Command = strings.Join(args, " ")
			process.Caller = ours[pid] || dir == home && groupOf(pid) == groupOf(self)
			users[dir] = append(users[dir], process)
		}
	}
	return users, nil
}

// usage returns what one process holds in each of the roots.
func usage(pid int, roots map[string]string, inside func(string) bool) map[string]Process {
	var found map[string]Process
	note := func(path string, set func(*Process)) {
		if dir, ok := disk.Enclosing(roots, path); ok {
			if found == nil {
				found = map[string]Process{}
			}
			process := found[dir]
			process.PID = pid
			set(&process)
			found[dir] = process
		}
	}
	cwd := workingDir(pid)
	if cwd == "" {
		return nil
	}
	note(cwd, func(p *Process) { p.Cwd = cwd })
	for _, file := range filesOpenForWriting(pid, inside) {
		note(file, func(p *Process) { p.Writing = file })
	}
	return found
}

func ancestors() map[int]bool {
	found := map[int]bool{}
	for pid := os.Getppid(); pid > 0 && !found[pid]; pid = parentOf(pid) {
		found[pid] = true
	}
	return found
}

// Others returns the processes that are not the caller's own.
func Others(processes []Process) []Process {
	return slices.DeleteFunc(slices.Clone(processes), func(p Process) bool { return p.Caller })
}

// Standing returns the folders of root that the processes in it need: where
// each stands, or for one that only writes there, root itself.
func Standing(root string, processes []Process) []string {
	var dirs []string
	for _, process := range processes {
		dirs = append(dirs, cmp.Or(process.Cwd, root))
	}
	return dirs
}
