package occupancy

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// foregroundGroup returns the process group in the foreground of a process's terminal. It is not above 0 if there is none.
func foregroundGroup(pid int) int {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return 0
	}
	return int(info.Eproc.Tpgid)
}

// readsFrom reports whether a process probably has the terminal as its input. This system
// does not show us a process's open files, so we go by the names of editors and pagers.
func readsFrom(pid int, _ string) bool {
	editors := []string{"vi", "vim", "nvim", "nano", "pico", "emacs", "emacsclient", "hx", "kak", "micro", "less", "more"}
	for _, entry := range environment(pid) {
		name, value, _ := strings.Cut(entry, "=")
		if words := strings.Fields(value); len(words) > 0 && (name == "EDITOR" || name == "VISUAL") {
			editors = append(editors, filepath.Base(words[0]))
		}
	}
	return slices.Contains(editors, programName(pid))
}
