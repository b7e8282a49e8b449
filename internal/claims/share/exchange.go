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

// exchange is one turn at the remote. It publishes the changes and answers the requests of all
// commands of this clone.
type exchange struct {
	w      *workspace.Workspace
	store  board.Store
	holder board.Holder
	copy   board.Copy
	// turn is set while the exchange is at the head of this clone's queue.
	turn *state.Turn
	// fresh is set if the copy has just come from the remote, so that another fetch would be pointless.
	fresh bool
	// mustPush pushes even if nothing has changed.
	mustPush bool
	// quiet turns the warnings off, for a caller who reports clashes itself.
	quiet bool
	// warned lists the warnings that were already printed.
	warned []string
	// branches is set while the exchange pushes a run's branches.
	branches *branchPush
}

const (
	// retryTimeLimit is how long a command retries while other clones keep winning the race.
	retryTimeLimit = 3 * time.Minute
	// maxRefusals is how often a push is tried although the remote's ref has not moved. A busy server may
	// refuse a good push.
	maxRefusals = 3
	// maxPushes is how many commits may collect in the annex before a fetch clears them away.
	maxPushes = 200
)

// unsure returns the mark that is set from the start of a push or fetch until its result is stored. If
// the mark is left over, the copy may be wrong, and we must fetch before we push.
func (x *exchange) unsure() state.Mark { return state.MarkAt(filepath.Join(x.store.Dir, "unsure")) }

// run brings the board in line with this clone, and answers the waiting requests.
func (x *exchange) run(ctx context.Context) error {
	refusals := 0
	for started, try := time.Now(), 0; ; try++ {
		p, err := x.planPush(ctx)
		if err != nil {
			return x.failRequests(ctx, p, err)
		}
		if !p.needsPush && !x.mustPush {
			return x.recordOutcome(p)
		}

		began, before := time.Now(), x.copy.Commit
		failure := x.push(ctx, p)
		if failure == nil {
			return x.recordOutcome(p)
		}
		if problem.Is(failure, problem.Network) || ctx.Err() != nil || time.Since(started) > retryTimeLimit {
			return x.failRequests(ctx, p, failure)
		}

		// A lost race, a lost answer and a refusal look alike. Where the ref is now tells them apart.
		if err := backOff(ctx, try, time.Since(began)); err != nil {
			return x.failRequests(ctx, p, err)
		}
		if err := x.fetch(ctx); err != nil {
			return x.failRequests(ctx, p, cmp.Or(context.Cause(ctx), x.firstCause(failure, err)))
		}
		if x.copy.Commit != before {
			refusals = 0
		} else if refusals++; refusals == maxRefusals {
			return x.failRequests(ctx, p, x.explainRefusal(failure))
		}
	}
}

// planPush works out the next board. It avoids a fetch, unless the copy is unusable or the plan needs a fresh one.
func (x *exchange) planPush(ctx context.Context) (*plan, error) {
	p, err := x.plan(ctx)
	if err != nil || x.fresh {
		return p, err
	}
	unusable := x.copy.At.IsZero() || x.copy.Pushes > maxPushes
	if !x.unsure().IsSet() && !p.needsFreshCopy && (!p.needsPush || !unusable) {
		return p, nil
	}
	if err := x.fetch(ctx); err != nil {
		return p, err
	}
	return x.plan(ctx)
}

// backOff waits for a random time, which grows with the number of tries and with how long a try takes.
// The growth stops early, because one clone wins each round and the last clones would otherwise wait
// at an idle server.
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
	err := x.w.OnNetwork(ctx, askLimit, func(ctx context.Context, g git.Git) (err error) {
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
	return x.saveCopy(latest)
}

// checkSettings refuses a configuration that would send claims anywhere but to a ref of their own on a known remote.
func (x *exchange) checkSettings(ctx context.Context) error {
	remote, ref := x.w.Config.ClaimsRemote, x.w.Config.ClaimsRef
	remotes, err := x.w.Repo.RemoteNames(ctx)
	if err != nil {
		return fmt.Errorf("list the remotes: %w", err)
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

// saveCopy stores what the remote is known to have now.
func (x *exchange) saveCopy(latest board.Copy) error {
	latest.At = time.Now().UTC()
	x.copy = latest
	if err := x.store.Save(latest); err != nil {
		return err
	}
	x.unsure().Clear()
	return nil
}

// commit stores the planned board as a commit in the annex. It returns the ref update to push.
func (x *exchange) commit(ctx context.Context, p *plan) (git.Update, error) {
	data, err := p.next.Encode()
	if err != nil {
		return git.Update{}, err
	}
	// The random id keeps two clones from making the same commit. The remote would accept that commit from both.
	commit, err := x.annex(x.w.Repo.Git).CommitFile(ctx, x.copy.Commit, board.FileName, data, "Update the claims\n\n"+state.NewID()+" "+x.holder.Clone)
	if err != nil {
		return git.Update{}, fmt.Errorf("commit the shared claims: %w", err)
	}
	return git.Update{Ref: x.w.Config.ClaimsRef, Commit: commit, Expected: x.copy.Commit}, nil
}

// push pushes a planned board without any branch.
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
	err = x.w.OnNetwork(ctx, askLimit, func(ctx context.Context, g git.Git) error {
		_, err := x.annex(g).Push(ctx, x.w.Config.ClaimsRemote, update)
		return err
	})
	if err != nil {
		return err
	}
	x.w.Step("claims pushed")
	x.mustPush = false
	return x.savePushed(p, update.Commit)
}

// savePushed stores the planned board as this clone's copy, once the remote has accepted it.
func (x *exchange) savePushed(p *plan, commit string) error {
	return x.saveCopy(board.Copy{Source: x.copy.Source, Board: p.next, Commit: commit, Pushes: x.copy.Pushes + 1, Accepted: true})
}

// firstCause chooses the error to show when a push and the fetch after it have both failed. If neither
// reached the remote, the push's error is the better one: git forgets a refused password, so the fetch
// only says that it has none.
func (x *exchange) firstCause(pushErr, fetchErr error) error {
	_, pushWasAnswered := errors.AsType[*git.Rejection](pushErr)
	if pushWasAnswered || !problem.Is(fetchErr, problem.Network) {
		return fetchErr
	}
	return problem.Wrap(problem.Failed, problem.Network, fmt.Errorf("push the shared claims to %s: %w", x.w.Config.ClaimsRemote, pushErr))
}

// explainRefusal explains a push that fails although the remote can be read, and its ref has not moved.
func (x *exchange) explainRefusal(failure error) error {
	remote, ref := x.w.Config.ClaimsRemote, x.w.Config.ClaimsRef
	x.copy.Accepted = false
	_ = x.store.Save(x.copy) // If this fails, doctor merely skips its test push.
	if rejection, rejected := errors.AsType[*git.Rejection](failure); rejected && !rejection.IsForLackOfAccess() {
		return problem.New(problem.Failed, problem.RefRefused, "%s refuses %s: %v", remote, ref, failure).
			Detail(problem.FixLabel, "if it takes only branches, set claims_ref: refs/heads/activework-claims; if this clone may push only its own branch, claim with --offline")
	}
	return problem.New(problem.Failed, problem.ReadOnly, "this clone can read %s, but not push to it: %s", remote, problem.Summary(failure)).
		Detail(problem.FixLabel, "it still sees everyone's claims; give it the right to push, or claim with --offline")
}

// warnOnce prints the warnings of a plan that the remote has accepted. It never prints the same warning twice.
func (x *exchange) warnOnce(p *plan) {
	for _, warning := range p.unreported {
		if !x.quiet && !slices.Contains(x.warned, warning) {
			x.w.Log.Warn(warning)
			x.warned = append(x.warned, warning)
		}
	}
}

// recordOutcome finishes a plan that the remote has accepted. It answers the waiting requests, and forgets
// the results that were published.
func (x *exchange) recordOutcome(p *plan) error {
	x.warnOnce(p)
	var err error
	for waiting, answer := range p.answers {
		waiting.Answer = &answer
		err = errors.Join(err, waiting.save())
	}
	for _, id := range p.published {
		err = errors.Join(err, forgetResult(x.w, id))
	}
	return err
}

// failRequests gives the failure to the waiting requests as their answer. Otherwise each of their commands
// would try again and wait just as long.
func (x *exchange) failRequests(ctx context.Context, p *plan, failure error) error {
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
