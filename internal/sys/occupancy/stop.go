package occupancy

import (
	"context"
	"os"
	"slices"
	"time"
)

const (
	// maxKills is how many times Stop sends SIGKILL before it gives up, which takes about a second.
	maxKills         = 100
	stopPollInterval = 10 * time.Millisecond
)

// Marked lists the processes whose environment holds the entry NAME=VALUE,
// apart from this one and its ancestors.
func Marked(ctx context.Context, entry string) []int {
	self := os.Getpid()
	isAncestor := ancestorSet()
	return pidsWhere(ctx, func(pid int) bool {
		return pid != self && !isAncestor[pid] && HasMark(pid, entry)
	})
}

// HasMark reports whether a process's environment holds the entry NAME=VALUE.
func HasMark(pid int, entry string) bool { return slices.Contains(environment(pid), entry) }

// InGroup lists the live members of a process group.
func InGroup(ctx context.Context, group int) []int {
	return pidsWhere(ctx, func(pid int) bool {
		return groupOf(pid) == group && !hasEnded(pid)
	})
}

// pidsWhere lists the processes that match. If the listing fails halfway, it uses
// the processes found so far, so that at least those can be stopped.
func pidsWhere(ctx context.Context, matches func(pid int) bool) []int {
	pids, _ := listPIDs(ctx)
	return slices.DeleteFunc(pids, func(pid int) bool { return !matches(pid) })
}

// Stop ends the processes that find lists: with SIGTERM, and after the grace
// period with SIGKILL. It returns how many it found at first.
func Stop(grace time.Duration, find func() []int) int {
	pids := find()
	foundAtFirst := len(pids)
	for _, pid := range pids {
		terminate(pid)
	}
	deadline := time.Now().Add(grace)
	for len(pids) > 0 && time.Now().Before(deadline) {
		time.Sleep(stopPollInterval)
		pids = find()
	}
	for tries := 0; len(pids) > 0 && tries < maxKills; tries++ {
		for _, pid := range pids {
			kill(pid)
		}
		time.Sleep(stopPollInterval)
		pids = find()
	}
	return foundAtFirst
}
