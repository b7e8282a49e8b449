package occupancy

import (
	"cmp"
	"context"
)

// HasKeyboardOf reports whether the identified process is in the foreground of the
// terminal that another process has. What is typed there then goes to its job.
func (id Identity) HasKeyboardOf(pid int) bool {
	group := foregroundGroup(pid)
	return group > 0 && id.Runs() && group == groupOf(id.PID)
}

// ChildReadingFrom names a descendant of the identified process that reads from a terminal, or returns "".
// Such a program, like an editor, shares its parent's job, and gets what is typed there.
func (id Identity) ChildReadingFrom(ctx context.Context, terminal string) string {
	for _, pid := range id.Descendants(ctx) {
		if readsFrom(pid, terminal) {
			return cmp.Or(programName(pid), "another program")
		}
	}
	return ""
}
