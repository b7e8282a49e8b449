package trunk

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/sys/git"
)

// CachingJudge returns the judge of what has landed. It saves its searches, so that later commands are quicker.
func (b *Branches) CachingJudge() landed.Judge {
	repo := b.w.Repo
	if b.Fetched {
		repo = repo.FetchingLazily()
	}
	return landed.Judge{
		Repo:  repo,
		Trunk: landed.Trunk{Name: b.Trunk, Tips: b.TrunkTips()},
		Cache: filepath.Join(b.w.State.Dir, "cache", landed.CacheName),
	}
}

// ReadOnlyJudge is like CachingJudge, but never writes the cache.
func (b *Branches) ReadOnlyJudge() landed.Judge {
	judge := b.CachingJudge()
	judge.ReadOnly = true
	return judge
}

// PushedTrunkHas reports whether trunk's upstream has the work up to a commit. An error counts as no.
func (b *Branches) PushedTrunkHas(ctx context.Context, commit string) bool {
	if b.PushedTrunk() == "" {
		return false
	}
	judge := b.ReadOnlyJudge()
	judge.Trunk.Tips = []string{b.PushedTrunk()}
	return judge.VerdictOnCommit(ctx, commit).OnTrunk()
}

// Subject describes a local branch for the judge.
func (b *Branches) Subject(name string) landed.Branch {
	return landed.Branch{Name: name, Tip: b.Tip(name), Fork: b.Record(name).Fork, MeantFor: b.meantFor(name), Evidence: b.evidenceFor(name)}
}

// meantFor returns the commits of the tag or the protected branch that a branch is built on. It is empty for any other parent.
func (b *Branches) meantFor(name string) []string {
	parent := b.Record(name).Footing.Parent
	if parent.Pin.Commit != "" {
		return []string{parent.Pin.Commit}
	}
	base := parent.BranchName()
	if pull := b.Pulls().Pulls[name]; pull.Number != 0 && pull.IsOpen() {
		base = pull.Base
	}
	if base == "" || base == b.Trunk || base == b.RemoteTrunk() || !b.Protected(base) {
		return nil
	}
	onRemote, _ := b.OnRemote(base)
	tips := slices.Compact([]string{b.Tip(base), b.Refs[onRemote].OID})
	return slices.DeleteFunc(tips, func(tip string) bool { return tip == "" })
}

// evidenceFor lists what may show that a branch has landed, apart from its own commits.
func (b *Branches) evidenceFor(name string) []landed.Evidence {
	var all []landed.Evidence
	if pull := b.Pulls().Pulls[name]; pull.State == forge.Merged && pull.Base == b.RemoteTrunk() && git.IsOID(pull.Head) {
		all = append(all, landed.Evidence{Commit: pull.Head, Proof: fmt.Sprintf("merged as pull request %d", pull.Number)})
	}
	if landing := b.Record(name).Landing; landing.Tip == b.Tip(name) && git.IsOID(landing.Commit) {
		all = append(all, landed.Evidence{Commit: landing.Tip, Proof: landing.How, LandedAs: landing.Commit})
	}
	if pushed := b.RemoteBranchOf(name).Tip; pushed != "" && name != b.Trunk {
		all = append(all, landed.Evidence{Commit: pushed})
	}
	return all
}
