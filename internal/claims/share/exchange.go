package share

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/claims/board"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// exchange is one turn at the remote, on behalf of every command of this clone.
type exchange struct {
	w      *workspace.Workspace
	store  board.Store
	holder board.Holder
	copy   board.Copy
	// turn is this clone's queue, while the exchange is at its head.
	turn *state.Turn
	// fresh is set while the copy is as the remote has just given it.
	fresh bool
	// mustPush pushes even if nothing has changed. quiet leaves bad news to the caller.
	mustPush, quiet bool
	// told lists the news that the user has heard.
	told []string
	// branches is set while the exchange pushes those of a run.
	branches *branchPush
}

const (
	// patience is how long a command goes on while others keep getting in first.
	patience = 3 * time.Minute
	// mostRefusals is how often a push is tried while the ref stays where it is. A server that is busy with it refuses too.
	mostRefusals = 3
	// mostPushes is how many commits collect here before a fetch clears them away.
	mostPushes = 200
)

// unsure is set from the start of a push or fetch until its result is stored. The copy is then no base for a push.
func (x *exchange) unsure() state.Mark { return state.MarkAt(filepath.Join(x.store.Dir, "unsure")) }

// run brings the board in line with this clone, and answers the waiting requests.
func (x *exchange) run(ctx context.Context) error {
	refusals := 0
	for started, try := time.Now(), 0; ; try++ {
		p, err := x.planPush(ctx)
		if err != nil {
			return x.fail(ctx, p, err)
		}
		if !p.changes && !x.mustPush {
			return x.settle(p)
		}

		began, before := time.Now(), x.copy.Commit
		failure := x.push(ctx, p)
		if failure == nil {
			return x.settle(p)
		}
		if problem.Is(failure, problem.Network) || ctx.Err() != nil || time.Since(started) > patience {
			return x.fail(ctx, p, failure)
		}

		// A lost race, a lost answer and a refusal look alike. Where the ref is now tells them apart.
		if err := backOff(ctx, try, time.Since(began)); err != nil {
			return x.fail(ctx, p, err)
		}
		if err := x.fetch(ctx); err != nil {
			return x.fail(ctx, p, cmp.Or(context.Cause(ctx), x.firstCause(failure, err)))
		}
		if x.copy.Commit != before {
			refusals = 0
		} else if refusals++; refusals == mostRefusals {
			return x.fail(ctx, p, x.refused(failure))
		}
	}
}

// planPush works out the next board. It fetches first only if the copy cannot be built on, or would lead to a refusal.
func (x *exchange) planPush(ctx context.Context) (*plan, error) {
	p, err := x.plan(ctx)
	if err != nil || x.fresh {
		return p, err
	}
	unusable := x.copy.At.IsZero() || x.copy.Pushes > mostPushes
	if !x.unsure().IsSet() && !p.doubts && (!p.changes || !unusable) {
		return p, nil
	}
	if err := x.fetch(ctx); err != nil {
		return p, err
	}
	return x.plan(ctx)
}

// backOff waits for a random time, which grows with the tries and with how long one takes.
// It stops growing early: every collision has a winner, so the last clones would wait at an idle server.
func backOff(ctx context.Context, try int, took time.Duration) error {
	if try == 0 { // The copy was probably just old.
		return nil
	}
	longest := min(took, 2*time.Second) << min(try, 3)
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(rand.N(longest + 1)):
		return nil
	}
}

func (x *exchange) annexPath() string { return filepath.Join(x.store.Dir, "annex") }

func (x *exchange) annex(g git.Git) git.Annex { return x.w.Repo.Annex(g, x.annexPath()) }

// fetch reads the board from the remote.
func (x *exchange) fetch(ctx context.Context) error {
	remote, ref := x.w.Config.ClaimsRemote, x.w.Config.ClaimsRef
	if err := x.checkSettings(ctx); err != nil {
		return err
	}
	if _, err := x.unsure().Set(); err != nil {
		return err
	}
	latest := board.Copy{Source: x.copy.Source, Accepted: x.copy.Accepted}
	err := x.w.OnNetwork(ctx, takeLimit, func(ctx context.Context, g git.Git) (err error) {
		latest.Commit, err = x.annex(g).Fetch(ctx, remote, ref)
		return err
	})
	if err != nil {
		return problem.Wrap(problem.Failed, problem.Network, fmt.Errorf("fetch the shared claims from %s: %w", remote, err))
	}

	if latest.Commit != "" {
		data, err := x.annex(x.w.Repo.Git).OnlyFile(ctx, latest.Commit, board.FileName, board.MaxSize)
		if err == nil {
			latest.Board, err = board.Parse(data)
		}
		if err != nil {
			return problem.New(problem.Failed, problem.SharedDamaged, "%s on %s cannot be used for shared claims, and was left as it is: %v", ref, remote, err).
				Detail(problem.FixLabel, "correct claims_ref; or if that ref is only damaged, delete it there, and each clone publishes its claims again")
		}
	}
	x.fresh = true
	return x.keep(latest)
}

// checkSettings refuses a configuration that would send claims anywhere but to a ref of their own on a known remote.
func (x *exchange) checkSettings(ctx context.Context) error {
	remote, ref := x.w.Config.ClaimsRemote, x.w.Config.ClaimsRef
	remotes, err := x.w.Repo.RemoteNames(ctx)
	if err != nil {
		return err
	}
	if !slices.Contains(remotes, remote) {
		return problem.New(problem.Failed, problem.BadConfig, "claims_remote is %s, but this clone has no remote of that name", remote)
	}
	branch, isBranch := strings.CutPrefix(ref, git.Heads)
	if !isBranch {
		return nil
	}
	branches, err := trunk.List(ctx, x.w)
	if err == nil && branches.Protected(branch) {
		return problem.New(problem.Failed, problem.BadConfig, "claims_ref is %s, which is trunk or a protected branch: give the claims a ref of their own", ref)
	}
	return err
}

// keep stores what the remote is known to have now.
func (x *exchange) keep(latest board.Copy) error {
	latest.At = time.Now().UTC()
	x.copy = latest
	if err := x.store.Save(latest); err != nil {
		return err
	}
	x.unsure().Take()
	return nil
}

// commit makes the planned board a commit in the annex. It returns the update that puts that on the remote.
func (x *exchange) commit(ctx context.Context, p *plan) (git.Update, error) {
	data, err := p.next.Encode()
	if err != nil {
		return git.Update{}, err
	}
	// The random part keeps two clones from making the same commit, which the remote would take from both.
	commit, err := x.annex(x.w.Repo.Git).CommitFile(ctx, x.copy.Commit, board.FileName, data, "Update the claims\n\n"+state.NewID()+" "+x.holder.Clone)
	return git.Update{Ref: x.w.Config.ClaimsRef, Commit: commit, Expected: x.copy.Commit}, err
}

// push sends a planned board that no branch goes with.
func (x *exchange) push(ctx context.Context, p *plan) error {
	update, err := x.commit(ctx, p)
	if err != nil {
		return err
	}
	if _, err := x.unsure().Set(); err != nil {
		return err
	}
	x.fresh = false
	x.w.Step("pushing claims")
	err = x.w.OnNetwork(ctx, takeLimit, func(ctx context.Context, g git.Git) error {
		_, err := x.annex(g).Push(ctx, x.w.Config.ClaimsRemote, update)
		return err
	})
	if err != nil {
		return err
	}
	x.w.Step("claims pushed")
	x.mustPush = false
	return x.keepPushed(p, update.Commit)
}

// keepPushed stores a planned board that the remote has taken as a commit.
func (x *exchange) keepPushed(p *plan, commit string) error {
	return x.keep(board.Copy{Source: x.copy.Source, Board: p.next, Commit: commit, Pushes: x.copy.Pushes + 1, Accepted: true})
}

// firstCause explains a failed push whose following fetch has failed too. If neither has reached the remote,
// the push knows best why: git forgets a password that was refused, and the fetch then only says that it has none.
func (x *exchange) firstCause(pushErr, fetchErr error) error {
	_, pushWasAnswered := errors.AsType[*git.Rejection](pushErr)
	if pushWasAnswered || !problem.Is(fetchErr, problem.Network) {
		return fetchErr
	}
	return problem.Wrap(problem.Failed, problem.Network, fmt.Errorf("push the shared claims to %s: %w", x.w.Config.ClaimsRemote, pushErr))
}

// refused explains a push that fails although the remote can be read, and its ref has not moved.
func (x *exchange) refused(failure error) error {
	remote, ref := x.w.Config.ClaimsRemote, x.w.Config.ClaimsRef
	x.copy.Accepted = false
	_ = x.store.Save(x.copy) // It only makes doctor try again.
	if rejection, rejected := errors.AsType[*git.Rejection](failure); rejected && !rejection.IsForLackOfAccess() {
		return problem.New(problem.Failed, problem.RefRefused, "%s refuses %s: %v", remote, ref, failure).
			Detail(problem.FixLabel, "if it takes only branches, set claims_ref: refs/heads/activework-claims; if this clone may push only its own branch, claim with --offline")
	}
	return problem.New(problem.Failed, problem.ReadOnly, "this clone can read %s, but not push to it: %s", remote, problem.Summary(failure)).
		Detail(problem.FixLabel, "it still sees everyone's claims; give it the right to push, or claim with --offline")
}

// tell gives the user the news of a plan that the remote now has, each piece once.
func (x *exchange) tell(p *plan) {
	for _, news := range p.news {
		if !x.quiet && !slices.Contains(x.told, news) {
			x.w.Log.Warn(news)
			x.told = append(x.told, news)
		}
	}
}

// settle gives out the answers of a plan that the remote now has.
func (x *exchange) settle(p *plan) error {
	x.tell(p)
	var err error
	for waiting, answer := range p.answers {
		waiting.Answer = &answer
		err = errors.Join(err, waiting.save())
	}
	for _, id := range p.delivered {
		err = errors.Join(err, forgetDuty(x.w, id))
	}
	return err
}

// fail tells the waiting commands, which would otherwise each wait as long again.
func (x *exchange) fail(ctx context.Context, p *plan, failure error) error {
	if p == nil || ctx.Err() != nil {
		return failure
	}
	described := problem.From(failure)
	for waiting := range p.answers {
		waiting.Answer = &Answer{Failure: described.Message, Code: described.Code}
		_ = waiting.save() // That command then tries for itself.
	}
	return failure
}
