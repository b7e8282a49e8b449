package conflicts

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// side is the work of one party.
type side struct {
	Party
	// tree is nil for trunk itself, for a finished task's branch, and for a teammate's pushed branch.
	tree *view.Tree
	// branch is the side's local branch, or "".
	branch string
	tip    string
	// own has the side's commits that trunk lacks.
	own map[string]bool
	// fork is the newest commit that the side shares with trunk.
	fork string
	// landedUpTo is one of the side's commits whose work has landed by a squash or a rebase, or "".
	landedUpTo string
	// uncommitted is what differs from tip. changed also has what the side's commits change.
	uncommitted, changed changes
	// onTrunk is what trunk has changed since this side's start.
	onTrunk changes
	// work is a commit with all of the side's work, uncommitted files included. commitWork sets it.
	work string
}

// start is the commit after which the side's own work begins.
func (s *side) start() string { return cmp.Or(s.landedUpTo, s.fork) }

func (f *forecast) readSides(ctx context.Context) error {
	start, err := f.branches.Start(ctx)
	if err != nil {
		return err
	}
	f.trunk = &side{Party: Party{Name: f.branches.Trunk}, tip: start.Commit, work: start.Commit}
	for _, tree := range f.view.AllTrees() {
		tip := cmp.Or(f.branches.Tip(tree.WorkBranch()), tree.Detached)
		if tip != "" && !tree.Record().Scratch && f.view.UnfinishedAt(tree.Path) == nil {
			f.sides = append(f.sides, &side{Party: partyOf(f.view, f.branches, tree), tree: tree, branch: tree.WorkBranch(), tip: tip})
		}
	}

	for _, branch := range tasksWithoutWorktree(f.view, f.branches) {
		f.sides = append(f.sides, &side{Party: Party{Name: branch}, branch: branch, tip: f.branches.Tip(branch)})
	}
	for _, other := range f.view.Shared.Others {
		if pushed := f.branches.RemoteBranchOf(other.Branch); pushed.Tip != "" && other.Branch != f.branches.Trunk {
			party := Party{Name: pushed.Remote + "/" + pushed.Branch, Owner: other.Owner}
			f.sides = append(f.sides, &side{Party: party, tip: pushed.Tip})
		}
	}

	var history errgroup.Group
	history.Go(func() error { return f.readHistory(ctx) })
	var mu sync.Mutex
	workspace.InParallel(f.sides, func(s *side) {
		if err := f.readUncommitted(ctx, s); err != nil {
			mu.Lock()
			defer mu.Unlock()
			f.failures = append(f.failures, fmt.Errorf("the uncommitted work in %s was left out: %s", s.Name, problem.Summary(err)))
		}
	})
	if err := history.Wait(); err != nil {
		return err
	}
	f.sides = view.Select(f.sides, func(s *side) bool {
		if s.fork == "" {
			f.failures = append(f.failures, fmt.Errorf("%s was left out: it shares no history with %s here", s.Name, f.trunk.Name))
		}
		return s.fork != ""
	})
	return f.readChanges(ctx)
}

// tasksWithoutWorktree lists the branches that were made for tasks, and that are not checked out.
func tasksWithoutWorktree(v *view.View, branches *trunk.Branches) []string {
	checkedOut := map[string]bool{branches.Trunk: true}
	for _, tree := range v.AllTrees() {
		checkedOut[tree.WorkBranch()] = true
	}
	return view.Select(branches.Local(), func(branch string) bool { return !checkedOut[branch] && branches.Record(branch).Task != "" })
}

func (f *forecast) readUncommitted(ctx context.Context, s *side) error {
	if s.tree == nil || f.view.FolderIsGone(s.tree) {
		return nil
	}
	if err := f.view.CheckUsable(s.tree); err != nil {
		return err
	}
	g := f.repo.Pinned(s.tree.Admin, s.tree.Path)
	status, err := g.Status(ctx, git.StatusOptions{Submodules: "all", OneThread: true})
	if err != nil {
		return err
	}
	if status.Head != s.tip || len(status.Unmerged) > 0 {
		f.view.Workspace.Log.Warn("only the commits of " + s.Name + " count, since it is in the middle of a rebase or merge")
		return nil
	}
	s.uncommitted.files = view.Select(status.Paths(), func(path string) bool {
		isRepository := strings.HasSuffix(path, "/")
		return !isRepository && !slices.Contains(claimfile.FileNames, path)
	})
	s.uncommitted.removedFolders, err = emptiedFolders(ctx, g, status)
	return err
}

// readHistory finds where each side forked from trunk, and how much of the side has landed.
func (f *forecast) readHistory(ctx context.Context) error {
	var tips []string
	for _, s := range f.sides {
		tips = append(tips, s.tip)
	}
	commits, err := f.repo.Log(ctx, tips, []string{f.trunk.tip})
	if err != nil {
		return fmt.Errorf("list the commits that %s lacks: %w", f.trunk.Name, err)
	}
	parents := map[string][]string{}
	for _, commit := range commits {
		parents[commit.OID] = commit.Parents
	}
	for _, s := range f.sides {
		forks := s.walk(parents)
		if len(forks) == 1 {
			s.fork = forks[0]
		} else if s.fork, err = f.repo.CommonAncestor(ctx, []string{s.tip, f.trunk.tip}); err != nil {
			return fmt.Errorf("find where %s forked from %s: %w", s.Name, f.trunk.Name, err)
		}
	}
	f.findLanded(ctx)
	return nil
}

// walk collects the side's own commits, and returns their parents that are on trunk.
func (s *side) walk(parents map[string][]string) (forks []string) {
	s.own = map[string]bool{}
	for queue := []string{s.tip}; len(queue) > 0; queue = queue[1:] {
		commit := queue[0]
		earlier, isOwn := parents[commit]
		switch {
		case !isOwn && !slices.Contains(forks, commit):
			forks = append(forks, commit)
		case isOwn && !s.own[commit]:
			s.own[commit] = true
			queue = append(queue, earlier...)
		}
	}
	return forks
}

// findLanded sets landedUpTo for each side whose tip has landed, or whose parent branch has landed.
func (f *forecast) findLanded(ctx context.Context) {
	var candidates []landed.Branch
	var of []*side
	for _, s := range f.sides {
		stackedOn := ""
		if s.branch != "" {
			record := f.branches.Record(s.branch)
			stackedOn = cmp.Or(record.Footing.StandsOn, record.Fork)
		}
		for _, commit := range []string{stackedOn, s.tip} {
			if s.own[commit] {
				candidates = append(candidates, landed.Branch{Tip: commit})
				of = append(of, s)
			}
		}
	}
	for i, verdict := range f.branches.ReadOnlyJudge().Verdicts(ctx, candidates) {
		if verdict.State == landed.Landed {
			of[i].landedUpTo = candidates[i].Tip
		}
	}
}

// readChanges lists the files that each side has changed, and the files that trunk has changed meanwhile.
func (f *forecast) readChanges(ctx context.Context) error {
	var spans []git.Span
	for _, s := range f.sides {
		spans = append(spans, git.Span{From: s.start(), To: s.tip})
	}
	own, err := f.changesIn(ctx, spans)
	if err != nil {
		return err
	}
	for _, s := range f.sides {
		s.changed = own[git.Span{From: s.start(), To: s.tip}].plus(s.uncommitted)
	}
	f.sides = view.Select(f.sides, func(s *side) bool { return len(s.changed.files) > 0 })

	spans = nil
	for _, s := range f.sides {
		spans = append(spans, git.Span{From: s.start(), To: f.trunk.tip})
	}
	onTrunk, err := f.changesIn(ctx, spans)
	for _, s := range f.sides {
		s.onTrunk = onTrunk[git.Span{From: s.start(), To: f.trunk.tip}]
	}
	return err
}
