package operations

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/activework/activework/internal/contents"
	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/landed"
	"github.com/activework/activework/internal/occupancy"
	"github.com/activework/activework/internal/operations/guard"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/state"
	"github.com/activework/activework/internal/text"
)

// removal is the plan for one worktree and its branch, or for either alone.
type removal struct {
	name string
	tree *tree
	lift guard.Overrides
	// releases holds the claims that end with it, and so do not block it.
	releases []*held
	commit   string
	// byName is set when the caller asked for this very worktree, so their own processes do not block it.
	byName bool
	// swept is set in a sweep, where the verdict also decides about the worktree.
	swept bool
	// own is set when the unfinished creation of the worktree is the caller's to undo.
	own bool
	// forced goes on after a failed hook, and hurried leaves the hook little time.
	forced, hurried bool
	// uninspected is set when the worktree stays whatever it holds.
	uninspected bool

	missing  bool
	contents *contents.Report
	users    []occupancy.Process
	err      error

	branch, tip string
	ours        *state.Branch
	verdict     landed.Verdict
	// discardBranch deletes the branch even if that needs a rescue; spareBranch never deletes it.
	discardBranch, spareBranch bool
}

// examine gathers the facts about the planned removals.
func (v *view) examine(ctx context.Context, b *branches, removals []*removal, dryRun bool) {
	var judged []*removal
	var subjects []landed.Branch
	for _, r := range removals {
		if r.tree != nil {
			r.branch = r.tree.workBranch()
		}
		if r.tip, r.ours = b.tip(r.branch), v.ourBranch(ctx, r.branch); r.tip == "" || b.protected(r.branch) {
			r.spareBranch = true
		} else if !r.spareBranch || r.swept {
			judged, subjects = append(judged, r), append(subjects, b.subject(r.branch, r.ours))
		}
	}
	var group sync.WaitGroup
	group.Go(func() {
		for i, verdict := range b.judge(dryRun).Verdicts(ctx, subjects) {
			judged[i].verdict = verdict
		}
	})
	worktrees := slices.DeleteFunc(slices.Clone(removals), func(r *removal) bool { return r.tree == nil || r.uninspected })
	var done atomic.Int64
	inParallel(worktrees, func(r *removal) {
		v.inspect(ctx, r)
		if len(worktrees) > 1 {
			v.w.log.Progress(fmt.Sprintf("Checking worktrees: %d of %d", done.Add(1), len(worktrees)))
		}
	})
	group.Wait()
	v.w.log.Progress("")
	v.scan(ctx, removals)
}

// inspect finds out what a worktree holds.
func (v *view) inspect(ctx context.Context, r *removal) {
	t := r.tree
	link, _ := v.link(t)
	if r.missing = link == git.Missing; t.Main || link == git.Broken {
		return
	}
	target := contents.Target{Admin: t.Admin, Path: t.Path, Detached: t.Branch == ""}
	if r.missing {
		target.Path = ""
	}
	r.contents, r.err = contents.Inspector{Repo: v.w.repo, Disposable: v.w.config.Disposable, Pooled: r.swept}.Inspect(ctx, target)
	if r.err != nil {
		r.contents = nil
	}
}

// scan finds the processes in the worktrees, with one pass over all processes.
func (v *view) scan(ctx context.Context, removals []*removal) {
	if !slices.ContainsFunc(removals, func(r *removal) bool { return r.tree != nil }) {
		return
	}
	users, err := occupancy.Scan(ctx, v.paths())
	for _, r := range removals {
		if r.tree != nil {
			r.users, r.err = users[r.tree.Path], cmp.Or(r.err, err)
		}
	}
}

// decide puts a worktree before the guards.
func (v *view) decide(r *removal, trunk string) guard.Decision {
	t := r.tree
	facts := guard.Facts{
		Name: r.name, Path: t.Path, Main: t.Main, Trunk: trunk != "" && t.workBranch() == trunk,
		ForeignLock: t.foreignLock() && !r.own, LockReason: t.LockReason, Creating: !r.own && v.busy(t.Path) != nil,
		Users: r.users, Contents: r.contents, Err: r.err,
	}
	if t.Main {
		return guard.Check(guard.Facts{Main: true}, r.lift)
	}
	if r.byName {
		facts.Users = occupancy.Others(r.users)
	}
	link, why := v.link(t)
	if facts.Broken = why; link != git.Broken && r.contents != nil && (link == git.Missing) != r.missing {
		facts.Err = errChanged
	}
	facts.Nested = v.nestedIn(t)
	for _, h := range t.held {
		if !slices.ContainsFunc(r.releases, h.same) {
			facts.Claims = append(facts.Claims, h.Claim)
		}
	}
	decision := guard.Check(facts, r.lift)
	for _, reason := range decision.Keep {
		reason.Details = slices.Insert(reason.Details, 0, problem.Detail{Label: "path", Text: t.Path})
	}
	return decision
}

// nestedIn lists the registered worktrees, the main checkout too, that lie inside t.
func (v *view) nestedIn(t *tree) []string {
	if v.nested == nil {
		v.nested = map[*tree][]string{}
		for _, path := range append(v.paths(), v.w.repo.Common) {
			if outer, inside := disk.Enclosing(v.byPath, filepath.Dir(path)); inside && disk.Exists(path) {
				v.nested[outer] = append(v.nested[outer], path)
			}
		}
	}
	return v.nested[t]
}

// branchFate says whether the branch goes. If it does, proof says why that
// loses nothing, or is "" if it needs a rescue. If it stays, kept may say why.
func (v *view) branchFate(r *removal) (goes bool, proof string, kept *Kept) {
	if r.spareBranch {
		return false, "", nil
	}
	switch {
	case r.verdict.State == landed.Landed:
		return true, r.verdict.Proof, nil
	case r.verdict.State == landed.New && (r.ours != nil && r.ours.Fork != "" || r.discardBranch):
		return true, "no commits", nil
	case r.discardBranch:
		return true, "", nil
	}
	return false, "", v.keptBranch(r)
}

// keptBranch explains why a branch that has not landed stays.
func (v *view) keptBranch(r *removal) *Kept {
	kept := &Kept{Name: r.branch, Branch: r.branch}
	remove := problem.Run("rescue and delete it", "worktree-remove", r.branch, "--delete-branch")
	switch r.verdict.State {
	case landed.New:
		kept.Reason, kept.Detail, remove.Label = guard.New, "it has no commits, and was made or renamed by hand", "delete it"
	case landed.Unverified:
		kept.Reason, kept.Detail = guard.Unverified, fmt.Sprintf("cannot tell whether it has landed: %v", r.verdict.Err)
	default:
		kept.Reason, kept.Detail = guard.Unlanded, text.Count(r.verdict.Ahead, "commit")+" not on trunk"
		kept.Hints = []problem.Hint{problem.Run("if it merged on the remote", "worktree-remove", r.branch, "--fetch")}
	}
	kept.Hints = slices.Insert(kept.Hints, 0, remove)
	return kept
}
