// Package cores says how much work this process should do at once.
package cores

import "runtime"

// Count is the number of cores that this process may use. It heeds a container's limit.
var Count = runtime.GOMAXPROCS(0)

// fewestThreads is enough for two git processes in a pipe, and for the goroutines that feed and read them.
const fewestThreads = 4

// AllowForWaiting gives Go's scheduler more threads than cores on a small machine. A goroutine that waits for git
// keeps its thread for up to 10 ms. With only two threads, the goroutine that feeds that git must wait as long.
func AllowForWaiting() {
	if Count < fewestThreads {
		runtime.GOMAXPROCS(fewestThreads)
	}
}
