//go:build unix

package bench

import (
	"os"
	"runtime"
	"syscall"
)

// peakOf returns the largest resident set of a process that has ended, in bytes.
func peakOf(state *os.ProcessState) int64 {
	usage, ok := state.SysUsage().(*syscall.Rusage)
	switch {
	case !ok:
		return 0
	case runtime.GOOS == "darwin":
		return usage.Maxrss
	}
	return usage.Maxrss * 1024
}

// forgetOwnPeak resets this process's peak memory. On Linux a child process would inherit that peak.
func forgetOwnPeak() { _ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) }
