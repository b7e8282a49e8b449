package lineage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
)

// A commit is dropped if someone else's push has taken it off a remote branch. That is how people remove a secret,
// so no command publishes or lands such a commit unless it is told to.

// droppedList is the stored list, and the changes that this command has made to it.
type droppedList struct {
	loading sync.Once
	loadErr error

	mu      sync.Mutex
	stored  state.Dropped
	changes []func(*state.Dropped)
}

func (d *droppedList) change(change func(*state.Dropped)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.changes = append(d.changes, change)
}

// apply makes this command's changes to a list.
func (d *droppedList) apply(list *state.Dropped) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, change := range d.changes {
		change(list)
	}
}

func (d *droppedList) add(marks ...state.DroppedCommit) {
	if len(marks) == 0 {
		return
	}
	d.change(func(list *state.Dropped) {
		for _, mark := range marks {
			if !slices.ContainsFunc(list.Commits, func(old state.DroppedCommit) bool { return old.ID == mark.ID && old.From == mark.From }) {
				list.Commits = append(list.Commits, mark)
			}
		}
	})
}

// clear takes the mark off the commits that a remote-tracking branch has again, or is to have again.
func (d *droppedList) clear(ref string, commits []state.Print) {
	d.change(func(list *state.Dropped) {
		list.Commits = slices.DeleteFunc(list.Commits, func(mark state.DroppedCommit) bool { return mark.From == ref && hasCopyOf(commits, mark.Print) })
	})
}

// noteDropped marks the commits that the others' side of a remote branch has lost.
func (f *Family) noteDropped(ref string, theirs Side) {
	f.dropped.clear(ref, theirs.All)
	for _, gone := range theirs.Gone {
		mark := state.DroppedCommit{Print: gone.Print, From: ref, Amended: hasVersionOf(theirs.Changed, gone.Print)}
		f.dropped.add(mark)
		if gone.Copy != "" && !slices.ContainsFunc(theirs.All, func(commit state.Print) bool { return commit.ID == gone.Copy }) {
			mark.ID = gone.Copy
			f.dropped.add(mark)
		}
	}
}

// KeepOurs records that a person wants the local branch's commits on the remote branch, whoever took them off.
func (f *Family) KeepOurs(s Standing) { f.dropped.clear(s.Remote.Ref(), s.Ours.All) }

// SaveDropped stores what this command has found out about dropped commits.
func (f *Family) SaveDropped(ctx context.Context) error {
	list, err := f.droppedNow(ctx)
	if err != nil || list.Trunk == f.dropped.stored.Trunk && slices.Equal(list.Commits, f.dropped.stored.Commits) {
		return err
	}
	if err := f.view.Workspace.State.UpdateDropped(context.WithoutCancel(ctx), f.dropped.apply); err != nil {
		return fmt.Errorf("record which commits were taken off the remote: %w", err)
	}
	return nil
}

// droppedNow returns the list with this command's changes. The first call also checks the remote's trunk.
func (f *Family) droppedNow(ctx context.Context) (state.Dropped, error) {
	d := &f.dropped
	d.loading.Do(func() {
		if d.stored, d.loadErr = f.view.Workspace.State.Dropped(); d.loadErr == nil {
			d.loadErr = f.checkPushedTrunk(ctx, d.stored.Trunk)
		}
	})
	list := state.Dropped{Trunk: d.stored.Trunk, Commits: slices.Clone(d.stored.Commits)}
	d.apply(&list)
	return list, d.loadErr
}

// checkPushedTrunk marks the commits that others have taken off the remote's trunk since it was last checked.
func (f *Family) checkPushedTrunk(ctx context.Context, checked state.Position) error {
	if f.PushedTrunk() == "" {
		return nil
	}
	moves, err := f.movesSince(ctx, f.PushedTrunkRef(), checked, f.PushedTrunk())
	if err != nil || len(moves) == 0 {
		return err
	}
	// Our own pushes drop nothing, so each of them starts a new series of tips.
	series := [][]string{{checked.Tip}}
	for _, move := range moves {
		if move.isOurPush {
			series = append(series, nil)
		}
		series[len(series)-1] = append(series[len(series)-1], move.Tip)
	}
	for _, tips := range series {
		if err := f.markGoneFromTrunk(ctx, tips[:len(tips)-1], tips[len(tips)-1]); err != nil {
			return fmt.Errorf("compare the remote's trunk with its earlier states: %w", err)
		}
	}
	f.dropped.change(func(list *state.Dropped) { list.Trunk = moves[len(moves)-1].Position })
	return nil
}

// mostMarked bounds the marks for one rewrite of trunk. The oldest commits get them, since every later one stands on those.
const mostMarked = 1000

// markGoneFromTrunk marks the commits of some earlier tips that neither a later tip nor the present one has a copy of.
func (f *Family) markGoneFromTrunk(ctx context.Context, earlier []string, later string) error {
	earlier = slices.DeleteFunc(slices.Clone(earlier), func(tip string) bool { return tip == "" || tip == later })
	if known, err := f.areOnPushedTrunk(ctx, earlier); known || err != nil {
		return err
	}
	earlier, err := f.repo.ExistingCommits(ctx, earlier)
	if err != nil || len(earlier) == 0 {
		return err
	}
	present, err := f.repo.ExistingCommits(ctx, []string{later, f.PushedTrunk()})
	if err != nil {
		return err
	}
	gone, err := f.repo.Log(ctx, earlier, present)
	if err != nil || len(gone) == 0 {
		return err
	}
	newer, err := f.repo.Log(ctx, []string{f.PushedTrunk()}, []string{gone[0].OID})
	if err != nil {
		return err
	}
	oldest := func(commits []git.Commit) []git.Commit { return commits[max(0, len(commits)-mostMarked):] }
	before, err := f.printsOf(ctx, oldest(gone))
	if err != nil {
		return err
	}
	after, err := f.printsOf(ctx, oldest(newer))
	f.noteDropped(f.PushedTrunkRef(), sideOf(after, withCommits(state.Seen{}, state.Position{}, before).Commits, isTheirCopy))
	return err
}

// areOnPushedTrunk reports whether the remote's trunk is known, without another process, to contain some commits.
func (f *Family) areOnPushedTrunk(ctx context.Context, commits []string) (bool, error) {
	if slices.ContainsFunc(commits, func(commit string) bool { return commit != f.Tip(f.Trunk) }) {
		return false, nil
	}
	if len(commits) == 0 {
		return true, nil
	}
	unpushed, err := f.UnpushedTrunk(ctx)
	return len(unpushed) == 0, err
}

// NoticeDropped looks for dropped commits on the remote versions of a branch and of its ancestors.
func (f *Family) NoticeDropped(ctx context.Context, branch string) error {
	for _, name := range f.WithAncestors([]string{branch}) {
		if f.Tip(name) == "" || f.Protected(name) || f.Record(name).Review.Number != 0 {
			continue
		}
		remote, err := f.lastRemoteVersion(ctx, name)
		if err != nil {
			return err
		}
		if _, err := f.StandingWith(ctx, name, remote); err != nil {
			return err
		}
	}
	return nil
}

// lastRemoteVersion returns a branch's remote branch. A forge may delete that when it merges the pull request,
// before any fetch has seen its last commit. The pull request's head then stands in for it.
func (f *Family) lastRemoteVersion(ctx context.Context, branch string) (trunk.RemoteBranch, error) {
	remote, stored, pull := f.RemoteBranchOf(branch), f.Record(branch), f.Pulls().Pulls[branch]
	isAsProposed := stored.Seen.Tip == stored.Pull.Head && (remote.Tip == "" || remote.Tip == stored.Pull.Head)
	if !isAsProposed || pull.State != forge.Merged || pull.Number != stored.Pull.Number || pull.Head == stored.Pull.Head {
		return remote, nil
	}
	head, err := f.repo.ExistingCommits(ctx, []string{pull.Head})
	if len(head) > 0 {
		remote.Tip = pull.Head
	}
	return remote, err
}

// Dropped is a local commit that is a dropped commit, or a copy of one.
type Dropped struct {
	git.Commit
	Mark state.DroppedCommit
}

// DroppedAmong returns the commits that are known to be dropped, in order.
func (f *Family) DroppedAmong(ctx context.Context, commits []git.Commit) ([]Dropped, error) {
	list, err := f.droppedNow(ctx)
	if err != nil || len(list.Commits) == 0 {
		return nil, err
	}
	marks := map[string][]state.DroppedCommit{}
	for _, mark := range list.Commits {
		marks[mark.Identity] = append(marks[mark.Identity], mark)
	}
	suspects := slices.DeleteFunc(slices.Clone(commits), func(commit git.Commit) bool { return marks[commit.IdentityDigest()] == nil })
	prints, err := f.printsByID(ctx, suspects)
	if err != nil {
		return nil, err
	}
	var found []Dropped
	for _, commit := range suspects {
		candidates := marks[commit.IdentityDigest()]
		if at := slices.IndexFunc(candidates, func(mark state.DroppedCommit) bool { return mark.IsCopyOf(prints[commit.OID]) }); at >= 0 {
			found = append(found, Dropped{Commit: commit, Mark: candidates[at]})
		}
	}
	return found, nil
}

// DroppedBeyondTrunk returns the dropped commits of tip that the remote's trunk lacks, apart from those of except.
func (f *Family) DroppedBeyondTrunk(ctx context.Context, tip string, except ...string) ([]Dropped, error) {
	if list, err := f.droppedNow(ctx); len(list.Commits) == 0 || err != nil {
		return nil, err
	}
	except = slices.DeleteFunc(append(slices.Clone(except), cmp.Or(f.PushedTrunk(), f.Tip(f.Trunk))), func(commit string) bool { return commit == "" })
	commits, err := f.repo.Picks(ctx, tip, except...)
	if err != nil {
		return nil, err
	}
	return f.DroppedAmong(ctx, commits)
}

// MarkCopies carries the marks of some dropped commits over to the copies that a replay has made.
func (f *Family) MarkCopies(dropped []Dropped, copies map[string]string) {
	for _, original := range dropped {
		if mark := original.Mark; copies[original.OID] != "" {
			mark.ID = copies[original.OID]
			f.dropped.add(mark)
		}
	}
}

// DescribeDropped says which dropped commits a branch still has.
func DescribeDropped(branch string, dropped []Dropped) string {
	from := TrackingName(dropped[0].Mark.From)
	return fmt.Sprintf("someone has taken %s off %s that %s still has: %s", text.Count(len(dropped), "commit"), from, branch, Describe(CommitsOf(dropped)))
}

// TrackingName shortens the name of a remote-tracking ref, as to origin/main.
func TrackingName(ref string) string { return strings.TrimPrefix(ref, git.Remotes) }

// CommitsOf returns the local commits that are dropped.
func CommitsOf(dropped []Dropped) []git.Commit {
	commits := make([]git.Commit, len(dropped))
	for i, each := range dropped {
		commits[i] = each.Commit
	}
	return commits
}
