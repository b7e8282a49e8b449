// Package status describes every worktree and claim. It takes none of our locks and none of git's.
//
// Start reading at Read. next.go chooses the next step to suggest for each worktree.
package status

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/claims/board"
	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/claims/share"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/record"
	"github.com/activework/activework/internal/worktree/contents"
	"github.com/activework/activework/internal/worktree/inspect"
)

// IdleAfter is how long a claim goes without activity before it is called idle.
const IdleAfter = 4 * time.Hour

// Status is the state of every linked worktree and every claim.
type Status struct {
	View      *view.View
	Branches  *trunk.Branches
	Worktrees []*Worktree
	Claims    []*Claim
	Main      Main
}

// Worktree is the state of one linked worktree.
type Worktree struct {
	Tree         *view.Tree
	Name, Branch string
	Managed      bool
	Claim        *Claim
	// Parent is the branch that it is stacked on, or "". Tag is the tag or the commit that it stays on instead.
	Parent, Tag string
	// Ancestors lists Parent, its parent and so on.
	Ancestors []string
	// Ahead and Behind count commits against the parent, the tag or trunk.
	Ahead, Behind int
	// Pull is its pull request as the forge described it at PullAsOf, or nil.
	Pull     *forge.Pull
	PullAsOf time.Time
	// Changes counts the changed and untracked files.
	Changes int
	Verdict landed.Verdict
	Users   []occupancy.Process
	// Agent is the live agent that works on it, or that last did. It is nil if there has been none.
	Agent *roster.Agent
	// agentIsCaller is set if that agent is the one that has asked for the status.
	agentIsCaller bool
	// Trouble says what is wrong with the worktree, such as "broken", or is "". Detail explains it.
	Trouble problem.Code
	Detail  string
	// Next is the suggested next step. It has no command if the user should just keep working.
	Next problem.Hint

	// unfinished is the change that a command has begun in the worktree, or nil.
	unfinished *journal.Entry
	// inspected is nil if the worktree's files could not be inspected.
	inspected *contents.Report
}

// Dirty reports whether the worktree has changes, or may have.
func (w *Worktree) Dirty() bool {
	return w.Changes > 0 || w.inspected == nil && w.Trouble != problem.Missing
}

// LastActive returns when the worktree was last claimed, committed to or edited. It is zero if unknown.
func (w *Worktree) LastActive() time.Time {
	if w.Claim != nil && !w.Claim.LastActive.IsZero() {
		return w.Claim.LastActive
	}
	return inspect.LastChange(w.Tree, w.inspected, w.Tree.Record().Created)
}

// Claim is the state of one claim.
type Claim struct {
	claimfile.Claim
	// InWorktree is set if the claim protects a linked worktree. OnMain is set if it protects the main checkout.
	InWorktree, OnMain bool
	// LastActive is zero if unknown.
	LastActive time.Time
	Idle, Dead bool
	// HeldByOther is set if the caller does not own the claim.
	HeldByOther bool
	// Standing says how the claim compares with the shared board, and is "" if the claim is not shared.
	// Trouble explains a clash or a takeover.
	Standing view.Standing
	Trouble  string
}

// Read looks at everything, after fetching if that is asked for.
func Read(ctx context.Context, w *workspace.Workspace, fetch bool) (*Status, error) {
	v, err := view.Load(ctx, w)
	if err != nil {
		return nil, err
	}
	family, err := lineage.Fetch(ctx, v, fetch)
	if err != nil {
		return nil, err
	}
	txn.AnnounceUnreported(w)
	users, err := occupancy.Scan(ctx, v.Paths())
	if err != nil {
		return nil, err
	}
	s := &Status{View: v, Branches: family.Branches}
	for _, tree := range v.Trees {
		if isScratch(v, tree) {
			continue
		}
		s.Worktrees = append(s.Worktrees, &Worktree{
			Tree: tree, Name: v.NameOf(tree), Branch: tree.WorkBranch(), Managed: v.Managed(tree), Users: users[tree.Path],
		})
	}
	var judging sync.WaitGroup
	judging.Go(func() { s.judge(ctx, family) })
	judging.Go(func() { s.findChangesInMain(ctx) })
	workspace.InParallel(s.Worktrees, func(worktree *Worktree) { s.findChanges(ctx, worktree) })
	judging.Wait()
	s.countUnpushed(ctx, family)
	s.addClaims()
	s.addAgents()
	if err := s.addShared(ctx); err != nil {
		return nil, err
	}
	workspace.InParallel(s.Worktrees, func(worktree *Worktree) {
		s.findParent(ctx, family, worktree)
		worktree.Pull = family.PullOf(ctx, worktree.Branch)
		worktree.PullAsOf = family.Pulls().At
		worktree.Next = worktree.nextStep(ctx, family)
		if worktree.Claim != nil && worktree.Claim.HeldByOther {
			worktree.Next = forHolder(worktree.Next)
		}
	})
	slices.SortFunc(s.Worktrees, func(a, b *Worktree) int { return cmp.Compare(a.Name, b.Name) })
	return s, context.Cause(ctx)
}

// isScratch reports whether a worktree lasts only for one merge or one run of verify. Such a worktree is not the user's.
func isScratch(v *view.View, tree *view.Tree) bool {
	entry := v.UnfinishedAt(tree.Path)
	return entry != nil && entry.Intent.Create != nil && entry.Intent.Create.IsScratch()
}

// judge finds out which worktrees' work has landed.
func (s *Status) judge(ctx context.Context, family *lineage.Family) {
	var branches []string
	var detached []*Worktree
	var commits []landed.Branch
	for _, worktree := range s.Worktrees {
		branch := worktree.Branch
		switch {
		case family.Tip(branch) != "":
			branches = append(branches, branch)
		case git.IsOID(worktree.Tree.Detached):
			detached = append(detached, worktree)
			commits = append(commits, landed.Branch{Tip: worktree.Tree.Detached})
		}
	}
	judge := family.CachingJudge()
	family.Judge(ctx, judge, branches)
	for _, worktree := range s.Worktrees {
		if family.Tip(worktree.Branch) != "" {
			worktree.Verdict = family.Verdict(ctx, worktree.Branch)
		}
	}
	for i, verdict := range judge.Verdicts(ctx, commits) {
		detached[i].Verdict = verdict
	}
}

// findParent finds what a worktree's branch is built on, and counts its commits against that.
func (s *Status) findParent(ctx context.Context, family *lineage.Family, worktree *Worktree) {
	worktree.Ahead, worktree.Behind = worktree.Verdict.Ahead, worktree.Verdict.Behind
	worktree.Ancestors = family.Parents(ctx, worktree.Branch)
	worktree.Tag = family.Footing(worktree.Branch).Parent.Pin.Name
	if len(worktree.Ancestors) > 0 {
		worktree.Parent = worktree.Ancestors[0]
	}
	if worktree.Parent+worktree.Tag == "" {
		return
	}
	base, err := family.BaseOf(ctx, worktree.Branch)
	if err == nil {
		worktree.Ahead, worktree.Behind, err = s.View.Workspace.Repo.CountApart(ctx, family.Tip(worktree.Branch), base.Commit)
	}
	if err != nil && worktree.Trouble == "" {
		worktree.setTrouble(problem.Unverified, "it cannot be compared with its parent: "+err.Error())
	}
}

// findChanges counts a worktree's changed files. Unlike a removal, it does not search the ignored files.
func (s *Status) findChanges(ctx context.Context, worktree *Worktree) {
	tree := worktree.Tree
	link, why := s.View.Link(tree)
	switch busy := s.View.UnfinishedAt(tree.Path); {
	case busy != nil:
		worktree.unfinished = busy
		worktree.setTrouble(problem.InProgress, "the "+busy.Intent.String()+" has not finished")
		return
	case link != git.Linked && s.View.FolderIsGone(tree):
		worktree.setTrouble(problem.Missing, "its folder is gone")
		return
	case link != git.Linked:
		worktree.setTrouble(problem.Broken, why)
		return
	}
	inspector := contents.Inspector{Repo: s.View.Workspace.Repo, Quick: true, OneThread: len(s.Worktrees) > 1}
	found, err := inspector.Inspect(ctx, contents.Target{Admin: tree.Admin, Path: tree.Path, Detached: tree.Branch == ""})
	if err != nil {
		worktree.setTrouble(problem.Unverified, err.Error())
		return
	}
	worktree.inspected = found
	worktree.Changes = len(found.Changed) + len(found.Untracked) + len(found.Repos)
	switch {
	case found.Paused != "":
		worktree.setTrouble(problem.InProgress, "a "+found.Paused+" is paused")
	case record.IsNewer(tree.RecordErr()):
		worktree.setTrouble(problem.Unverified, tree.RecordErr().Error())
	case tree.HasForeignLock():
		worktree.setTrouble(problem.Locked, cmp.Or(tree.LockReason, "locked with git"))
	}
}

func (w *Worktree) setTrouble(code problem.Code, detail string) {
	w.Trouble = code
	w.Detail = detail
}

// addAgents finds the agent of each worktree, and the running agents of the main checkout.
func (s *Status) addAgents() {
	v := s.View
	all, err := v.Roster().All()
	if err != nil {
		v.Workspace.Log.Warn("not every agent is shown: " + err.Error())
	}
	for _, worktree := range s.Worktrees {
		target := view.Target{Tree: worktree.Tree, Claims: worktree.Tree.Claims}
		worktree.Agent = roster.Primary(v.AgentsOf(target, all))
		worktree.agentIsCaller = worktree.Agent != nil && v.IsCaller(*worktree.Agent)
	}
	s.Main.Agents = view.Select(all, func(a roster.Agent) bool { return v.Main != nil && a.Admin == v.Main.Admin && a.IsRunning() })
}

func (s *Status) addClaims() {
	worktreeOf := map[*view.Tree]*Worktree{}
	for _, worktree := range s.Worktrees {
		worktreeOf[worktree.Tree] = worktree
	}
	for _, active := range s.View.Claims {
		claim := &Claim{Claim: active.Located(), OnMain: active.Tree != nil && active.Tree.Main, Dead: active.Dead()}
		claim.HeldByOther = s.View.BlocksCaller(active)
		var found *contents.Report
		if worktree := worktreeOf[active.Tree]; worktree != nil {
			claim.InWorktree = true
			found = worktree.inspected
			worktree.Claim = cmp.Or(worktree.Claim, claim)
		}
		claim.LastActive = inspect.LastActive(active, found)
		claim.Idle = !claim.LastActive.IsZero() && time.Since(claim.LastActive) > IdleAfter
		s.Claims = append(s.Claims, claim)
	}
}

// addShared compares this clone's claims with the last copy of the board, and adds the claims of other clones.
func (s *Status) addShared(ctx context.Context) error {
	v := s.View
	if !v.Workspace.SharesClaims() {
		return nil
	}
	entries, err := share.Publishable(ctx, v, board.Holder{Clone: v.Shared.Clone})
	for _, entry := range entries {
		if i := slices.IndexFunc(s.Claims, func(claim *Claim) bool { return claim.ID == entry.ID }); i >= 0 {
			s.Claims[i].Standing, s.Claims[i].Trouble = view.StandingOf(v.Shared.Board, entry)
		}
	}
	for _, other := range v.Shared.Others {
		s.Claims = append(s.Claims, &Claim{Claim: other.Claim, Standing: view.Elsewhere})
	}
	return err
}
