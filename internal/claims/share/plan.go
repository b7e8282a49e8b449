package share

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/claims/board"
	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/repo/view"
)

// plan is the board as it should be, given this clone's claims, tasks and requests.
type plan struct {
	next board.Board
	// needsPush is set if the next board differs from the last copy, or if there are branches to push.
	needsPush bool
	// needsFreshCopy is set if the plan refuses or skips something, or answers a request without a push.
	// An old copy of the board is not good enough for those decisions.
	needsFreshCopy bool
	// answers are given to the waiting requests once the remote has the board.
	answers map[*request]Answer
	// branches go with the push.
	branches []plannedBranch
	// published lists the tasks that have nothing left to publish after the push.
	published []string
	// branchesLeft lists the finished tasks whose branches do not go with the push.
	branchesLeft []string
	// unreported has the warnings about this clone's claims and tasks that the user must still see.
	unreported []string
}

func (x *exchange) plan(ctx context.Context) (*plan, error) {
	// Read the requests before the claims. A command writes its claim before it withdraws its request, so
	// in this order we see at least one of the two.
	requests, err := liveRequests(x.w)
	if err != nil {
		return nil, err
	}
	v, err := view.Load(ctx, x.w)
	if err != nil {
		return nil, err
	}
	local, err := Publishable(ctx, v, x.holder)
	if err != nil {
		return nil, err
	}

	p := &plan{next: x.copy.Board.Duplicate(), answers: map[*request]Answer{}}
	kept, err := x.planTasks(ctx, p)
	if err != nil {
		return nil, err
	}
	var asked []string
	for _, waiting := range requests {
		if waiting.Answer == nil || waiting.Answer.Granted {
			asked = append(asked, waiting.Want.Entry.ID)
		}
	}
	for _, entry := range local {
		kept = append(kept, entry.ID)
		if !slices.Contains(asked, entry.ID) {
			p.publish(entry)
		}
	}
	for _, waiting := range requests {
		// Only the run's own claims go into a push with branches. Other claims must not wait for a branch's push.
		if waiting.Answer == nil && (len(p.branches) == 0 || waiting.Want.Entry.Run == x.branches.run.ID) {
			p.answers[waiting] = p.decide(waiting.Want)
		}
	}
	if err := x.planReleases(ctx, p, slices.Concat(kept, asked)); err != nil {
		return nil, err
	}
	p.dropEndedTakeovers(x.holder, local)

	p.needsPush = !p.next.Same(x.copy.Board) || len(p.branches) > 0
	// Another command may have pushed the branch since the last fetch.
	p.needsFreshCopy = p.needsFreshCopy || !p.needsPush && (len(p.answers) > 0 || len(p.branchesLeft) > 0)
	return p, nil
}

// Publishable returns the claims of this clone that belong on the board. It leaves out committed
// claims, which every clone already has, and claims on a pull request's checkout.
func Publishable(ctx context.Context, v *view.View, holder board.Holder) ([]board.Entry, error) {
	committed, err := v.Workspace.Claims.Committed(ctx)
	if err != nil {
		return nil, err
	}
	var entries []board.Entry
	for _, claim := range v.Claims {
		isCommitted := slices.ContainsFunc(committed, func(other claimfile.Claim) bool {
			return other.ID == claim.ID && other.ClaimedAt.Equal(claim.ClaimedAt)
		})
		if !isCommitted && claim.Doubt == "" && IsShared(claim.ID) && v.ClaimsWithID(claim.ID)[0] == claim {
			entries = append(entries, board.NewEntry(claim.Located(), holder))
		}
	}
	return entries, nil
}

// IsShared reports whether a claim with this id is shared. A claim like pr-12 is not, since several
// people may review one pull request.
func IsShared(id string) bool { return lineage.PullNumberIn(id) == 0 }

// publish puts a local claim on the board, unless another clone has taken it over or has a conflicting claim.
func (p *plan) publish(entry board.Entry) {
	switch standing, why := view.StandingOf(p.next, entry); standing {
	case view.TakenOver:
		p.unreported = append(p.unreported, why+"; your work here is untouched")
	case view.Clashing:
		p.unreported = append(p.unreported, "the claim "+entry.ID+" holds only on this machine: "+why)
	default:
		p.next.Put(entry)
	}
}

// decide answers a request, and changes the next board if it grants the request. The rules are the
// same as within one clone.
func (p *plan) decide(want Want) Answer {
	entry := want.Entry
	if done := p.next.TaskNamed(entry.ID); want.Hash != "" && done.LeavesNothingToRun(want.Hash, entry.Clone, want.Retry) {
		return Answer{Done: &done}
	}
	answer := Answer{Rivals: p.next.Rivals(entry)}
	if len(answer.Rivals) > 0 && !want.Force {
		p.needsFreshCopy = true
		return answer
	}

	for _, rival := range answer.Rivals {
		if rival.ID == entry.ID {
			answer.Earlier = &rival
			i := p.next.Find(rival.Clone, rival.ID)
			p.next.Claims = slices.Delete(p.next.Claims, i, i+1)
			p.next.Taken = append(p.next.Taken, board.Taken{ID: rival.ID, Clone: rival.Clone, ClaimedAt: rival.ClaimedAt, By: entry.Owner + " on " + entry.Machine})
		}
	}
	if want.ReleaseOnly {
		return answer
	}

	for _, released := range p.next.Released {
		if released.ID == entry.ID && released.Clone != entry.Clone && answer.Earlier == nil {
			answer.Earlier = &released
		}
	}
	if answer.Earlier != nil && want.Inherit {
		entry = p.inherit(entry, *answer.Earlier)
	}
	p.next.Taken = slices.DeleteFunc(p.next.Taken, func(taken board.Taken) bool { return taken.Clone == entry.Clone && taken.ID == entry.ID })
	p.next.Put(entry)
	answer.Granted = true
	answer.Entry = entry
	return answer
}

// inherit fills in what an entry lacks from an earlier entry. It skips any scope that someone has claimed since.
func (p *plan) inherit(entry, earlier board.Entry) board.Entry {
	isFree := func(part claimfile.Claim) bool {
		return !slices.ContainsFunc(p.next.Claims, func(other board.Entry) bool { return other.ID != entry.ID && part.Conflict(other.Claim()) != "" })
	}
	entry.Task = cmp.Or(entry.Task, earlier.Task)
	scope := entry.Claim()
	scope.InheritScope(earlier.Claim(), isFree)
	entry.Plan, entry.Feature, entry.Files = scope.Plan, scope.Feature, scope.Files
	return entry
}

// planReleases takes this clone's claims off the board, apart from those in kept. If a claim's branch
// has unfinished work, the claim moves to Released.
func (x *exchange) planReleases(ctx context.Context, p *plan, kept []string) error {
	hasEnded := func(entry board.Entry) bool { return entry.Clone == x.holder.Clone && !slices.Contains(kept, entry.ID) }
	ended := view.Select(p.next.Claims, hasEnded)
	p.next.Claims = slices.DeleteFunc(p.next.Claims, hasEnded)
	ended = view.Select(ended, func(entry board.Entry) bool { return entry.Branch != "" && entry.Run == "" })
	if len(ended) == 0 {
		return nil
	}

	branches, err := trunk.List(ctx, x.w)
	if err != nil {
		return err
	}
	for _, entry := range ended {
		p.next.Released = slices.DeleteFunc(p.next.Released, func(earlier board.Entry) bool { return earlier.ID == entry.ID })
		tip := cmp.Or(branches.Tip(entry.Branch), branches.RemoteBranchOf(entry.Branch).Tip)
		if tip == "" {
			continue
		}
		verdict := branches.ReadOnlyJudge().VerdictOnCommit(ctx, tip).State
		if verdict != landed.Landed && (verdict != landed.New || branches.Tip(entry.Branch) != "") {
			p.next.Released = append(p.next.Released, entry)
		}
	}
	return nil
}

// dropEndedTakeovers takes a takeover off the board once its claim has ended in this clone too, and warns
// the user about it.
func (p *plan) dropEndedTakeovers(holder board.Holder, local []board.Entry) {
	p.next.Taken = slices.DeleteFunc(p.next.Taken, func(taken board.Taken) bool {
		isOver := taken.Clone == holder.Clone && !slices.ContainsFunc(local, taken.Is)
		if isOver {
			p.unreported = append(p.unreported, fmt.Sprintf("%s had already ended the claim %s by force", taken.By, taken.ID))
		}
		return isOver
	})
}
