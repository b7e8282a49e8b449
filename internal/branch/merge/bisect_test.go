package merge

import (
	"errors"
	"testing"

	"github.com/activework/activework/internal/sys/problem"
)

func TestBisectFindsEachCulpritAmongSixteenInFiveRuns(t *testing.T) {
	t.Parallel()
	const all = 16
	for good := 0; good <= all; good++ {
		runs := 0
		found, err := bisect(all, func(count int) error {
			runs++
			if count > good {
				return problem.New(problem.Failed, problem.VerifyFailed, "with %d", count)
			}
			return nil
		})
		if err != nil || found.passing != good || (found.failure == nil) != (good == all) || runs > 5 || good == all && runs > 1 {
			t.Errorf("with %d good branches: %d passed after %d runs (%v, %v)", good, found.passing, runs, found.failure, err)
		}
	}
}

func TestBisectBlamesNoBranchIfVerifyCannotRun(t *testing.T) {
	t.Parallel()
	diskFull := errors.New("no space left")
	if found, err := bisect(4, func(int) error { return diskFull }); found.failure != nil || !errors.Is(err, diskFull) {
		t.Errorf("got %v and %v", found.failure, err)
	}
}
