package inspect

import (
	"cmp"
	"slices"
	"time"

	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/record"
	"github.com/activework/activework/internal/worktree/guard"
)

// Permit allows one removal. It is made only after the guards were asked.
type Permit struct {
	intent *journal.RemoveIntent
	// OccupiedFolders lists the folders that must stay in place, because a process is in them.
	OccupiedFolders []string
	// CallerInside is set if one of those processes is the caller's shell.
	CallerInside bool
	// KeptByGit lists commits, such as trunk's, that git keeps anyway. A rescue does not need to save them.
	KeptByGit []string
}

// Intent returns what is to be done.
func (p *Permit) Intent() *journal.RemoveIntent { return p.intent }

// Ruling is the answer for one removal.
type Ruling struct {
	guard.Decision
	// Permit is nil if the guards refuse, and if there is nothing to do.
	Permit *Permit
	// KeptBranch says why the branch stays, if that is worth saying.
	KeptBranch *result.Kept
}

// Check returns the permit for a removal, or the reasons to keep the worktree.
func (r *Removal) Check(v *view.View, trunkName string) Ruling {
	var ruling Ruling
	permit := newPermit(v, rescue.Branch, r.Name, r.Cause)
	permit.KeptByGit = r.TrunkTips
	intent := permit.intent
	ending := r.Releases
	if r.Tree != nil {
		ruling.Decision = r.AskGuards(v, trunkName)
		if len(ruling.Keep) > 0 {
			return ruling
		}
		permit.addWorktree(r.Tree, r.Facts)
		intent.Head = r.Contents.Head
		intent.Saved = r.Contents.DescribeWork()
		ending = r.Tree.Claims
	} else if ruling.KeptBranch = r.explainClaimedBranch(v); ruling.KeptBranch != nil {
		return ruling
	}
	for _, claim := range v.StillActive(ending) {
		intent.Claims = append(intent.Claims, claim.ID)
	}
	intent.Commit = r.Commit
	ruling.KeptBranch = r.planBranch(v, intent)
	if r.Tree != nil || intent.DeleteBranch || len(intent.Claims) > 0 {
		ruling.Permit = permit
	}
	return ruling
}

// AskGuards asks the guards whether the worktree may be removed.
func (r *Removal) AskGuards(v *view.View, trunkName string) guard.Decision {
	tree := r.Tree
	if tree.Main {
		return guard.Check(guard.Facts{Main: true, Path: tree.Path}, r.Lift)
	}
	facts := r.guardFacts(v)
	facts.Trunk = trunkName != "" && tree.WorkBranch() == trunkName
	return guard.Check(facts, r.Lift)
}

func (r *Removal) guardFacts(v *view.View) guard.Facts {
	tree := r.Tree
	link, why := v.Link(tree)
	facts := guard.Facts{
		Name: r.Name, Path: tree.Path, Command: cmp.Or(r.Command, "worktree-remove"),
		Broken:      why,
		ForeignLock: tree.HasForeignLock(), LockReason: tree.LockReason,
		Creating: v.UnfinishedAt(tree.Path) != nil,
		Nested:   v.Inside(tree.Path),
		Scanned:  r.Scanned, Users: r.Users,
		AgentsToEnd: r.AgentsToEnd,
		Contents:    r.Contents,
		Err:         r.Err,
	}
	if r.ByName {
		facts.Users = occupancy.Others(r.Users)
	}
	cameOrWent := link != git.Broken && r.Contents != nil && (link == git.Missing) != r.Missing
	if cameOrWent {
		facts.Err = guard.ErrChanged
	}
	if err := tree.RecordErr(); record.IsNewer(err) { // A newer release wrote the record, and the removal would delete it.
		facts.Err = err
	}
	for _, claim := range tree.Claims {
		if !slices.ContainsFunc(r.Releases, claim.Same) {
			facts.Claims = append(facts.Claims, claim.Claim)
		}
	}
	return facts
}

func newPermit(v *view.View, kind rescue.Kind, name, cause string) *Permit {
	manifest := rescue.Manifest{
		ID: state.NewID(), Kind: kind, Name: name, At: time.Now().UTC(), Cause: cause, Root: v.Workspace.Repo.Root,
	}
	return &Permit{intent: &journal.RemoveIntent{Manifest: manifest}}
}

// addWorktree extends the permit to a worktree that has passed the guards.
func (p *Permit) addWorktree(tree *view.Tree, facts Facts) {
	p.intent.Kind = rescue.Worktree
	p.intent.Path = tree.Path
	p.intent.Admin = tree.Admin
	p.intent.Missing = facts.Missing
	p.intent.Detached = tree.Branch == ""
	p.OccupiedFolders = occupancy.WorkingDirs(tree.Path, facts.Users)
	p.CallerInside = slices.ContainsFunc(facts.Users, func(user occupancy.Process) bool { return user.Caller && user.Cwd != "" })
}

// Report adds the permitted removal to an outcome. RescueDir is the folder of its rescue, if there is one.
func (p *Permit) Report(outcome *result.Outcome, rescueDir string) {
	intent := p.intent
	for _, id := range intent.Claims {
		outcome.Released = append(outcome.Released, result.Released{ID: id})
	}
	if intent.DeleteBranch {
		outcome.Deleted = append(outcome.Deleted, result.Deleted{Branch: intent.Branch, Tip: intent.Tip, Proof: cmp.Or(intent.Proof, "rescued")})
	}
	p.ReportMove(outcome, rescueDir)
}

// ReportMove is Report without the claims and the branch.
func (p *Permit) ReportMove(outcome *result.Outcome, rescueDir string) {
	intent := p.intent
	removed := result.Removed{Name: intent.Name, Path: intent.Path, Husk: len(p.OccupiedFolders) > 0, CallerInside: p.CallerInside}
	switch {
	case intent.Missing:
		outcome.Pruned = append(outcome.Pruned, removed)
	case intent.Kind == rescue.Worktree:
		outcome.Removed = append(outcome.Removed, removed)
	}
	if intent.IsRescue() {
		outcome.Rescued = append(outcome.Rescued, result.Rescued{Name: intent.Name, ID: intent.ID, Dir: rescueDir, Saved: intent.Saved})
	}
}

// PermitFromJournal rebuilds the permit of a removal from its journal entry, for recovery.
func PermitFromJournal(intent *journal.RemoveIntent) *Permit { return &Permit{intent: intent} }
