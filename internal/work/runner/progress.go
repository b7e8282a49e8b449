package runner

import (
	"fmt"
	"strings"
	"time"

	"github.com/activework/activework/internal/repo/view"
)

// showProgress shows a line for each running task, and one for the whole.
func (s *scheduler) showProgress() {
	width := 0
	for _, j := range s.running {
		width = max(width, len(j.spec.ID))
	}
	var lines []string
	for _, j := range s.running {
		activity := "starting"
		if now := j.activity.Load(); now != nil {
			activity = string(*now)
		}
		lines = append(lines, fmt.Sprintf("%-*s  %-10s  %s", width, j.spec.ID, activity, time.Since(j.since).Round(time.Second)))
	}
	queued := len(view.Select(s.jobs, func(j *job) bool { return j.queued }))
	following := len(view.Select(s.jobs, func(j *job) bool { return j.following }))
	done := len(s.jobs) - queued - following - len(s.running)
	whole := fmt.Sprintf("%d of %d done, %d queued, %d running", done, len(s.jobs), queued, len(s.running))
	if following > 0 {
		whole += fmt.Sprintf(", %d waiting for checks or reviews", following)
	}
	lines = append(lines, whole)
	s.w.Log.Progress(strings.Join(lines, "\n"))
}
