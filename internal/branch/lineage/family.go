// Package lineage knows what a branch is built on, and how it stands with its remote. It works from the branch's
// record, state.Branch. Start reading at Family, in family.go. It answers these questions:
//
//   - What is the branch's parent, and which commits are the branch's own? (parent.go, base.go, own.go)
//   - What have others done to its remote branch? (seen.go, standing.go, and the rule itself in rule.go)
//   - Which commits has someone taken off the remote? (dropped.go)
//   - May the branch be published, or merged? (outgoing.go, landing.go)
//   - Which pull request belongs to it? (pulls.go)
//   - Does it have code from a fork that nobody has read? (unread.go, pullcommits.go)
package lineage

import (
	"context"
	"slices"
	"sync"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
)

// Family is the branches of a repository at one moment, with what has been found out about them.
// Several goroutines may ask it questions at once, but none may do so during Choose, Moved or RefreshPulls.
type Family struct {
	*trunk.Branches
	// Graph has the commits that neither the local trunk nor the remote's has.
	Graph *git.Graph
	// ForgeErr is set if the forge was asked for the pull requests, and did not answer.
	ForgeErr error

	view *view.View
	repo *git.Repo
	// chosen has the parents that this command was told to use.
	chosen map[string]state.Parent
	// movedFrom has the commits that this command has moved branches away from.
	movedFrom map[string]string

	verdicts  memo[landed.Verdict]
	standings memo[Standing]
	unpushed  memo[[]git.Commit]
	prints    printCache
	dropped   droppedList
}

// New returns the family of some branches. It reads nothing yet.
func New(v *view.View, branches *trunk.Branches) *Family {
	return NewIn(v.Workspace.Repo, v, branches)
}

// NewIn is New for a command that reads objects through another Repo, such as that of a dry run.
func NewIn(repo *git.Repo, v *view.View, branches *trunk.Branches) *Family {
	return &Family{
		Branches: branches, Graph: repo.NewGraph(branches.TrunkTips()), view: v, repo: repo,
		chosen: map[string]state.Parent{}, movedFrom: map[string]string{},
	}
}

// load reads the commits of some branches and of their ancestors with one process.
func (f *Family) load(ctx context.Context, branches []string) error {
	var tips []string
	for _, branch := range f.WithAncestors(branches) {
		stored := f.Record(branch)
		tips = append(tips, f.Tip(branch), f.remoteTipOf(branch), stored.Footing.StandsOn, stored.Seen.Tip)
	}
	return f.Graph.Load(ctx, tips...)
}

// Judge finds out at once which of some branches, and of their ancestors, have landed. It only saves time.
func (f *Family) Judge(ctx context.Context, judge landed.Judge, branches []string) {
	names := slices.DeleteFunc(f.WithAncestors(branches), func(name string) bool { return f.subject(name).Tip == "" })
	if f.load(ctx, branches) == nil { // Otherwise the judge meets the error, and says so in its verdicts.
		judge.Graph = f.Graph
	}
	var subjects []landed.Branch
	for _, name := range names {
		subjects = append(subjects, f.subject(name))
	}
	for i, verdict := range judge.Verdicts(ctx, subjects) {
		f.verdicts.set(names[i], verdict)
	}
}

// Verdict says whether a branch has landed. If there is no local branch, it judges the remote's.
func (f *Family) Verdict(ctx context.Context, branch string) landed.Verdict {
	verdict, _ := f.verdicts.get(branch, func() (landed.Verdict, error) {
		return f.ReadOnlyJudge().VerdictOn(ctx, f.subject(branch)), nil
	})
	return verdict
}

func (f *Family) subject(branch string) landed.Branch {
	switch {
	case f.Tip(branch) == "":
		return landed.Branch{Tip: f.remoteTipOf(branch)}
	case branch == f.Trunk: // Trunk has not landed on itself.
		return landed.Branch{Tip: f.Tip(branch)}
	}
	return f.Subject(branch)
}

// HasLanded reports whether a branch has landed.
func (f *Family) HasLanded(ctx context.Context, branch string) bool {
	return f.Verdict(ctx, branch).State == landed.Landed
}

// remoteTipOf returns the commit of a branch's remote version, or "". There need be no local branch of that name.
func (f *Family) remoteTipOf(branch string) string { return f.Refs[f.remoteRefOf(branch)].OID }

func (f *Family) remoteRefOf(branch string) string {
	if f.Tip(branch) != "" {
		return f.RemoteBranchOf(branch).Ref()
	}
	if pushed := f.RemoteBranchOf(branch); pushed.Tip != "" {
		return pushed.Ref()
	}
	ref, _ := f.OnRemote(branch)
	return ref
}

// Moved tells the family that this command has moved a branch, or in a dry run would have.
func (f *Family) Moved(branch, tip string) {
	ref := f.Refs[git.Heads+branch]
	f.movedFrom[branch] = ref.OID
	ref.OID = tip
	f.Refs[git.Heads+branch] = ref
}

// memo remembers the answers to one question, by key.
type memo[Answer any] struct {
	mu      sync.Mutex
	answers map[string]Answer
}

// get returns the answer for a key. It calls find, without any lock, if there is none yet.
func (m *memo[Answer]) get(key string, find func() (Answer, error)) (Answer, error) {
	m.mu.Lock()
	answer, known := m.answers[key]
	m.mu.Unlock()
	if known {
		return answer, nil
	}
	answer, err := find()
	if err == nil {
		m.set(key, answer)
	}
	return answer, err
}

func (m *memo[Answer]) set(key string, answer Answer) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.answers == nil {
		m.answers = map[string]Answer{}
	}
	m.answers[key] = answer
}
