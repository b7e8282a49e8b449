package occupancy

// HasKeyboardOf reports whether the identified process is in the foreground of the
// terminal that another process has. What is typed there then goes to its job.
func (id Identity) HasKeyboardOf(pid int) bool {
	group := foregroundGroup(pid)
	return group > 0 && id.Runs() && group == groupOf(id.PID)
}
