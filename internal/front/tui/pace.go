package tui

import "time"

// pace says how often the screen reads the repository. Each pause is a multiple of the processor
// time that the last reading cost, so that many worktrees take the same share of a core as a few.
type pace struct {
	// tick is how often the screen checks whether a reading is due.
	tick time.Duration
	// The factors multiply the cost of the last reading.
	idleFactor, activeFactor, paneFactor time.Duration
	minIdlePause, minPanePause           time.Duration
}

var usualPace = pace{
	tick:       time.Second / 2,
	idleFactor: 70, activeFactor: 5, paneFactor: 100,
	minIdlePause: 2 * time.Second, minPanePause: time.Second,
}

// idlePause is the time between surveys while nothing seems to change.
func (p pace) idlePause(cost time.Duration) time.Duration {
	return max(p.minIdlePause, p.idleFactor*cost)
}

// activePause is the time between surveys after a claim, a task or a commit has changed.
func (p pace) activePause(cost time.Duration) time.Duration { return p.activeFactor * cost }

// panePause is the time before the pane is loaded again.
func (p pace) panePause(cost time.Duration) time.Duration {
	return min(max(p.minPanePause, p.paneFactor*cost), time.Minute)
}
