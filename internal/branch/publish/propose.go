package publish

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// ProposeRequest describes a pull request.
type ProposeRequest struct {
	Name string
	// Title defaults to the claim's task, and Body to the message of a single commit.
	Title, Body   string
	Draft, DryRun bool
}

// Proposed is a branch that has been pushed, and its pull request.
type Proposed struct {
	Name, Branch string
	// Remote is where the branch is pushed. Base is the branch that it is to be merged into.
	Remote, Base string
	// Pushed is false if the remote had it already.
	Pushed bool
	// Number is 0 if no forge was asked. URL is then the link that the server gave, or "".
	Number  int
	URL     string
	Created bool
}

// SecretCheck refuses a branch on which a task has committed a secret.
type SecretCheck func(ctx context.Context, v *view.View, branch string) error

// Propose pushes a branch, and opens or updates its pull request.
func Propose(ctx context.Context, w *workspace.Workspace, req ProposeRequest, checkSecrets SecretCheck) (*Proposed, error) {
	b, err := load(ctx, w, req.Name, "pr", req.DryRun)
	if err != nil {
		return nil, err
	}
	if b.name == "" {
		return nil, view.NotFound(b.target.Name)
	}
	if err := checkSecrets(ctx, b.view, b.name); err != nil {
		return nil, err
	}
	done := &Proposed{Name: b.target.Name, Branch: b.name, Remote: b.pushed.Remote}
	var below string
	if done.Base, below, err = b.base(ctx); err != nil {
		return nil, err
	}
	if err := b.checkPushable(ctx, below); err != nil {
		return nil, err
	}

	done.Pushed = b.pushed.Tip != b.tip
	if !req.DryRun {
		if done.URL, err = b.publish(ctx); err != nil {
			return nil, err
		}
	}
	if b.hub.Forge == nil {
		return done, nil
	}
	if err := b.openOrUpdate(ctx, req, done, below); err != nil {
		return done, fmt.Errorf("the pull request for %s was not opened or changed: %w", b.name, err)
	}
	return done, nil
}

// base returns the remote's branch that the work is to be merged into, and the commit that the work is built on.
func (b *branch) base(ctx context.Context) (name, commit string, err error) {
	parent := b.family.Parent(ctx, b.name)
	if parent == "" {
		start, err := b.family.Start(ctx)
		return b.family.RemoteTrunk(), start.Commit, err
	}
	if b.family.Refs[git.Remotes+b.hub.Remote+"/"+parent].OID == "" {
		if err := b.refuseUnread(ctx); err != nil { // The parent would be refused for the same reason.
			return "", "", err
		}
		return "", "", problem.New(problem.Refused, problem.Unlanded, "%s is stacked on %s, which %s does not have", b.name, parent, b.hub.Remote).
			Hint(problem.RunOn("open that first", "pr", b.view.NameOfBranch(parent)))
	}
	commit, err = b.family.NewestTip(ctx, parent)
	return parent, commit, err
}

// checkPushable refuses a push that has nothing to propose, or would overwrite someone's commits.
func (b *branch) checkPushable(ctx context.Context, below string) error {
	if number := b.family.Notes[b.name].Pull; number != 0 {
		return problem.New(problem.Refused, problem.Exists, "%s is a checkout of the pull request %d: push to that one's own branch with git", b.name, number)
	}
	if b.family.HasLanded(ctx, b.name) {
		return problem.New(problem.Refused, problem.Exists, "%s has landed already", b.name).Hint(problem.RunOn("clean up", "finish", b.target.Name))
	}
	own, err := b.w.Repo.Picks(ctx, b.tip, below)
	if err != nil {
		return err
	}
	if len(own) == 0 {
		return problem.New(problem.Failed, problem.NoCommits, "%s has no commits of its own: commit the work first", b.name)
	}

	if err := b.refuseUnread(ctx); err != nil {
		return err
	}
	rewrite, err := b.family.RewriteOf(ctx, b.pushed)
	if err != nil {
		return err
	}
	if err := b.checkNothingOverwritten(ctx, rewrite); err != nil {
		return err
	}
	if err := b.checkNothingWithdrawn(ctx, rewrite); err != nil {
		return err
	}
	if tree := b.target.Tree; tree != nil {
		if paused, _ := b.w.Repo.PausedOperation(ctx, tree.Admin); paused != "" { // The next check meets any error.
			b.w.Log.Warn("a " + paused + " is paused, so " + b.name + " is pushed as it was before that")
		}
	}
	changed, err := b.uncommitted(ctx)
	if len(changed) > 0 {
		b.w.Log.Warn("what is uncommitted is not pushed: " + text.FirstFew(changed))
	}
	return err
}

var link = text.Regexp(`https?://\S+`)

// publish pushes the branch and sets its upstream. It returns the link that the server printed, or "".
func (b *branch) publish(ctx context.Context) (string, error) {
	var said []string
	if b.pushed.Tip != b.tip {
		var err error
		if said, err = b.push(ctx, b.tip); err != nil {
			return "", fmt.Errorf("push %s to %s: %w", b.name, b.pushed.Remote, err)
		}
		b.w.Step("pushed")
	}
	before := b.family.Notes[b.name]
	after := before
	after.Remote = b.pushed.Remote
	after.Merge = git.Heads + b.name
	if err := txn.SaveNotes(ctx, b.w, b.name, before, after); err != nil {
		return "", err
	}
	b.family.Refs[git.Heads+b.name] = git.Ref{OID: b.tip, Remote: after.Remote, Upstream: git.Remotes + after.Remote + "/" + b.name}
	return link().FindString(strings.Join(said, " ")), nil
}

func (b *branch) openOrUpdate(ctx context.Context, req ProposeRequest, done *Proposed, below string) error {
	pull, found, err := b.pull(ctx)
	if err != nil {
		return err
	}
	done.Created = !found || !pull.IsOpen()
	if done.Created {
		pull, err = b.open(ctx, req, done.Base, below)
	} else {
		err = b.update(ctx, req, &pull, done.Base)
	}
	if err != nil {
		done.Created = false
		return err
	}
	done.Number = pull.Number
	done.URL = pull.URL
	if req.DryRun {
		return nil
	}
	if pull.Head != b.tip || done.Pushed {
		pull.Head = b.tip
		pull.Checks = forge.Pending
		pull.NeedsSync = false
	}
	return b.family.NotePull(b.name, pull)
}

func (b *branch) open(ctx context.Context, req ProposeRequest, base, below string) (forge.Pull, error) {
	from, err := forge.Locate(ctx, b.w.Repo, b.pushed.Remote)
	if err != nil || req.DryRun {
		return forge.Pull{}, err
	}
	commits, err := b.w.Repo.Messages(ctx, b.tip, below)
	if err != nil {
		return forge.Pull{}, err
	}
	title, body := b.name, ""
	if len(commits) == 1 {
		title, body, _ = strings.Cut(commits[0].Message, "\n")
	}
	proposal := forge.Proposal{
		Title: cmp.Or(req.Title, asTitle(b.task()), asTitle(title)), Body: cmp.Or(req.Body, strings.TrimSpace(body)),
		Branch: b.name, Base: base, From: from, Draft: req.Draft,
	}
	return lineage.AskForge(ctx, b.w, func(ctx context.Context) (forge.Pull, error) { return b.hub.Create(ctx, proposal) })
}

// longestTitle leaves room for "Draft: " in the 255 characters that GitLab allows. GitHub allows one more.
const longestTitle = 240

// asTitle makes one line of some text, short enough for a forge to accept.
func asTitle(words string) string {
	title := []rune(text.Printable(strings.Join(strings.Fields(words), " ")))
	if len(title) > longestTitle {
		return string(title[:longestTitle]) + "…"
	}
	return string(title)
}

// task returns the description in the branch's claim, or else in the last claim on its worktree.
func (b *branch) task() string {
	if len(b.target.Claims) > 0 {
		return b.target.Claims[0].Task
	}
	if b.target.Tree == nil {
		return ""
	}
	scope := b.target.Tree.Record().Scope
	return scope.Task
}

// update sets the title and the body if they were given, and the base if the branch is stacked. It leaves the rest
// alone, since people may have edited it.
func (b *branch) update(ctx context.Context, req ProposeRequest, pull *forge.Pull, base string) error {
	changes := forge.Proposal{Title: req.Title, Body: req.Body, Draft: pull.State == forge.Draft}
	if pull.Base != base && b.family.RecordedParent(ctx, b.name) != "" {
		changes.Base = base
		pull.Base = base
	}
	if req.Draft && pull.State != forge.Draft {
		b.w.Log.Warn("--draft has no effect: the pull request is open already")
	}
	if changes.Title+changes.Body+changes.Base == "" || req.DryRun {
		return nil
	}
	return b.edit(ctx, pull.Number, changes)
}
