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

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

func procFile(pid int, name string) string {
	data, _ := os.ReadFile(procPath(pid, name))
	return string(data)
}

func dirNames(path string) ([]string, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdirnames(-1)
}

func listPIDs(context.Context) ([]int, error) {
	names, err := dirNames("/proc")
	var pids []int
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	if err == nil && len(pids) == 0 {
		err = errors.New("/proc is not mounted")
	}
	return pids, err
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

func filesOpenForWriting(pid int, wanted func(string) bool) []string {
	descriptors, _ := dirNames(procPath(pid, "fd"))
	var files []string
	for _, fd := range descriptors {
		path := openPath(procPath(pid, "fd/"+fd))
		if !strings.HasPrefix(path, "/") || !wanted(path) {
			continue
		}
		_, rest, _ := strings.Cut(procFile(pid, "fdinfo/"+fd), "flags:\t")
		octal, _, _ := strings.Cut(rest, "\n")
		if flags, err := strconv.ParseInt(octal, 8, 64); err == nil && flags&syscall.O_ACCMODE != syscall.O_RDONLY {
			files = append(files, path)
		}
	}
	return files
}

func programName(pid int) string { return strings.TrimSpace(procFile(pid, "comm")) }

func commandLine(pid int) []string {
	if line := strings.TrimRight(procFile(pid, "cmdline"), "\x00"); line != "" {
		return strings.Split(line, "\x00")
	}
	return []string{programName(pid)}
}

func environment(pid int) []string { return strings.Split(procFile(pid, "environ"), "\x00") }

// statField returns a field of /proc/PID/stat, numbered as in proc(5).
func statField(pid, number int) string {
	stat := procFile(pid, "stat")
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if number-3 >= len(fields) {
		return ""
	}
	return fields[number-3]
}

func parentOf(pid int) int {
	parent, _ := strconv.Atoi(statField(pid, 4))
	return parent
}

// A zombie with more than one thread is only a main thread that ended first.
func zombie(pid int) bool { return statField(pid, 3) == "Z" && statField(pid, 20) == "1" }

// startTime counts ticks since boot, which no clock adjustment moves, and
// names the boot and the pid namespace in which that count has meaning.
func startTime(pid int) string {
	ticks := statField(pid, 22)
	if ticks == "" {
		return ""
	}
	boot, namespace := scope()
	return ticks + "/" + boot + "/" + namespace
}

func scope() (boot, namespace string) {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	link, _ := os.Readlink("/proc/self/ns/pid")
	boot, _, _ = strings.Cut(string(id), "-")
	return boot, strings.Trim(link, "pid:[]")
}

func otherNamespace(started string) bool {
	parts := strings.Split(started, "/")
	boot, namespace := scope()
	return len(parts) == 3 && parts[1] == boot && parts[2] != namespace
}
