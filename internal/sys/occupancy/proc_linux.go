package occupancy

import (
	"context"
	"errors"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// Linux is read from /proc directly: gopsutil does not show a file's open mode.
// A process may end, or be closed to us, at any moment. What cannot be read
// about it is returned as empty.

// Fields of /proc/PID/stat, numbered as in proc(5).
const (
	statState     = 3
	statParent    = 4
	statFlags     = 9
	statThreads   = 20
	statStartTime = 22
)

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

func procFile(pid int, name string) string {
	data, _ := os.ReadFile(procPath(pid, name))
	return string(data)
}

// dirNames lists a folder. Unlike os.Open, os.ReadDir does not try to poll it, which saves five system calls for each process.
func dirNames(path string) ([]string, error) {
	entries, err := os.ReadDir(path)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

// listPIDs lists all processes. With an error, it returns those that it had found.
func listPIDs(context.Context) ([]int, error) {
	names, err := dirNames("/proc")
	var pids []int
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	if err != nil {
		return pids, err
	}
	if len(pids) == 0 {
		return nil, errors.New("/proc is not mounted")
	}
	return pids, nil
}

// openPath returns what a /proc link points to, or "/" for a deleted file.
func openPath(link string) string {
	path, _ := os.Readlink(link)
	if strings.HasSuffix(path, " (deleted)") {
		if _, err := os.Lstat(path); err != nil {
			return "/"
		}
	}
	return path
}

func workingDir(pid int) string { return openPath(procPath(pid, "cwd")) }

// filesOpenForWriting lists those of the wanted files that a process may write to.
func filesOpenForWriting(pid int, wanted func(string) bool) []string {
	descriptors, _ := dirNames(procPath(pid, "fd"))
	var files []string
	for _, fd := range descriptors {
		path := openPath(procPath(pid, "fd/"+fd))
		isFile := strings.HasPrefix(path, "/") // Pipes and sockets have no path.
		if isFile && wanted(path) && openForWriting(pid, fd) {
			files = append(files, path)
		}
	}
	return files
}

func openForWriting(pid int, fd string) bool {
	_, rest, _ := strings.Cut(procFile(pid, "fdinfo/"+fd), "flags:\t")
	octal, _, _ := strings.Cut(rest, "\n")
	flags, err := strconv.ParseInt(octal, 8, 64)
	if err != nil {
		return false // It has been closed meanwhile.
	}
	return flags&syscall.O_ACCMODE != syscall.O_RDONLY
}

func programName(pid int) string { return strings.TrimSpace(procFile(pid, "comm")) }

func commandLine(pid int) []string {
	if line := strings.TrimRight(procFile(pid, "cmdline"), "\x00"); line != "" {
		return strings.Split(line, "\x00")
	}
	return []string{programName(pid)}
}

func environment(pid int) []string { return strings.Split(procFile(pid, "environ"), "\x00") }

// statField returns a field of /proc/PID/stat, from statState on.
func statField(pid, number int) string {
	stat := procFile(pid, "stat")
	// The field before statState is the name in brackets, which may hold anything.
	afterName := stat[strings.LastIndexByte(stat, ')')+1:]
	fields := strings.Fields(afterName)
	i := number - statState
	if i >= len(fields) {
		return ""
	}
	return fields[i]
}

func parentOf(pid int) int {
	parent, _ := strconv.Atoi(statField(pid, statParent))
	return parent
}

// isZombie reports whether a process has ended and waits to be collected. If the
// process has more than one thread, state Z only means that the main thread has ended.
func isZombie(pid int) bool {
	return statField(pid, statState) == "Z" && statField(pid, statThreads) == "1"
}

// isExiting reports whether a process will never run again.
func isExiting(pid int) bool {
	const exitingFlag = 0x4 // PF_EXITING, which is about one thread.
	flags, err := strconv.ParseUint(statField(pid, statFlags), 10, 64)
	if err == nil && flags&exitingFlag != 0 && statField(pid, statThreads) == "1" {
		return true
	}
	_, err = os.Stat(procPath(pid, "stat"))
	return errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.ESRCH)
}

// startTime returns "TICKS/BOOT/NAMESPACE". The ticks count from the boot, so setting
// the clock does not change them. They mean something only in that boot and pid namespace.
func startTime(pid int) string {
	ticks := statField(pid, statStartTime)
	if ticks == "" {
		return ""
	}
	boot, namespace := bootAndNamespace()
	return ticks + "/" + boot + "/" + namespace
}

// bootAndNamespace returns short ids for this boot and for our pid namespace.
func bootAndNamespace() (boot, namespace string) {
	bootID, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	boot, _, _ = strings.Cut(string(bootID), "-")
	link, _ := os.Readlink("/proc/self/ns/pid")
	namespace = strings.Trim(link, "pid:[]")
	return boot, namespace
}

// inOtherNamespace reports whether a start time was recorded during this boot,
// but in another pid namespace, such as a container's.
func inOtherNamespace(started string) bool {
	parts := strings.Split(started, "/")
	if len(parts) != 3 {
		return false
	}
	theirBoot, theirNamespace := parts[1], parts[2]
	boot, namespace := bootAndNamespace()
	return theirBoot == boot && theirNamespace != namespace
}
