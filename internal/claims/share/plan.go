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
	// changes is set if that needs a push. doubts is set if something was held back
	// or needed no change, which only a fresh copy can justify.
	changes, doubts bool
	answers         map[*request]Answer
	// branches go with the push. delivered lists the tasks that need nothing more after it.
	branches  []delivery
	delivered []string
	// staying lists the finished tasks whose branches do not go with the push.
	staying []string
	// news is what the user must hear about their own claims.
	news []string
}

func (x *exchange) plan(ctx context.Context) (*plan, error) {
	// The requests are read first. One is withdrawn only after its claim is written, so the claim is seen in one place at least.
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

	p := &plan{next: x.copy.Board.Clone(), answers: map[*request]Answer{}}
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
		// Only a run's own claims go with its branches. The others would have to wait for those.
		if waiting.Answer == nil && (len(p.branches) == 0 || waiting.Want.Entry.Run == x.branches.run.ID) {
			p.answers[waiting] = p.decide(waiting.Want)
		}
	}
	if err := x.planReleases(ctx, p, slices.Concat(kept, asked)); err != nil {
		return nil, err
	}
	p.dropHeardNews(x.holder, local)

	p.changes = !p.next.Same(x.copy.Board) || len(p.branches) > 0
	// A branch that seems to stay may have arrived since the copy was made.
	p.doubts = p.doubts || !p.changes && (len(p.answers) > 0 || len(p.staying) > 0)
	return p, nil
}

// Publishable returns the claims of this clone that others are to see. Those that
// are committed are in every clone, and a review keeps nobody else from theirs.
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
		if !isCommitted && claim.Doubt == "" && Applies(claim.ID) && v.ClaimsWithID(claim.ID)[0] == claim {
			entries = append(entries, board.NewEntry(claim.Located(), holder))
		}
	}
	return entries, nil
}

// Applies reports whether a claim of this name is one that is shared.
func Applies(id string) bool { return lineage.NumberIn(id) == 0 }

// publish puts a claim that exists here on the board, unless another clone has it.
func (p *plan) publish(entry board.Entry) {
	switch standing, why := view.StandingOf(p.next, entry); standing {
	case view.TakenOver:
		p.news = append(p.news, why+"; your work here is untouched")
	case view.Clashing:
		p.news = append(p.news, "the claim "+entry.ID+" holds only on this machine: "+why)
	default:
		p.next.Put(entry)
	}
}

// decide answers a request by the same rules as hold within one clone.
func (p *plan) decide(want Want) Answer {
	entry := want.Entry
	if done := p.next.TaskNamed(entry.ID); want.Hash != "" && done.Settles(want.Hash, entry.Clone, want.Retry) {
		return Answer{Done: &done}
	}
	answer := Answer{Rivals: p.next.Rivals(entry)}
	if len(answer.Rivals) > 0 && !want.Force {
		p.doubts = true
		return answer
	}

	for _, rival := range answer.Rivals {
		if rival.ID == entry.ID {
			answer.Earlier = &rival
			p.next.Claims = slices.Delete(p.next.Claims, p.next.Find(rival.Clone, rival.ID), p.next.Find(rival.Clone, rival.ID)+1)
			p.next.Taken = append(p.next.Taken, board.Taken{ID: rival.ID, Clone: rival.Clone, ClaimedAt: rival.ClaimedAt, By: entry.Owner + " on " + entry.Machine})
		}
	}
	if want.OnlyFree {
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

// inherit fills in what an entry lacks from an earlier one. Scope that someone has claimed since is left out.
func (p *plan) inherit(entry, earlier board.Entry) board.Entry {
	isFree := func(part claimfile.Claim) bool {
		return !slices.ContainsFunc(p.next.Claims, func(other board.Entry) bool { return other.ID != entry.ID && part.Conflict(other.Claim()) != "" })
	}
	entry.Task = cmp.Or(entry.Task, earlier.Task)
	if entry.Plan == 0 && isFree(claimfile.Claim{Plan: earlier.Plan}) {
		entry.Plan = earlier.Plan
	}
	if entry.Feature == "" && isFree(claimfile.Claim{Feature: earlier.Feature}) {
		entry.Feature = earlier.Feature
	}
	if len(entry.Files) == 0 && isFree(claimfile.Claim{Files: earlier.Files}) {
		entry.Files = earlier.Files
	}
	return entry
}

// planReleases takes this clone's other claims off the board. Of those whose work is unfinished, it leaves the task and the scope.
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
		tip := cmp.Or(branches.Tip(entry.Branch), branches.CopyOf(entry.Branch).Tip)
		if tip == "" {
			continue
		}
		verdict := branches.JudgeCommit(ctx, tip, true).State
		if verdict != landed.Landed && (verdict != landed.New || branches.Tip(entry.Branch) != "") {
			p.next.Released = append(p.next.Released, entry)
		}
	}
	return nil
}

// dropHeardNews tells of takeovers of claims that have ended here since, and takes those off the board.
func (p *plan) dropHeardNews(holder board.Holder, local []board.Entry) {
	p.next.Taken = slices.DeleteFunc(p.next.Taken, func(taken board.Taken) bool {
		isOver := taken.Clone == holder.Clone && !slices.ContainsFunc(local, taken.Is)
		if isOver {
			p.news = append(p.news, fmt.Sprintf("%s had already ended the claim %s by force", taken.By, taken.ID))
		}
		return isOver
	})
}
