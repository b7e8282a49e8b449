package publish

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
)

// ProposeRequest describes a pull request.
type ProposeRequest struct {
	Name string
	// Title defaults to the claim's task, and Body to the commits' messages and the repository's template.
	Title, Body string
	// Stack also proposes the branches that this one stands on, and those that stand on it.
	Stack bool
	// Allow names a commit whose history may be published, although some of it is not the branch's own.
	Allow         string
	Draft, DryRun bool
}

// Proposed is a branch that has been pushed, and its pull request.
type Proposed struct {
	Name, Branch string
	// Remote is where the branch is pushed, under the name RemoteBranch. Base is the branch that it is to be merged into.
	Remote, RemoteBranch, Base string
	// Pushed is false if the remote had it already.
	Pushed bool
	// Number is 0 if no forge was asked. URL is then the link that the server gave, or "".
	Number  int
	URL     string
	Created bool
	// IsNamed is set for the branch that the user has named.
	IsNamed bool
	// ForgeNeeds says what is missing, if no forge was asked.
	ForgeNeeds string
}

// TaskCheck refuses a branch on which a task has committed what must not be pushed, such as a secret.
type TaskCheck func(ctx context.Context, v *view.View, branch string) error

// proposal is the push of one branch, and what follows it on the forge.
type proposal struct {
	*branch
	req ProposeRequest
	// existing is the branch's pull request. Its Number is 0 if there is none.
	existing forge.Pull
	// base is the remote's branch that the work is to be merged into. Below is the commit that the work is built on.
	base     trunk.RemoteBranch
	below    string
	standing lineage.Standing
}

// Propose pushes a branch or a stack, and opens or updates each pull request. It checks every branch before it pushes
// the first. The result is bottom first, and lists only the branches that the remote has by then.
func Propose(ctx context.Context, w *workspace.Workspace, req ProposeRequest, checkTask TaskCheck) ([]*Proposed, error) {
	named, err := load(ctx, w, req.Name, "pr", req.DryRun)
	if err != nil {
		return nil, err
	}
	if named.name == "" {
		return nil, named.noBranch()
	}
	proposals, err := plan(ctx, named, req)
	if err != nil {
		return nil, err
	}
	err = checkAll(ctx, proposals, checkTask)
	if !req.DryRun {
		err = cmp.Or(err, named.family.SaveDropped(ctx))
	}
	if err != nil {
		return nil, err
	}

	var all []*Proposed
	for _, p := range proposals {
		done, err := p.propose(ctx)
		if done != nil {
			done.IsNamed = p.branch == named
			all = append(all, done)
		}
		if err != nil {
			return all, err
		}
	}
	return all, nil
}

// propose pushes one branch, and opens or updates its pull request. The result is nil if the push has failed.
func (p *proposal) propose(ctx context.Context) (done *Proposed, err error) {
	done = &Proposed{
		Name: p.target.Name, Branch: p.name, Remote: p.pushed.Remote, RemoteBranch: p.pushed.Branch, Base: p.base.Branch, Pushed: p.pushed.Tip != p.tip,
	}
	record := p.family.Record(p.name)
	record.Footing = p.family.Footing(p.name)
	if !p.req.DryRun {
		if done.URL, err = p.publish(ctx, &record); err != nil {
			return nil, err
		}
	}
	if p.hub.Forge == nil {
		done.ForgeNeeds = p.hub.Repository.Needs()
		return done, nil
	}
	if err := p.openOrUpdate(ctx, done); err != nil {
		return done, fmt.Errorf("the pull request for %s was not opened or changed: %w", p.name, err)
	}
	if p.req.DryRun {
		return done, nil
	}
	before := record
	hadChecks := record.Pull.Number == done.Number && record.Pull.HadChecks || p.existing.Number == done.Number && p.existing.HasChecks()
	record.Pull = state.Pull{Number: done.Number, Head: p.tip, HadChecks: hadChecks}
	record.Footing.PullBase = p.base.Branch
	record.Footing.Retarget = false
	if record.Equal(before) {
		return done, nil
	}
	return done, txn.SaveBranch(context.WithoutCancel(ctx), p.w, p.name, record)
}

var link = text.Regexp(`https?://\S+`)

// publish pushes the branch, and records that. It returns the link that the server printed, or "".
func (p *proposal) publish(ctx context.Context, record *state.Branch) (address string, err error) {
	var said []string
	if p.pushed.Tip != p.tip {
		if said, err = p.push(ctx, p.tip); err != nil {
			return "", fmt.Errorf("push %s to %s: %w", p.name, p.pushed.Remote, err)
		}
		p.w.Step("pushed")
	}
	ctx = context.WithoutCancel(ctx)
	record.Seen = p.standing.Seen
	if p.pushed.Tip != p.tip || p.standing.HasMoved {
		if record.Seen, err = p.family.SeenAfterPush(ctx, p.standing, p.tip); err != nil {
			return "", err
		}
	}
	if err := p.family.SaveDropped(ctx); err != nil {
		return "", err
	}
	err = txn.SavePushedBranch(ctx, p.w, p.name, *record, p.upstreamToSet())
	return link().FindString(strings.Join(said, " ")), err
}

// upstreamToSet returns the settings that make the pushed branch the upstream. An upstream that the branch is built on stays.
func (p *proposal) upstreamToSet() git.Settings {
	if p.family.UpstreamBelow(p.name).Branch != "" {
		return nil
	}
	wanted := git.Settings{{Key: "remote", Value: p.pushed.Remote}, {Key: "merge", Value: git.Heads + p.pushed.Branch}}
	return view.Select(wanted, func(setting git.Setting) bool { return p.family.Settings[p.name].Get(setting.Key) != setting.Value })
}

func (p *proposal) openOrUpdate(ctx context.Context, done *Proposed) (err error) {
	pull := p.existing
	if p.pushed.Tip == "" { // The forge was not asked before the push.
		if pull, _, err = p.pull(ctx); err != nil {
			return err
		}
	}
	done.Created = pull.Number == 0 || !pull.IsOpen()
	if done.Created {
		pull, err = p.open(ctx, p.req, done.Base, p.below)
	} else {
		err = p.update(ctx, p.req, &pull, done.Base)
	}
	if err != nil {
		done.Created = false
		return err
	}
	done.Number = pull.Number
	done.URL = pull.URL
	if p.req.DryRun {
		return nil
	}
	if pull.Head != p.tip || done.Pushed {
		pull = pull.AfterPush(p.tip)
	}
	return p.family.NotePull(p.name, pull)
}
