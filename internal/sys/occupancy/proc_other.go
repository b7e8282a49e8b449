//go:build !linux

package occupancy

import (
	"context"
	"slices"
	"strconv"

	"github.com/shirou/gopsutil/v4/process"
)

// A process may end, or be closed to us, at any moment. What cannot be read
// about it is returned as empty.

func handle(pid int) *process.Process { return &process.Process{Pid: int32(pid)} }

func listPIDs(ctx context.Context) ([]int, error) {
	found, err := process.PidsWithContext(ctx)
	pids := make([]int, len(found))
	for i, pid := range found {
		pids[i] = int(pid)
	}
	return pids, err
}

func workingDir(pid int) string {
	dir, _ := handle(pid).Cwd()
	return dir
}

// filesOpenForWriting finds none: these systems do not show a file's open mode.
func filesOpenForWriting(int, func(string) bool) []string { return nil }

func programName(pid int) string {
	name, _ := handle(pid).Name()
	return name
}

func commandLine(pid int) []string {
	if args, _ := handle(pid).CmdlineSlice(); len(args) > 0 {
		return args
	}
	return []string{programName(pid)}
}

func environment(pid int) []string {
	env, _ := handle(pid).Environ()
	return env
}

func parentOf(pid int) int {
	parent, _ := handle(pid).Ppid()
	return int(parent)
}

func isZombie(pid int) bool {
	status, _ := handle(pid).Status()
	return slices.Contains(status, process.Zombie)
}

func startTime(pid int) string {
	millis, err := handle(pid).CreateTime()
	if err != nil {
		return ""
	}
	return strconv.FormatInt(millis, 10)
}

func inOtherNamespace(string) bool { return false }

// startedHere is false, since a start time does not name the boot on these systems.
func startedHere(string) bool { return false }

// isExiting reports whether a process will never run again.
func isExiting(pid int) bool { return isZombie(pid) }
