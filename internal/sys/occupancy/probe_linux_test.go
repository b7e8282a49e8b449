package occupancy_test

import (
	"os/exec"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/occupancy"
)

// The moment of the exit is hard to catch, so TestAGitThatHasLostItsArgumentsIsAProbe checks that decision directly.
func TestAProbeIsNoUserEvenAsItExits(t *testing.T) {
	t.Parallel()
	repo := repotest.New(t)
	var probing errgroup.Group
	done := make(chan struct{})
	probing.Go(func() error {
		defer close(done)
		for range 50 {
			probe := exec.Command("git", "-C", repo.Dir, "-c", git.ProbeMark, "rev-parse", "HEAD")
			probe.Env = git.Environ()
			if err := probe.Run(); err != nil {
				return err
			}
		}
		return nil
	})
	var seen []occupancy.Process
	for {
		users, err := occupancy.Scan(t.Context(), []string{repo.Dir})
		repotest.Must(t, err)
		seen = append(seen, users[repo.Dir]...)
		select {
		case <-done:
			repotest.Must(t, probing.Wait())
			if len(seen) > 0 {
				t.Errorf("%d probes were taken for users, such as %+v", len(seen), seen[0])
			}
			return
		default:
		}
	}
}
