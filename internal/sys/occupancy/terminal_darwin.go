package occupancy

import "golang.org/x/sys/unix"

// foregroundGroup returns the process group in the foreground of a process's terminal. It is not above 0 if there is none.
func foregroundGroup(pid int) int {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return 0
	}
	return int(info.Eproc.Tpgid)
}
