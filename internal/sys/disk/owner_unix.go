//go:build unix

package disk

import (
	"os"
	"syscall"
)

// Owner returns the id of the user who owns a file, or -1 if that is not known.
func Owner(path string) int {
	info, err := os.Lstat(path)
	if err != nil {
		return -1
	}
	return int(info.Sys().(*syscall.Stat_t).Uid)
}
