package occupancy

import (
	"context"
	"os"
	"slices"
)

// Ancestors lists the parent of this process, its parent and so on.
func Ancestors() []int { return append([]int{os.Getppid()}, ancestorsOf(os.Getppid())...) }

func ancestorsOf(pid int) []int {
	var found []int
	for pid = parentOf(pid); pid > 0 && !slices.Contains(found, pid); pid = parentOf(pid) {
		found = append(found, pid)
	}
	return found
}

// IsOrIsAncestorOf reports whether pid is the identified process, or one of its descendants.
func (id Identity) IsOrIsAncestorOf(pid int) bool {
	return id.Alive() && (pid == id.PID || slices.Contains(ancestorsOf(pid), id.PID))
}

// Descendants lists the children of the identified process, their children and so on. It leaves out this process.
func (id Identity) Descendants(ctx context.Context) []int {
	if !id.Alive() {
		return nil
	}
	children := map[int][]int{}
	pids, _ := listPIDs(ctx) // If the listing fails halfway, use what it has found.
	for _, pid := range pids {
		parent := parentOf(pid)
		children[parent] = append(children[parent], pid)
	}
	found := children[id.PID]
	delete(children, id.PID)
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
		delete(children, found[i])
	}
	return slices.DeleteFunc(found, func(pid int) bool { return pid == os.Getpid() })
}
