package bench

import (
	"fmt"
	"time"
)

const (
	// noTarget is the target of a job that has none.
	noTarget = 0
	megabyte = 1e6
)

func (l *lab) printf(format string, args ...any) {
	if l.err == nil {
		_, l.err = fmt.Fprintf(l.out, format, args...)
	}
}

func (l *lab) printHeader() {
	l.printf("| Job | aw | Baseline | Ratio | Target | Peak memory |\n")
	l.printf("|---|--:|--:|--:|--:|--:|\n")
}

// printRow prints a comparison. Target is the highest ratio of our time to the
// baseline's that is good enough.
func (l *lab) printRow(title string, ours, baseline sample, target float64) {
	ratio := float64(ours.took) / float64(max(baseline.took, 1))
	goal := ""
	if target != noTarget {
		goal = fmt.Sprintf("%g×", target)
		if ratio > target {
			goal += ", missed"
		}
	}
	memory := ""
	if ours.peak > 0 {
		memory = fmt.Sprintf("%d MB", ours.peak/megabyte)
	}
	l.printf("| %s | %s | %s | %.2f× | %s | %s |\n", title, formatDuration(ours.took), formatDuration(baseline.took), ratio, goal, memory)
}

func formatDuration(d time.Duration) string {
	switch {
	case d >= time.Second:
		return fmt.Sprintf("%.2f s", d.Seconds())
	case d >= 10*time.Millisecond:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	}
	return fmt.Sprintf("%.1f ms", float64(d)/float64(time.Millisecond))
}
