//go:build unix

package tests

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// raceReport starts the name of the file in which a process reports data races.
// The race runtime adds the pid.
const raceReport = "race-report"

// raceOptions is GORACE for the processes of one test. The test binary is aw,
// so under "go test -race" every aw has the detector too.
//
// Reports go to files, since an exit code cannot tell of a race in a command
// that fails anyway, is killed or runs in the background. The runtime would
// also sleep for a second at every exit.
func raceOptions(work string) string {
	return fmt.Sprintf(`%s atexit_sleep_ms=0 log_path="%s"`, os.Getenv("GORACE"), filepath.Join(work, raceReport))
}

// reportedRaces returns the reports that the processes of one test have written, or nil.
func reportedRaces(work string) error {
	entries, err := os.ReadDir(work)
	if err != nil {
		return err
	}
	var races []error
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), raceReport+".") {
			continue
		}
		report, err := os.ReadFile(filepath.Join(work, entry.Name()))
		if err != nil {
			return err
		}
		races = append(races, fmt.Errorf("aw had a data race:\n%s", report))
	}
	return errors.Join(races...)
}

func raceDetectorIsOn() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// causeDataRace writes one variable from two goroutines, with nothing to order them.
func causeDataRace() {
	var group sync.WaitGroup
	shared := 0
	group.Go(func() { shared++ })
	time.Sleep(10 * time.Millisecond) // The detector can miss two writes at the same instant.
	shared++
	group.Wait()
}

// failureRecorder takes the place of a test, and keeps what would have failed it.
type failureRecorder struct {
	*testing.T
	failures []string
}

func (r *failureRecorder) Fatalf(format string, args ...any) {
	r.failures = append(r.failures, fmt.Sprintf(format, args...))
}

func TestADataRaceFailsTheTestEvenIfTheCommandShouldFail(t *testing.T) {
	if !raceDetectorIsOn() {
		t.Skip("needs go test -race")
	}
	t.Parallel()
	var recorder failureRecorder
	t.Run("racy", func(t *testing.T) {
		recorder.T = t
		s := newSandbox(&recorder)
		s.run("touch ../a.md")
		s.exits(1, "TEST_AT='claims saved:race' aw work ../a.md --parallel --agent false")
	})
	if len(recorder.failures) != 1 || !strings.Contains(recorder.failures[0], "causeDataRace") {
		t.Errorf("want one failure that shows the race, got %q", recorder.failures)
	}
}
