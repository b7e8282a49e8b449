//go:build clients && unix

package forges

import (
	"testing"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/sys/problem"
)

func TestWithoutALoginTheHintIsToLogIn(t *testing.T) {
	onBothForges(t, func(t *testing.T, p *project) {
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
	onBothForges(t, func(t *testing.T, p *project) {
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
	onBothForges(t, func(t *testing.T, p *project) {
		dir, opened := p.propose("api")
		p.silent = true
		p.setenv("AW_NETWORK_TIMEOUT", "3s")
		repotest.Contains(t, p.fails(problem.Network, "finish", "api").Message, "no answer within 3s")
		p.wantUntouched(dir, opened)
	})
}

func TestFinishNoticesAMergeWhoseAnswerWasLost(t *testing.T) {
	onBothForges(t, func(_ *testing.T, p *project) {
		dir, opened := p.propose("api")
		p.losesMergeAnswer = true
		p.aw("finish", "api")
		p.wantFinished(dir, opened)
	})
}

func TestTheRemoteBranchStaysIfItsChildrenCannotBeAskedFor(t *testing.T) {
	onBothForges(t, func(t *testing.T, p *project) {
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
