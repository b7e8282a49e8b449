// Package cores says how much work this process should do at once.
package cores

import (
	"os"
	"runtime"
	"sync"
)

// Count is the number of cores that this process may use. It heeds a container's limit.
var Count = runtime.GOMAXPROCS(0)

// fewestThreads is enough for two git processes, and for the goroutines that feed and read them.
const fewestThreads = 4

// AllowForWaiting gives Go's scheduler more threads than cores on a small machine. Call it before running several git
// processes at once. A goroutine that waits for git keeps its thread for up to 10 ms, and with only two threads, the
// goroutine that feeds that git must wait as long.
//
// The extra threads slow a short command down by a few milliseconds, so they are not the default.
var AllowForWaiting = sync.OnceFunc(func() {
	if Count < fewestThreads && os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(fewestThreads)
	}
})
