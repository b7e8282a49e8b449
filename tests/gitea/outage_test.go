//go:build clients && unix

package gitea

import (
	"testing"

	"github.com/activework/activework/internal/dev/repotest"
)

// whileStopped calls do with the server down. No other test can run meanwhile, so its caller must not be parallel.
func whileStopped(t *testing.T, do func()) {
	gitea.Stop()
	defer func() { repotest.Must(t, gitea.Start()) }()
	do()
}

func TestAReleaseDuringAnOutageIsSentAfterIt(t *testing.T) {
	p := newProject(t)
	first, second := p.clone("first"), p.clone("second")
	first.aw("claim", "plan-7")

	whileStopped(t, func() {
		released := first.aw("release", "plan-7")
		repotest.Contains(t, released.stderr, "other machines do not see this yet")

		failed := second.exits(1, awPath, "claim", "plan-8")
		repotest.Contains(t, failed.stderr, "aw claim plan-8 --offline")
	})

	p.wantClaims("plan-7 by first")
	first.aw("status", "--fetch")
	p.wantClaims()
	second.aw("claim", "plan-7")
	p.wantClaims("plan-7 by second")
}
