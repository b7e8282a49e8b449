package migrate

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/record"
)

// oldLedger is the part of the ledger that has moved into the branches' records.
type oldLedger struct {
	Branches map[string]oldBranch `json:"branches,omitempty"`
}

var oldLedgerFormat = record.Format[oldLedger]{Version: state.Format}

// ownMergesFile had what is now state.Branch.Landing, by the branch's name.
var ownMergesFile = filepath.Join("cache", "merges.json")

var ownMergesFormat = record.Format[map[string]state.Landing]{Version: 1}

// goneID stands for the id of an ancestor that was deleted before it could get a record.
const goneID = "gone"

// branchConversion is the making of the branches' records.
type branchConversion struct {
	migration
	branches *trunk.Branches
	graph    *git.Graph
	ledger   oldLedger
	landings map[string]state.Landing
	// facts and ids are by the branches' present names.
	facts map[string]branchFacts
	ids   map[string]string
}

func (m migration) ledgerPath() string { return filepath.Join(m.w.State.Dir, "state.json") }

// convertBranches gives each branch that format 1 knew a record. It deletes the old facts only when all records are saved.
func (m migration) convertBranches(ctx context.Context) error {
	return txn.Locked(ctx, m.w, func(ctx context.Context) (err error) {
		c := &branchConversion{migration: m, facts: map[string]branchFacts{}, ids: map[string]string{}}
		if c.ledger, _, err = oldLedgerFormat.Load(m.ledgerPath()); err != nil && !isUnreadable(err) {
			return err
		}
		c.landings, _, _ = ownMergesFormat.Load(filepath.Join(m.w.State.Dir, ownMergesFile)) // It was only a cache.
		if c.branches, err = trunk.List(ctx, m.w); err != nil {
			return err
		}
		c.graph = m.w.Repo.NewGraph(c.branches.TrunkTips())
		for _, step := range []func(context.Context) error{c.gatherFacts, c.saveRecords, c.deleteOldFacts} {
			if err := step(ctx); err != nil {
				return err
			}
		}
		return nil
	})
}

// gatherFacts reads what is known of each local branch. It follows a ledger's entry through a rename.
func (c *branchConversion) gatherFacts(ctx context.Context) error {
	for _, name := range c.branches.Local() {
		reflog, err := c.w.Repo.Reflog(ctx, name)
		if err != nil {
			return err
		}
		facts := branchFacts{settings: c.branches.Settings[name], reflog: reflog}
		for _, known := range append([]string{name}, git.FormerNames(reflog)...) {
			entry, isOurs := c.ledger.Branches[known]
			if isOurs && facts.entry == nil && (known == name || c.branches.Tip(known) == "") && !wasMadeAgain(entry, reflog) {
				facts.entry = &entry
			}
		}
		c.facts[name] = facts
	}
	return nil
}

// wasMadeAgain reports whether a branch of ours was deleted, and someone made another of its name.
func wasMadeAgain(entry oldBranch, reflog []git.LogEntry) bool {
	if len(reflog) == 0 || entry.Fork == "" {
		return false
	}
	_, isCreation := reflog[0].CreatedFrom()
	return isCreation && reflog[0].OID != entry.Fork
}

func (c *branchConversion) saveRecords(ctx context.Context) error {
	for _, name := range c.branches.Local() {
		facts := c.facts[name]
		converted := facts.record()
		converted.Landing = c.landings[name]
		if seen := facts.seen(); seen.Tip+seen.LocalTip+seen.Resolving != "" {
			converted.Seen = seen
			converted.Seen.Ref = c.branches.RemoteBranchOf(name).Ref()
		}
		if err := c.addParent(ctx, name, &converted); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if converted.Equal(state.Branch{}) || c.branches.Record(name).ID != "" {
			continue
		}
		if err := c.save(ctx, name, converted); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	// A parent that was made by hand has an id by now, and needs a record for it.
	for name, id := range c.ids {
		if stored, err := c.w.State.Branch(id); stored.ID == "" && err == nil {
			if err := c.save(ctx, name, state.Branch{}); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

func (c *branchConversion) save(ctx context.Context, name string, converted state.Branch) (err error) {
	converted.Name = name
	if converted.ID, err = c.idOf(ctx, name); err != nil {
		return err
	}
	if err := c.w.State.SaveBranch(converted); err != nil {
		return err
	}
	c.w.Step("branch converted")
	return nil
}

// idOf returns a branch's id. It gives the branch one, unless an earlier try has.
func (c *branchConversion) idOf(ctx context.Context, name string) (string, error) {
	if id := cmp.Or(c.ids[name], c.branches.Settings[name].Get(state.BranchIDKey)); id != "" {
		c.ids[name] = id
		return id, nil
	}
	c.ids[name] = state.NewID()
	return c.ids[name], c.w.Repo.SetBranchConfig(ctx, name, git.Settings{{Key: state.BranchIDKey, Value: c.ids[name]}})
}

// addParent fills in a record's Footing.
func (c *branchConversion) addParent(ctx context.Context, name string, converted *state.Branch) (err error) {
	facts, footing := c.facts[name], &converted.Footing
	ancestors := facts.ancestors()
	if len(ancestors) == 0 && converted.Fork != "" {
		if c.branches.Tip(converted.Base) == "" {
			footing.Parent, err = c.parentOfUnstacked(ctx, *converted)
			footing.StandsOn = footing.Parent.Pin.Commit
			return err
		}
		ancestors = []oldAncestor{{name: converted.Base}} // The first release recorded no more than that.
	}
	if len(ancestors) == 0 {
		return nil
	}

	history, err := c.graph.Beyond(ctx, c.branches.Tip(name))
	if err != nil {
		return err
	}
	// The last fork that is in the branch's history goes last.
	forks := facts.forks()
	inHistory := view.Select(lineage.IDs(history), func(commit string) bool { return slices.Contains(forks, commit) })
	for _, fork := range slices.Concat(forks, inHistory[max(0, len(inHistory)-1):]) {
		footing.MoveTo(fork)
	}
	if ancestors[0].name == c.branches.Trunk {
		footing.Parent.Trunk = true
		footing.MoveTo("")
		return nil
	}
	footing.Retarget = c.branches.RemoteBranchOf(name).Tip != ""
	for _, old := range ancestors {
		ancestor, err := c.ancestorNow(ctx, old)
		if err != nil {
			return err
		}
		ancestor.HadWork = len(inHistory) > 0
		footing.Parent.Branches = append(footing.Parent.Branches, ancestor)
	}
	return nil
}

// parentOfUnstacked returns the tag that a branch was started from, or else trunk.
func (c *branchConversion) parentOfUnstacked(ctx context.Context, converted state.Branch) (state.Parent, error) {
	const tags = "refs/tags/"
	tag := strings.TrimPrefix(converted.Base, tags)
	found, err := c.w.Repo.Refs(ctx, tags+tag)
	if err != nil || found[tags+tag].OID == "" {
		return state.Parent{Trunk: true}, err
	}
	return state.Parent{Pin: state.Pin{Name: tag, Commit: converted.Fork}}, nil
}

// ancestorNow finds an ancestor among today's branches. It may have been renamed, or a later branch may have its name.
func (c *branchConversion) ancestorNow(ctx context.Context, old oldAncestor) (ancestor state.Ancestor, err error) {
	ancestor = state.Ancestor{Name: old.name, ID: goneID}
	start := c.ledger.Branches[old.name].Fork
	isNamesake := start != "" && old.start != "" && start != old.start
	switch {
	case isNamesake:
	case c.branches.Tip(old.name) != "":
		ancestor.ID, err = c.idOf(ctx, old.name)
		return ancestor, err
	case c.branches.RemoteBranchOf(old.name).Tip != "":
		return state.Ancestor{Name: old.name}, nil
	}
	for _, name := range c.branches.Local() {
		if slices.Contains(git.FormerNames(c.facts[name].reflog), old.name) {
			ancestor.ID, err = c.idOf(ctx, name)
			break
		}
	}
	return ancestor, err
}

func (c *branchConversion) deleteOldFacts(ctx context.Context) error {
	for name, settings := range c.branches.Settings {
		for _, key := range oldBranchKeys {
			if !slices.ContainsFunc(settings, func(setting git.Setting) bool { return setting.Key == key }) {
				continue
			}
			if err := c.w.Repo.UnsetBranchConfig(ctx, name, key); err != nil {
				return err
			}
		}
	}
	if c.ledger.Branches == nil {
		return nil
	}
	return oldLedgerFormat.Save(c.ledgerPath(), oldLedger{})
}

// recordSeen works out from the reflogs what each branch has pushed and taken in, before git expires them. A branch
// for which that fails is skipped, since the next command that needs the answer works it out again.
func (m migration) recordSeen(ctx context.Context) error {
	v, err := view.LoadWorktrees(ctx, m.w)
	if err != nil {
		return nil //nolint:nilerr // The command itself meets the same error, and doctor must be able to run.
	}
	branches, err := trunk.List(ctx, m.w)
	if err != nil || !branches.HasRemote() {
		return err
	}
	family := lineage.New(v, branches)
	seen := map[string]state.Seen{}
	for _, name := range branches.Local() {
		if stored := branches.Record(name); stored.ID == "" || stored.Review.Number != 0 || branches.Protected(name) {
			continue
		}
		if standing, err := family.Standing(ctx, name); err == nil && standing.Remote.Tip != "" {
			seen[name] = m.withMadeHere(ctx, family, name, standing.Seen)
		}
	}
	if err := family.SaveDropped(ctx); err != nil {
		return err
	}
	for name := range seen {
		stored := branches.Record(name)
		stored.Seen = seen[name]
		if err := txn.SaveBranch(ctx, m.w, name, stored); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// withMadeHere marks the seen commits that the branch's reflog shows to have been made in this clone.
func (m migration) withMadeHere(ctx context.Context, family *lineage.Family, branch string, seen state.Seen) state.Seen {
	reflog, _ := m.w.Repo.Reflog(ctx, branch) // It has just been read without an error.
	reflog = view.Select(reflog, git.LogEntry.Committed)
	var commits []string
	for _, move := range reflog {
		commits = append(commits, move.OID)
	}
	_ = family.Graph.Load(ctx, commits...) // A commit that is not loaded is not marked.
	for _, move := range reflog {
		made, found := family.Graph.Commit(move.OID)
		for i, commit := range seen.Commits {
			seen.Commits[i].MadeHere = commit.MadeHere || found && commit.Identity == made.IdentityDigest()
		}
	}
	return seen
}
