package syncing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// job is the sync of one branch.
type job struct {
	Synced
	r *run
	// tree is nil if the branch is not checked out.
	tree *view.Tree
	// parent is the job for the branch's parent, or nil. It has ended before this one starts.
	parent *job
	// isNeededByChild is set if nobody asked for this branch, but a child needs it.
	isNeededByChild bool
	// onlyFollows limits the job to a fast-forward to the remote branch.
	onlyFollows bool
	// head is the fetched head of the pull request that the worktree was checked out from, or "".
	head string

	// old is the branch's commit at the start. Tip is the last commit that the job has built.
	old, tip string
	// record is the branch's record, as it is to be saved.
	record state.Branch
	// replays are those that led to tip. Done says in words what has been built.
	replays []git.Replayed
	done    []string
	// byHand is the step that is being built. After a conflict, plain git can repeat it for a person.
	byHand stepByHand

	failure error
	// heldBackBy says what keeps the branch, and so its children, from being up to date. It is "" if nothing does.
	heldBackBy string
}

func (r *run) newJob(of checkout) *job {
	j := &job{r: r, tree: of.tree, old: r.family.Tip(of.branch), record: r.family.Record(of.branch), onlyFollows: r.family.Protected(of.branch)}
	j.Synced = Synced{Name: r.view.NameOfBranch(of.branch), Branch: of.branch, Status: Skipped}
	if of.tree != nil {
		j.Branch = of.tree.WorkBranch()
		j.Main = of.tree.Main
	}
	if of.tree != nil && (!of.tree.Main || of.branch == "") {
		j.Name = r.view.NameOf(of.tree)
	}
	j.tip = j.old
	return j
}

// run does the job. After an error the checkout is as it was, unless --resolve has left a conflict there, or only followUp has failed.
func (j *job) run(ctx context.Context) error {
	err := j.sync(ctx)
	j.heldBackBy = j.whyParentIsBehind(ctx)
	if err != nil && j.Status != Updated && j.needsSync(ctx) {
		j.heldBackBy = problem.Summary(j.named(err))
	}
	if j.heldBackBy == "" || err != nil {
		return err
	}
	if j.Status == Current {
		j.Status = Skipped
		j.Detail = "it is held back: " + j.heldBackBy
	} else {
		j.Detail += ", but it is held back: " + j.heldBackBy
	}
	return nil
}

// whyParentIsBehind says what keeps the branch's parent from being up to date, or returns "".
func (j *job) whyParentIsBehind(ctx context.Context) string {
	family := j.r.family
	if j.parent != nil {
		return j.parent.heldBackBy
	}
	if j.Onto != family.Trunk || j.onlyFollows || j.Status == Skipped {
		return ""
	}
	if diverged, _ := family.TrunkHasDiverged(ctx); diverged { // An error would have stopped the run at its start.
		return family.Trunk + " has diverged from its upstream; pull it first"
	}
	return ""
}

func (j *job) sync(ctx context.Context) error {
	r := j.r
	j.Onto = cmp.Or(r.family.Parent(ctx, j.Branch), r.family.Trunk)
	if err := j.checkCanMove(ctx); err != nil {
		return err
	}
	if verdict := r.family.Verdict(ctx, j.Branch); verdict.State == landed.Landed && !j.isNeededByChild {
		if incoming, err := r.family.HasIncoming(ctx, j.Branch); err != nil || !incoming || verdict.Ahead > 0 {
			j.Detail = "it has landed (" + verdict.Proof + ")"
			return err
		}
	}

	err := j.build(ctx)
	if conflict, conflicts := errors.AsType[*git.Conflict](err); conflicts {
		return j.handleConflict(ctx, conflict)
	}
	if err != nil {
		return err
	}
	if err := j.apply(ctx); err != nil {
		return err
	}
	j.Detail = strings.Join(j.done, ", ")
	if j.tip == j.old && j.Detail == "" {
		j.Status = Current
		return nil
	}
	j.Status = Updated
	return j.followUp(ctx)
}

// build makes the branch's new commits and its new record, and touches no checkout.
func (j *job) build(ctx context.Context) error {
	switch {
	case j.record.Review.Number != 0:
		return j.followPull(ctx)
	case j.onlyFollows:
		return j.followRemote(ctx)
	}
	if err := j.checkParentIsKnown(); err != nil {
		return err
	}
	if err := j.r.family.NoticeDropped(ctx, j.Branch); err != nil {
		return err
	}
	if err := j.takeIn(ctx); err != nil {
		return err
	}
	return j.restack(ctx)
}

// checkParentIsKnown refuses to rebase someone else's branch if the forge could not say what it is meant for.
func (j *job) checkParentIsKnown() error {
	family := j.r.family
	cameFromRemote := j.record.Fork == "" && family.RemoteBranchOf(j.Branch).Tip != ""
	if family.ForgeErr == nil || !cameFromRemote || !family.Footing(j.Branch).Parent.IsZero() {
		return nil
	}
	return problem.New(problem.Failed, problem.Forge, "%s came from the remote, and the forge did not say which branch it is meant for", j.Name).
		Hint(problem.RunOn("if it is meant for "+family.Trunk, "sync", j.Name, "--onto="+family.Trunk))
}

// needsSync reports whether a branch that could not be synced is out of date. An error counts as yes.
func (j *job) needsSync(ctx context.Context) bool {
	family := j.r.family
	if j.old == "" {
		return true
	}
	if incoming, err := family.HasIncoming(ctx, j.Branch); incoming || err != nil || j.onlyFollows {
		return incoming || err != nil
	}
	behind, err := family.IsBehind(ctx, j.Branch)
	return behind || err != nil
}

// keep and parentCommits return the user's answers, which count only for the branches that they asked for.
func (j *job) keep() Side {
	if j.isNeededByChild {
		return ""
	}
	return j.r.Keep
}

func (j *job) parentCommits() Fate {
	if j.isNeededByChild {
		return ""
	}
	return j.r.ParentCommits
}

// isWorthReporting leaves out a parent that needed nothing.
func (j *job) isWorthReporting() bool {
	return !j.isNeededByChild || j.Status == Updated || j.heldBackBy != ""
}

// failureToReport returns the job's failure, or nil. A refusal only skips a branch that nobody named, unless it
// asks a question.
func (j *job) failureToReport() *problem.Error {
	if j.failure == nil {
		return nil
	}
	failure := problem.From(j.failure)
	j.Detail = cmp.Or(j.Detail, failure.Message)
	if (j.r.All || j.isNeededByChild) && failure.Kind == problem.Refused && failure.Code != problem.Diverged {
		return nil
	}
	return j.named(failure)
}

// named returns a failure whose message names the branch.
func (j *job) named(err error) *problem.Error {
	failure := *problem.From(err)
	if !strings.Contains(failure.Message, j.Name) {
		failure.Message = j.Name + " was not synced: " + failure.Message
	}
	return &failure
}

// changedRecord returns the record to save, or nil if there is nothing new in it.
func (j *job) changedRecord() *state.Branch {
	stored := j.r.family.Record(j.Branch)
	record := j.record
	if record.Seen.Position != stored.Seen.Position {
		record.Seen.LocalTip = j.tip
	}
	onlySaysTrunk := record.Equal(state.Branch{Footing: state.Footing{Parent: state.Parent{Trunk: true}}})
	if record.Equal(stored) || onlySaysTrunk && j.r.Onto == "" {
		return nil
	}
	return &record
}

// saveRecord is for a branch that does not move.
func (j *job) saveRecord(ctx context.Context) error {
	record := j.changedRecord()
	if record == nil {
		return nil
	}
	return txn.SaveBranch(ctx, j.r.w, j.Branch, *record)
}

func (j *job) report(format string, args ...any) {
	j.done = append(j.done, fmt.Sprintf(format, args...))
}

// reportLeftOut names commits that the branch no longer has.
func (j *job) reportLeftOut(whose string, commits []git.Commit) {
	if len(commits) > 0 {
		j.report("left out %s %s (%s)", text.Count(len(commits), "commit"), whose, lineage.Describe(commits))
	}
}
