//go:build clients && unix

package forges

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/sys/problem"
)

func TestWithoutALoginTheHintIsToLogIn(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		dir, opened := p.propose("api")
		for _, badToken := range []string{"", "expired"} {
			p.setenv(p.tokenVariable, badToken)
			failure := p.fails(problem.Forge, "finish", "api")
			repotest.Contains(t, failure.Message, p.program+" is not logged in to "+p.host)
			repotest.Equal(t, "hint", failure.Hint, p.program+" auth login --hostname "+p.host)
		}
		p.wantUntouched(dir, opened)
	})
}

func TestARateLimitIsNamed(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		dir, opened := p.propose("api")
		p.rateLimited = true
		failure := p.fails(problem.Forge, "finish", "api")
		repotest.Contains(t, failure.Message, "rate limit")
		repotest.Contains(t, failure.Hint, "try again later")
		p.wantUntouched(dir, opened)

		status := p.aw("status", "--fetch")
		repotest.Contains(t, status.stderr, "rate limit")
		repotest.Contains(t, status.stdout, "#1 open")
	})
}

func TestAForgeThatNeverAnswersIsGivenUpOn(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		dir, opened := p.propose("api")
		p.silent = true
		p.setenv("AW_NETWORK_TIMEOUT", "3s")
		repotest.Contains(t, p.fails(problem.Network, "finish", "api").Message, "no answer within 3s")
		p.wantUntouched(dir, opened)
	})
}

func TestFinishNoticesAMergeWhoseAnswerWasLost(t *testing.T) {
	onStandIns(t, func(_ *testing.T, p *project) {
		dir, opened := p.propose("api")
		p.losesMergeAnswer = true
		p.aw("finish", "api")
		p.wantFinished(dir, opened)
	})
}

func TestTheRemoteBranchStaysIfItsChildrenCannotBeAskedFor(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		dir, opened := p.propose("api")
		p.colleaguePushes("api", upstream, "ui", "ui.txt")
		child := p.colleagueOpens(upstream, "ui", "api")
		p.merge(opened)

		p.rateLimited = true
		repotest.Contains(t, p.aw("finish", "api").stderr, "origin/api stays")
		p.wantGone(dir, "api")
		p.followBranches()
		repotest.Equal(t, "the child's state", child.state, forge.Open)
	})
}

func TestWaitingOutlastsAnOutageAndObeysARateLimit(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		dir, opened := p.propose("api")
		var reset time.Time
		badGateway := func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "<html>", http.StatusBadGateway) }
		rateLimit := func(w http.ResponseWriter, r *http.Request) {
			reset = time.Now().Add(3 * time.Second).Truncate(time.Second)
			prefix := map[string]string{"gh": "X-Ratelimit-", "glab": "Ratelimit-"}[p.program]
			w.Header().Set(prefix+"Remaining", "0")
			w.Header().Set(prefix+"Reset", strconv.FormatInt(reset.Unix(), 10))
			p.rateLimit(w, r)
		}
		p.outages = []http.HandlerFunc{badGateway, nil, rateLimit, nil, badGateway}
		p.onLook = func(*pull) {
			if time.Now().Before(reset) {
				t.Error("it asked again before the rate limit had ended")
			}
		}
		p.aw("finish", "api", "--wait=30s")
		p.wantFinished(dir, opened)
	})
}
