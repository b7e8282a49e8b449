//go:build unix

package disk

import (
	"io/fs"
	"os"
	"strconv"
	"strings"
	"syscall"
)

func device(info fs.FileInfo) uint64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return uint64(stat.Dev) //nolint:unconvert // The type differs between systems.
	}
	return 0
}

func makePipe(path string) error { return syscall.Mkfifo(path, 0o600) }

// mountPoints lists Linux's mounts, since a bind mount has no device of its own.
func mountPoints() (map[string]bool, error) {
	data, err := os.ReadFile("/proc/self/mountinfo")
	if err != nil && !Absent(err) {
		return nil, err
	}
	mounts := map[string]bool{}
	for line := range strings.Lines(string(data)) {
		if fields := strings.Fields(line); len(fields) > 4 {
			if path, err := strconv.Unquote(`"` + strings.ReplaceAll(fields[4], `"`, `\"`) + `"`); err == nil {
				mounts[path] = true
			}
		}
	}
	return mounts, nil
}

// Flush makes a copy durable before its original is deleted.
func Flush() { syscall.Sync() }
