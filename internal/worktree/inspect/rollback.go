package inspect

import (
	"context"

	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/worktree/contents"
	"github.com/activework/activework/internal/worktree/guard"
)

// Rollback returns the permit to remove what an unfinished creation made, and nothing else. Tree is
// nil if the creation made only the branch.
func Rollback(ctx context.Context, v *view.View, creation *journal.CreateIntent, tree *view.Tree) (*Permit, error) {
	permit := newPermit(v, rescue.Branch, creation.Name, "an unfinished creation")
	permit.KeptByGit = []string{creation.Head}
	intent := permit.intent
	intent.Branch = creation.Branch
	intent.Tip = creation.Head
	intent.Head = creation.Head
	intent.DeleteBranch = creation.NewBranch
	intent.Partial = true
	intent.Forget = true
	if stillHasItsClaim(v, creation) {
		intent.Claims = []string{creation.Claim}
	}
	if tree == nil {
		return permit, nil
	}

	link, _ := tree.Link()
	r := &Removal{Target: Target{Name: creation.Name, Tree: tree}}
	r.Missing = link == git.Missing
	// A partial checkout cannot be inspected in place. The rescue store inspects it after moving it aside,
	// and keeps it if anyone's work is in it.
	r.Contents = new(contents.Report)
	Scan(ctx, v, r)
	facts := r.guardFacts(v)
	facts.ForeignLock = facts.ForeignLock && tree.LockReason != creation.Lock
	facts.Creating = false
	if err := guard.Refusal(guard.Check(facts, guard.Overrides{Claim: true, InUse: true, Work: true}).Keep); err != nil {
		return nil, err
	}
	permit.addWorktree(tree, r.Facts)
	// Only our own commands knew about a scratch worktree, so nothing in it is someone's work.
	intent.SafeToDelete = creation.IsScratch()
	return permit, nil
}

// stillHasItsClaim reports whether the creation made a claim that nobody has taken over since.
func stillHasItsClaim(v *view.View, creation *journal.CreateIntent) bool {
	made, _, ok := claimfile.FromLock(creation.Lock)
	if !ok || creation.HadClaim {
		return false
	}
	return len(v.StillActive([]*view.Claim{{Claim: made}})) > 0
}
