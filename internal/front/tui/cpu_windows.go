package tui

import "time"

// processorTime stands in with the clock, since Windows keeps no total for a process's children.
func processorTime() time.Duration { return time.Duration(time.Now().UnixNano()) }
