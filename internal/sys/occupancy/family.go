package occupancy

import (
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
