package operations

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/activework/activework/internal/claims"
	"github.com/activework/activework/internal/contents"
	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/landed"
	"github.com/activework/activework/internal/occupancy"
	"github.com/activework/activework/internal/operations/guard"
	"github.com/activework/activework/internal/problem"
)

// IdleAfter is how long a claim goes without activity before status says so.
const IdleAfter = 4 * time.Hour

// Status is the state of every linked worktree and every claim.
type Status struct {
	Trunk     string
	Worktrees []*WorktreeStatus
	Claims    []*ClaimStatus
}

// WorktreeStatus is the state of one linked worktree.
type WorktreeStatus struct {
	Name, Path, Branch string
	Managed            bool
	// Created is zero for a worktree made by other means.
	Created time.Time
	Port    int
	Claim   *ClaimStatus
	// Changes counts the changed and untracked files.
	Changes int
	Verdict landed.Verdict
	Users   []occupancy.Process
	// Trouble is a reason code, such as "broken", with Detail, or "".
	Trouble, Detail string
	// Next is what to do about it. It has no command if that is to carry on.
	Next problem.Hint

	tree  *tree
	found *contents.Report
}

// ClaimStatus is the state of one claim.
type ClaimStatus struct {
	claims.Claim
	// Placed is set if it protects a linked worktree, and OnMain if the main checkout.
	Placed, OnMain bool
	// LastActive is zero if unknown.
	LastActive time.Time
	Idle, Dead bool
}

// Status looks at everything. It takes none of our locks and none of git's.
func (w *Workspace) Status(ctx context.Context, fetch bool) (*Status, error) {
	v, err := w.look(ctx)
	if err != nil {
		return nil, err
	}
	b, err := w.readBranches(ctx, fetch)
	if err != nil {
		return nil, err
	}
	w.announceNews(false)
	status := &Status{Trunk: b.trunk}
	users, err := occupancy.Scan(ctx, v.paths())
	if err != nil {
		return nil, err
	}
	byTree := map[*tree]*WorktreeStatus{}
	for _, t := range v.trees {
		byTree[t] = &WorktreeStatus{
			Name: v.nameOf(t), Path: t.Path, Branch: t.workBranch(), Managed: v.managed(t),
			Created: t.record().Created, Port: t.record().Port, Users: users[t.Path], tree: t,
		}
		status.Worktrees = append(status.Worktrees, byTree[t])
	}
	var group sync.WaitGroup
	group.Go(func() { v.judgeAll(ctx, b, status.Worktrees) })
	inParallel(status.Worktrees, func(s *WorktreeStatus) { v.glance(ctx, s) })
	group.Wait()
	for _, h := range v.held {
		status.Claims = append(status.Claims, claimStatus(h, byTree[h.tree]))
	}
	for _, s := range status.Worktrees {
		s.Next = s.next(b)
	}
	slices.SortFunc(status.Worktrees, func(a, b *WorktreeStatus) int { return cmp.Compare(a.Name, b.Name) })
	return status, context.Cause(ctx)
}

func (v *view) judgeAll(ctx context.Context, b *branches, worktrees []*WorktreeStatus) {
	var judged []*WorktreeStatus
	var subjects []landed.Branch
	for _, s := range worktrees {
		subject := b.subject(s.Branch, v.ourBranch(ctx, s.Branch))
		if s.Branch == b.trunk {
			subject.Name = "" // Trunk has not landed on itself.
		}
		if subject.Tip = cmp.Or(subject.Tip, s.tree.Detached); git.IsOID(subject.Tip) {
			judged, subjects = append(judged, s), append(subjects, subject)
		}
	}
	for i, verdict := range b.judge(false).Verdicts(ctx, subjects) {
		judged[i].Verdict = verdict
	}
}

// glance finds a worktree's changes, without the search through ignored files
// that a removal makes.
func (v *view) glance(ctx context.Context, s *WorktreeStatus) {
	t := s.tree
	link, why := v.link(t)
	switch {
	case v.busy(t.Path) != nil:
		s.Trouble, s.Detail = guard.InProgress, "the "+v.busy(t.Path).Intent.String()+" has not finished"
		return
	case link == git.Missing:
		s.Trouble, s.Detail = guard.Missing, "its folder is gone"
		return
	case link == git.Broken:
		s.Trouble, s.Detail = guard.Broken, why
		return
	}
	found, err := contents.Inspector{Repo: v.w.repo, Quick: true, Pooled: len(v.trees) > 1}.Inspect(ctx, contents.Target{Admin: t.Admin, Path: t.Path, Detached: t.Branch == ""})
	if err != nil {
		s.Trouble, s.Detail = guard.Unverified, err.Error()
		return
	}
	s.found, s.Changes = found, len(found.Changed)+len(found.Untracked)+len(found.Repos)
	if found.Paused != "" {
		s.Trouble, s.Detail = guard.InProgress, "a "+found.Paused+" is paused"
	} else if t.foreignLock() {
		s.Trouble, s.Detail = guard.Locked, cmp.Or(t.LockReason, "locked with git")
	}
}

func claimStatus(h *held, worktree *WorktreeStatus) *ClaimStatus {
	s := &ClaimStatus{Claim: h.placed(), Placed: worktree != nil, OnMain: h.tree != nil && h.tree.Main, Dead: h.Dead()}
	var found *contents.Report
	if worktree != nil {
		found, worktree.Claim = worktree.found, cmp.Or(worktree.Claim, s)
	}
	s.LastActive = h.lastActive(found)
	s.Idle = !s.LastActive.IsZero() && time.Since(s.LastActive) > IdleAfter
	return s
}

// Dirty reports whether the worktree has changes, or may have.
func (s *WorktreeStatus) Dirty() bool {
	return s.Changes > 0 || s.found == nil && s.Trouble != guard.Missing
}

func (s *WorktreeStatus) next(b *branches) problem.Hint {
	remove := "worktree-remove"
	if s.Claim != nil {
		remove = "release-and-cleanup"
	}
	switch {
	case s.Claim != nil && s.Claim.Run != "" && s.Claim.Dead:
		return problem.Run("its run has died:", "cleanup")
	case s.Claim != nil && s.Claim.Run != "":
		return problem.Hint{Label: "wait for its task"}
	case s.Trouble == guard.Missing:
		return problem.Run("", remove, s.Name)
	case s.Trouble == guard.Broken:
		return problem.Run("", "doctor", "--fix")
	case s.Trouble == guard.Unverified:
		return problem.Shell("", "git", "-C", s.Path, "status")
	case s.Trouble == guard.InProgress:
		return problem.Hint{Label: "finish it"}
	case s.Trouble != "" || s.Branch == b.trunk:
		return problem.Hint{Label: "none"}
	case s.Changes > 0:
		return problem.Hint{Label: "commit the changes"}
	case s.Verdict.State == landed.Landed && len(occupancy.Others(s.Users)) > 0:
		return problem.Run("once it is vacant", remove, s.Name)
	case s.Verdict.State == landed.Landed || s.Claim != nil && (s.Claim.Dead || s.Claim.Idle):
		return problem.Run("", remove, s.Name)
	case s.Verdict.State == landed.Unlanded && b.pushed(s.Branch):
		return problem.Run("once it has merged,", remove, s.Name, "--fetch")
	case s.Verdict.State == landed.Unlanded && s.Branch != "":
		return problem.Run("push it, or", "merge", s.Name)
	case s.Claim != nil:
		return problem.Hint{Label: "work in it"}
	case len(s.Users) > 0:
		return problem.Run("", "claim", s.Name)
	}
	return problem.Run("", remove, s.Name)
}
